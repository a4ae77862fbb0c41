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
  CHECK(wanted({"flat_load_dword v1, v[4:5]\n", other_load, use}) == "vmcnt(0) lgkmcnt(0)");
  CHECK(wanted({"flat_load_dword v1, v[4:5]\n", "s_waitcnt vmcnt(0)\n", use}) == "lgkmcnt(0)");
}

TEST_CASE("a barrier does not wait for LDS") {
  CHECK(wanted({lds_store, "s_barrier\n"}) == "lgkmcnt(0)");
  CHECK(wanted({lds_store, lds_load, "s_waitcnt lgkmcnt(1)\n", "s_barrier\n"}).empty());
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
