// The builders take the least version of PTX that a module needs.
#include "harness/building.hpp"
#include "ptx/checker/spec.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

using ptx::Builder;
using ptx::ModuleBuilder;

constexpr std::size_t version_start = std::string_view(".version ").size();

std::string version_of(const std::string& text) {
  return text.substr(version_start, 3);
}

std::string one_version_older(std::string text) {
  const auto versions = ptx::spec::tables.versions;
  const auto own = std::ranges::find(versions, version_of(text),
                                     [](ptx::Version version) { return to_string(version); });
  return text.replace(version_start, 3, to_string(*(own - 1)));
}

struct Need {
  std::string what;
  std::string target;
  std::string version;
  std::function<void(ModuleBuilder&, Builder&)> add;
};

std::vector<Need> needs() {
  const auto nothing = [](ModuleBuilder&, Builder&) {
  };
  return {{"a target", "sm_80", "7.0", nothing},
          {"a target with a suffix", "sm_90a", "8.0", nothing},
          {"an instruction", "sm_90", "8.0",
           [](ModuleBuilder&, Builder& k) { k << ptx::fence.proxy.async(); }},
          {"a modifier", "sm_80", "7.4",
           [](ModuleBuilder&, Builder& k) {
             k << ptx::ld.global.L2_128B.u32(k.reg(u32), mem(k.load_param(u64, "p")));
           }},
          {"a cast", "sm_89", "8.1",
           [](ModuleBuilder&, Builder& k) { k.let(cast(e4m3, k.load_param(f32, "x"))); }},
          {"a special register", "sm_90", "8.1",
           [](ModuleBuilder&, Builder& k) { k.let(ptx::aggr_smem_size); }},
          {"a register's type", "sm_80", "8.3", [](ModuleBuilder&, Builder& k) { k.reg(b128); }},
          {"a variable's type", "sm_80", "8.3",
           [](ModuleBuilder& module, Builder&) {
             module.variable(Space::global, {.type = b128, .name = "wide"});
           }},
          {"large parameters", "sm_80", "8.1",
           [](ModuleBuilder&, Builder& k) { k.param_bytes(5000, 8, "table"); }},
          {"a directive", "sm_90", "9.0",
           [](ModuleBuilder&, Builder& k) {
             k.reqntid({32});
             k.reqnctapercluster({2});
             k.directive("blocksareclusters");
           }},
          {"a pragma", "sm_80", "8.3",
           [](ModuleBuilder&, Builder& k) {
             const Reg address = k.load_param(u64, "p");
             k.pragma("used_bytes_mask 0xf");
             k << ptx::ld.global.u32(k.reg(u32), mem(address));
           }},
          {"a byte of an address", "sm_80", "7.1", [](ModuleBuilder& module, Builder&) {
             const ptx::InitialValue low =
                 ptx::byte_of(module.variable(Space::global, {.type = u32, .name = "a"}), 0);
             module.variable(Space::global, {.type = u8, .name = "b", .count = 1, .values = {low}});
           }}};
}

std::string text_of(const Need& need, const ptx::ModuleOptions& options = {}) {
  ModuleBuilder module(need.target, options);
  module.kernel("test", [&](Builder& k) { need.add(module, k); });
  return ptx::emit(module.ir());
}

TEST_CASE("a module has the least version that its contents need") {
  for (const Need& need : needs()) {
    INFO(need.what);
    const std::string text = text_of(need);
    CHECK(version_of(text) == need.version);
    CHECK(ptx::check(text, "least.ptx").empty());
    CHECK(!ptx::check(one_version_older(text), "older.ptx").empty());
    CHECK(version_of(text_of(need, {.version = ptx::Version{9, 0}})) == "9.0");
  }
}

TEST_CASE("ptxas takes the least version and refuses the one before") {
  NEEDS_TOOL("ptxas");
  for (const Need& need : needs()) {
    INFO(need.what);
    const std::string text = text_of(need);
    CHECK(assemble(text, need.target).is_accepted);
    CHECK(!assemble(one_version_older(text), need.target).is_accepted);
  }
}

TEST_CASE("a version that is given is a limit") {
  for (const Need& need : needs()) {
    INFO(need.what);
    const ptx::Version first = Target(need.target).first_version();
    if (to_string(first) != need.version) {
      CHECK_THROWS_AS(text_of(need, {.version = first}), Error);
    }
  }
}

TEST_CASE("a kernel that is given up does not raise the version") {
  ModuleBuilder module("sm_80");
  const auto given_up = [&](const KernelBody& body) {
    error_of([&] {
      module.kernel("faulty", [&](Builder& k) {
        body(k);
        k.let(symbol("n"));
      });
    });
  };
  given_up([](Builder& k) { k.reg(b128); });
  module.kernel("first", [](Builder&) {});
  CHECK(version_of(ptx::emit(module.ir())) == "7.0");
  given_up([&](Builder&) { module.variable(Space::global, {.type = b128, .name = "kept"}); });
  module.kernel("second", [](Builder&) {});
  CHECK(version_of(ptx::emit(module.ir())) == "8.3");
}

TEST_CASE("a retired instruction needs its version to be given") {
  const auto vote = [](Builder& k) {
    k << ptx::vote.all.pred(k.reg(pred), k.reg(pred));
  };
  CHECK(has(build_error(vote, "sm_75").message, "was removed in PTX 6.4"));
  ModuleBuilder old("sm_75", {.version = ptx::Version{6, 3}});
  CHECK_NOTHROW(old.kernel("test", vote));
}

TEST_CASE("a tile kernel has the least version too") {
  const auto built = [](const std::function<void(tile::Builder&)>& body) {
    return version_of(tile::build("test", "sm_90a", 32, body).text);
  };
  CHECK(built([](tile::Builder&) {}) == "8.0");
  CHECK(built([](tile::Builder& k) { k.ptx().let(ptx::aggr_smem_size); }) == "8.1");
}

}  // namespace
}  // namespace warpsmith::test
