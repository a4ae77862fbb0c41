// Breaks each synchronizing instruction of the library's GEMM in turn.
#include <algorithm>
#include <regex>
#include <set>

#include <fmt/core.h>

#include "bench/workloads/host_data.hpp"
#include "harness/harness.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

Plan plan() {
  return kernels::plan_gemm({}, {4096, 4096, 4096});
}

struct Mutation {
  const char* pattern;
  const char* replacement;
};

// Each applies to one line.
constexpr std::array<Mutation, 11> mutations = {{
    {R"(mbarrier\.try_wait\S* (%\w+),.*)", "mov.pred $1, 1;"},
    {R"((mbarrier\.try_wait.*), %\w+;)", "$1, 0;"},
    {R"(^\s*(@\S+ )?(bar|fence|mbarrier\.(init|arrive)|griddep|\S*\.(commit|wait|fence)).*)", ""},
    {R"((mbarrier\.init.*), \d+;)", "$1, 17;"},
    {R"((mbarrier\.init.*), 16;)", "$1, 8;"},
    {R"((expect_tx.*), 49152;)", "$1, 49168;"},
    {R"((expect_tx.*), 49152;)", "$1, 16384;"},
    {R"((wait_group\S*) 0;)", "$1 1;"},
    {R"((wait_group\S*) 1;)", "$1 2;"},
    {R"(bar\.warp\.sync -1;)", "bar.warp.sync 1;"},
    {R"(fence\.proxy\.async\S*;)", "fence.acq_rel.cta;"},
}};

struct Mutant {
  std::string change;  // What came before the line, the line, and what it has become.
  std::string text;
};

// A quick run takes only the first copy of each C++ line.
std::vector<Mutant> mutants_of(const std::string& text) {
  std::vector<Mutant> mutants;
  std::set<std::string> seen;
  const std::vector<std::regex> patterns = [] {
    std::vector<std::regex> compiled;
    compiled.reserve(mutations.size());
    for (const Mutation& mutation : mutations) {
      compiled.emplace_back(mutation.pattern);
    }
    return compiled;
  }();
  std::string_view source;
  std::string_view previous;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).starts_with(".loc")) {
      source = line;
      continue;
    }
    const std::string before(line);
    for (std::size_t i = 0; i < mutations.size(); ++i) {
      const std::string after =
          std::regex_replace(before, patterns[i], mutations.at(i).replacement);
      if (after != before &&
          (is_full_run() || seen.insert(fmt::format("{} {} {}", source, i,
                                                    line.substr(line.rfind(' ') + 1).substr(0, 2)))
                                .second)) {
        const auto offset = static_cast<std::size_t>(line.data() - text.data());
        mutants.push_back(
            {fmt::format("after '{}', '{}' becomes '{}'", trim(previous), trim(line), trim(after)),
             std::string(text).replace(offset, line.size(), after)});
      }
    }
    previous = line;
  }
  return mutants;
}

// One cluster meets three tiles, and stores each after the next one's main loop or within it.
std::vector<std::uint16_t> product_by(const std::string& text, std::int64_t k, std::uint64_t seed) {
  constexpr std::int64_t m = 256;
  constexpr std::int64_t n = 768;
  const Device device = Device::cpu({.multiprocessors = 2, .seed = seed});
  Program program = plan().build();
  program.text = text;
  const Buffer a = bench::HostArray::random(bf16, m * k, 1).upload(device);
  const Buffer b = bench::HostArray::random(bf16, n * k, 2).upload(device);
  const Buffer c = device.allocate(m * n * size_of(bf16));
  Kernel(device, program)
      .launch(device.create_stream(),
              {a.tensor(bf16, {m, k}), b.tensor(bf16, {n, k}), c.tensor(bf16, {m, n})});
  return c.download<std::uint16_t>();
}

constexpr std::array<std::int64_t, 2> depths = {64, 576};

bool is_reported(const Mutant& mutant) {
  try {
    for (const std::int64_t k : depths) {
      product_by(mutant.text, k, 0);
    }
    return false;
  } catch (const KernelFault& fault) {
    return fault.diagnostic().kind != "unsupported" && fault.diagnostic().kind != "operand";
  }
}

bool has_reason_to_be_harmless(const std::string& change) {
  // It orders this launch after the one before, and there is none.
  const bool orders_launches = change.find("griddepcontrol") != std::string::npos;
  // The stmatrix that comes next makes the warp's lanes wait for each other too.
  const bool precedes_stmatrix = std::regex_search(
      change, std::regex(R"(wait_group.read 1;', 'bar.warp.sync -1;' becomes '')"));
  // The stmatrix before has done so, and the fence of the lane that copies covers the whole warp.
  const bool follows_stmatrix =
      change.ends_with("async.shared::cta;', 'bar.warp.sync -1;' becomes ''");
  return orders_launches || precedes_stmatrix || follows_stmatrix;
}

TEST_CASE("every mutant of the GEMM's synchronization is reported or is harmless") {
  const std::string text = plan().build().text;
  const std::vector<Mutant> mutants = mutants_of(text);
  REQUIRE(mutants.size() >= 30);
  int harmless = 0;
  for (const Mutant& mutant : mutants) {
    INFO(mutant.change);
    if (!is_reported(mutant)) {
      ++harmless;
      CHECK(has_reason_to_be_harmless(mutant.change));
      CHECK((product_by(mutant.text, depths[1], harmless) == product_by(text, depths[1], 0)));
    }
  }
  fmt::print("{} mutants: {} reported, {} harmless\n", mutants.size(), mutants.size() - harmless,
             harmless);
}

}  // namespace
}  // namespace warpsmith::test
