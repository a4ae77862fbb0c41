#include <fmt/core.h>

#include "amdgcn/checking.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* load = "global_load_dword v1, v0, s[0:1]\n";
constexpr const char* other_load = "global_load_dword v2, v0, s[0:1]\n";
constexpr const char* store = "global_store_dword v0, v9, s[0:1]\n";
constexpr const char* lds_load = "ds_read_b32 v1, v0\n";
constexpr const char* lds_store = "ds_write_b32 v0, v9\n";
constexpr const char* scalar_load = "s_load_dword s4, s[0:1], 0\n";
constexpr const char* use = "v_mov_b32 v8, v1\n";

// The wait that check asks for, or nothing.
std::string wanted(std::initializer_list<const char*> lines) {
  std::string text;
  for (const char* line : lines) {
    text += line;
  }
  const std::string found = findings(text);
  const std::size_t start = found.find("put s_waitcnt ");
  return start == std::string::npos
             ? found
             : found.substr(start + 14, found.find(" before it") - start - 14);
}

TEST_CASE("a missing wait names both instructions and the cure") {
  CHECK(findings(std::string(load) + other_load + use + use) ==
        "3: 'v_mov_b32' reads what 'global_load_dword' at k.s:1 may still be loading into v1; "
        "put s_waitcnt vmcnt(1) before it [wait]\n");
  CHECK(has(findings(std::string(load) + "v_mov_b32 v1, 0"), "overwrites"));
}

TEST_CASE("loads and stores count in order") {
  CHECK(wanted({load, store, other_load, use}) == "vmcnt(2)");
  CHECK(wanted({load, store, "s_waitcnt vmcnt(2)\n", use}) == "vmcnt(1)");
  CHECK(wanted({load, store, "s_waitcnt vmcnt(1)\n", use}).empty());
  CHECK(wanted({load, "s_waitcnt lgkmcnt(0)\n", use}) == "vmcnt(0)");
  CHECK(wanted({load, load, "s_waitcnt 0x3f70\n", use}).empty());
  CHECK(wanted({load, "s_waitcnt 0x4000\n", use}) == "vmcnt(0)");
  CHECK(wanted({load, lds_load}) == "vmcnt(0)");
  CHECK(wanted({lds_load, lds_store, use}) == "lgkmcnt(1)");
  CHECK(wanted({store, "v_mov_b32 v9, 0\n"}).empty());
  CHECK(wanted({"global_atomic_add v1, v0, v9, s[0:1] sc0\n", use}) == "vmcnt(0)");
}

TEST_CASE("scalar and flat loads finish in any order") {
  CHECK(wanted({scalar_load, lds_load, "s_waitcnt lgkmcnt(1)\n", "s_mov_b32 s5, s4\n"}) ==
        "lgkmcnt(0)");
  CHECK(wanted({lds_load, scalar_load, "s_waitcnt lgkmcnt(1)\n", use}) == "lgkmcnt(0)");
  // However the scalar load counts, a count of 1 leaves only the later LDS operation pending.
  CHECK(verdict_on(std::string(lds_load) + lds_store + scalar_load + "s_waitcnt lgkmcnt(1)\n" +
                   use) == "warning");
  CHECK(wanted({"flat_load_dword v1, v[4:5]\n", other_load, use}) == "vmcnt(0) lgkmcnt(0)");
  CHECK(wanted({"flat_load_dword v1, v[4:5]\n", "s_waitcnt vmcnt(0)\n", use}) == "lgkmcnt(0)");
}

TEST_CASE("a barrier does not wait for LDS") {
  CHECK(wanted({lds_store, "s_barrier\n"}) == "lgkmcnt(0)");
  CHECK(wanted({lds_store, lds_load, "s_waitcnt lgkmcnt(1)\n", "s_barrier\n"}).empty());
}

TEST_CASE("a write to LDS may pass a barrier if nothing is read before the next") {
  const std::string passing = std::string(lds_store) + "s_barrier\n";
  const std::string reading = std::string("s_barrier\n") + lds_load;
  CHECK(verdict_on(passing + "s_waitcnt lgkmcnt(0)\n" + reading) == "warning");
  CHECK(verdict_on(passing + reading) == "error");
  CHECK(verdict_on(passing + lds_load + "s_waitcnt lgkmcnt(0)\n" + reading) == "error");
  CHECK(verdict_on("s_cbranch_scc0 a\n" + passing + "s_endpgm\na:\n" + reading) == "error");
}

TEST_CASE("a write that pipelined code leaves pending at a barrier is only a warning") {
  const std::string after = "s_waitcnt lgkmcnt(2)\ns_barrier\nds_read_b32 v2, v0\n";
  CHECK(verdict_on(std::string(lds_store) + lds_load + after) == "warning");
  CHECK(verdict_on(std::string(lds_load) + lds_store + after) == "error");
}

TEST_CASE("an operation has finished once a full counter's worth has followed it") {
  const auto after = [](int later) {
    return verdict_on(fmt::format("{}.rept {}\n{}.endr\n{}", lds_load, later, lds_store, use));
  };
  CHECK(after(14) == "error");
  CHECK(after(15) == "warning");
}

// `first` skips a second load, and `second` skips the code that relies on that load for its count.
std::string verdict_on_branches(const std::string& first, const std::string& second) {
  return verdict_on(fmt::format("{}{} a\n{}a:\n{} b\ns_waitcnt vmcnt(1)\n{}b: s_endpgm", load,
                                first, other_load, second, use));
}

TEST_CASE("a path on which conditions contradict each other needs no wait") {
  const std::string is_one = "s_cmp_eq_u32 s8, 1\ns_cbranch_scc1";
  for (const char* second :
       {"s_cmp_eq_u32 s8, 1\ns_cbranch_scc1", "s_cmp_lg_u32 s8, 1\ns_cbranch_scc0",
        "s_cmpk_le_u32 s8, 2\ns_cbranch_scc1", "s_cmp_gt_i32 s8, -1\ns_cbranch_scc1",
        "s_cbranch_scc1", "s_mov_b32 s9, 4\ns_cmp_eq_u32 s9, 4\ns_cbranch_scc1"}) {
    INFO(second);
    CHECK(verdict_on_branches(is_one, second) == "none");
  }
  for (const char* both :
       {"s_cbranch_vccz", "s_cbranch_execz", "s_cmp_lt_u32 s8, s9\ns_cbranch_scc1",
        "s_bitcmp1_b32 s8, 3\ns_cbranch_scc0", "s_and_b32 s9, s8, 1\ns_cbranch_scc1"}) {
    INFO(both);
    CHECK(verdict_on_branches(both, both) == "none");
  }
}

TEST_CASE("a path that conditions leave possible still needs its wait") {
  const std::string is_one = "s_cmp_eq_u32 s8, 1\ns_cbranch_scc1";
  for (const std::string& second :
       {"s_add_u32 s8, s8, 1\n" + is_one, ".long 0\n" + is_one, "s_movreld_b32 s2, 0\n" + is_one,
        std::string("s_cmp_eq_u32 s8, 2\ns_cbranch_scc1"),
        std::string("s_cmp_eq_u32 s9, 1\ns_cbranch_scc1"),
        std::string("s_cmp_gt_u32 s8, -1\ns_cbranch_scc1"),
        std::string("s_add_u32 s9, s9, 1\ns_cbranch_scc1")}) {
    INFO(second);
    CHECK(verdict_on_branches(is_one, second) == "error");
  }
  CHECK(verdict_on_branches("s_cbranch_vccz", "v_cmp_eq_u32 vcc, 0, v0\ns_cbranch_vccz") ==
        "error");
  CHECK(verdict_on_branches("s_cmp_lt_u32 s8, s9\ns_cbranch_scc1",
                            "s_cmp_lt_i32 s8, s9\ns_cbranch_scc1") == "error");
  const std::string halves = "s_and_b32 s8, s8, s9\ns_cbranch_scc1";
  CHECK(verdict_on_branches(halves, halves) == "error");
}

TEST_CASE("waits are followed along branches and round loops") {
  const char* skip = "s_cbranch_scc0 a\n";
  CHECK(wanted({load, skip, "s_waitcnt vmcnt(0)\n", "a:\n", use}) == "vmcnt(0)");
  CHECK(wanted({load, store, skip, store, "a:\n", use}) == "vmcnt(1)");
  CHECK(wanted({"a:\n", use, load, store, skip}) == "vmcnt(1)");
  CHECK(wanted({load, "s_endpgm\n", use}).empty());
  CHECK(wanted({load, "s_branch 1f\n", use, "1:\n"}).empty());
  CHECK(has(wanted({"s_branch 3\n"}), "cannot be checked"));
}

}  // namespace
}  // namespace warpsmith::test
