#include "interp/mutations.hpp"

#include <array>
#include <regex>
#include <set>

#include <fmt/core.h>

#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

// Each applies to one line that contains `word`.
struct Mutation {
  std::string_view mistake;
  std::string_view kinds;
  std::string_view word;
  const char* pattern;
  const char* replacement;
};

constexpr const char* all = "^.+$";
constexpr const char* descriptor_of_b = R"(^(\s*wgmma.mma_async.*), (%\w+)(, \S+, 1, 1(, \d)+;))";
constexpr const char* tcgen05_descriptor_of_b = R"(^(\s*tcgen05.mma.*), (%\w+)(, %\w+, \S+;))";
constexpr std::string_view disorder = "race in-flight uninitialized barrier deadlock";

constexpr auto mutations = std::to_array<Mutation>({
    {"no mbarrier wait", disorder, "try_wait", R"(mbarrier\S* (%\w+),.*)", "mov.pred $1, 1;"},
    {"constant parity", disorder, "try_wait", R"((.*), %\w+;)", "$1, 0;"},
    {"wrong parity", "barrier deadlock in-flight", "try_wait", R"((.*), (%\w+);)",
     "{ .reg .b32 other; xor.b32 other, $2, 1; $1, other; }"},
    {"no init", "barrier", "mbarrier.init", all, ""},
    {"count too high", "deadlock", "mbarrier.init", R"((.*), \d+;)", "$1, 17;"},
    {"count too low", disorder, "mbarrier.init", R"((.*), (8|16);)", "$1, 4;"},
    {"no arrival", "deadlock", "mbarrier.arrive", all, ""},
    {"too many bytes", "deadlock", "expect_tx", R"((.*), (\d+);)", "$1, $2 + 16;"},
    {"too few bytes", disorder, "expect_tx", R"((.*), (\d+);)", "$1, $2 / 4;"},
    {"no barrier", "race in-flight uninitialized barrier deadlock proxy-fence tensor-memory", "bar",
     R"(^\s*(@\S+ )?bar(rier)?\..*)", ""},
    {"two arrivals", "barrier", "bar.arrive", all, "$& $&"},
    {"barrier in half a warp", "barrier", "bar.sync", R"(^\s*bar.*)",
     "{ .reg .pred half; .reg .b32 lane; mov.u32 lane, %laneid; setp.lt.u32 half, lane, 16; "
     "@half $& }"},
    {"wrong mask", "barrier", "bar.warp.sync -1", "-1", "1"},
    {"no fence", "race proxy-fence in-flight", "fence", R"(^\s*(@\S+ )?(wgmma\.)?fence.*)", ""},
    {"wrong fence", "proxy-fence", "fence.proxy.async", R"(fence\S*;)", "fence.acq_rel.cta;"},
    {"no commit", "in-flight", "commit_group", all, ""},
    {"no group wait", "in-flight", "wait_group", all, ""},
    {"late group wait", "in-flight", "wait_group", R"((\d);)", "$1 + 1;"},
    {"no wait for the previous launch", "race", "griddepcontrol.wait", all, ""},
    {"too many registers", "deadlock", "setmaxnreg.inc", R"((\d+);)", "$1 + 16;"},
    {"no registers given up", "deadlock", "setmaxnreg.dec", all, ""},
    {"no launch bound", "launch-bounds", ".maxnreg", all, ""},
    {"wrong swizzle", "layout", "wgmma.mma", descriptor_of_b,
     "{ .reg .b64 bad; xor.b64 bad, $2, 3 << 62; $1, bad$3 }"},
    {"wrong stride", "layout", "wgmma.mma", descriptor_of_b,
     "{ .reg .b64 bad; sub.u64 bad, $2, 32 << 32; $1, bad$3 }"},
    {"wrong step", "layout", "wgmma.mma", descriptor_of_b,
     "{ .reg .b64 bad; add.u64 bad, $2, 1; $1, bad$3 }"},
    {"wrong base offset", "layout", "wgmma.mma", descriptor_of_b,
     "{ .reg .b64 bad; or.b64 bad, $2, 1 << 49; $1, bad$3 }"},
    {"descriptor for each lane", "layout", "wgmma.mma", descriptor_of_b,
     "{ .reg .b64 bad; .reg .b32 lane; mov.u32 lane, %laneid; mad.wide.u32 bad, lane, 2, $2; "
     "$1, bad$3 }"},
    {"no allocation", "uninitialized", "tcgen05.alloc", all, ""},
    {"too few columns", "tensor-memory", "tcgen05.alloc", R"(\d+;)", "32;"},
    {"no deallocation", "tensor-memory", "tcgen05.dealloc", all, ""},
    {"no commit of products", "deadlock", "tcgen05.commit", all, ""},
    {"commit to one block", "deadlock", "multicast::cluster.b64", R"(, %\w+;)", ", 1;"},
    {"arrival for a commit", "in-flight race", "arrive::one.shared::cluster.b64", R"(tcgen05\S+)",
     "mbarrier.arrive.shared.b64 _,"},
    {"own barrier for another block's", disorder, "mapa", R"(mapa\S+ (%\w+, %\w+), .*)",
     "mov.u32 $1;"},
    {"no wait for a load", "in-flight race", "tcgen05.wait::ld", all, ""},
    {"load past the allocation", "tensor-memory", "tcgen05.ld", R"((\[%\w+)(\+\d+)?\];)",
     "$1+496];"},
    {"always accumulates", "uninitialized", "tcgen05.mma", R"(, %p\d+;)", ", 1;"},
    {"wrong swizzle", "layout", "tcgen05.mma", tcgen05_descriptor_of_b,
     "{ .reg .b64 bad; xor.b64 bad, $2, 3 << 62; $1, bad$3 }"},
    {"wrong stride", "layout", "tcgen05.mma", tcgen05_descriptor_of_b,
     "{ .reg .b64 bad; sub.u64 bad, $2, 32 << 32; $1, bad$3 }"},
    {"wrong step", "layout", "tcgen05.mma", tcgen05_descriptor_of_b,
     "{ .reg .b64 bad; add.u64 bad, $2, 1; $1, bad$3 }"},
    {"descriptor of wgmma", "layout", "tcgen05.mma", tcgen05_descriptor_of_b,
     "{ .reg .b64 bad; xor.b64 bad, $2, 1 << 46; $1, bad$3 }"},
    {"no store of the result", "uninitialized", "global",
     R"(^\s*(@\S+ )?(st\.global|cp\.async\.bulk\.tensor\.\dd\.global).*)", ""},
    {"no bounds check", "out-of-bounds race", "st.global", R"(@\S+ )", ""},
    {"no store to shared memory", "uninitialized deadlock", "st",
     R"(^\s*(@\S+ )?st(matrix|\.shared).*)", ""},
    {"store past the array", "out-of-bounds", "st",
     R"(^(\s*(@\S+ )?st(matrix|\.shared)\S* \[%\w+)(\+\d+)?\])", "$1+200000]"},
});

}  // namespace

std::vector<Mutant> mutants_of(const std::string& text) {
  std::vector<Mutant> mutants;
  for (const Mutation& mutation : mutations) {
    const std::regex pattern(mutation.pattern);
    std::set<std::string_view> sources;
    std::string_view source;
    std::string_view previous;
    for (const std::string_view line : split(text, '\n')) {
      if (trim(line).starts_with(".loc")) {
        source = line;
        continue;
      }
      const std::string before(line);
      const bool applies = line.find(mutation.word) != std::string_view::npos &&
                           (is_full_run() || !sources.contains(source));
      const std::string after =
          applies ? std::regex_replace(before, pattern, mutation.replacement) : before;
      if (after != before) {
        sources.insert(source);
        const auto offset = static_cast<std::size_t>(line.data() - text.data());
        mutants.push_back({mutation.mistake, mutation.kinds,
                           fmt::format("after '{:.80}', '{:.80}'", trim(previous), trim(line)),
                           std::string(text).replace(offset, line.size(), after)});
      }
      previous = line;
    }
  }
  return mutants;
}

}  // namespace warpsmith::test
