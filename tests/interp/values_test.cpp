// Undefined values are followed through registers, and addresses back to their arrays.
#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

std::string use_in_lanes_below(int end) {
  return "setp.lt.u32 q, t, " + std::to_string(end) + "; selp.u32 r, r, 0, q;" + use_r;
}

TEST_CASE("an unwritten value is followed through shuffles and votes") {
  const Launch warp = {.threads = 32};
  const std::string load =
      "mov.u32 s, smem; and.b32 r, t, 15; mad.lo.u32 s, r, 4, s; setp.lt.u32 q, t, 4;"
      "@q st.shared.u32 [s], t; bar.sync 0; ld.shared.u32 r, [s];";
  const std::string shuffle = load + "shfl.sync.up.b32 r, r, 2, 0, -1;";
  CHECK(kinds_in(shuffle + use_in_lanes_below(6), warp).empty());
  CHECK(kinds_in(shuffle + use_in_lanes_below(7), warp) == "uninitialized");
  const std::string sum = load + "redux.sync.add.u32 r, r, -1;";
  CHECK(kinds_in(sum, warp).empty());
  CHECK(kinds_in(sum + use_in_lanes_below(1), warp) == "uninitialized");
}

TEST_CASE("an unwritten value is followed through shared memory") {
  const Launch warp = {.threads = 32, .functions = ".shared .align 16 .b8 sums[128];"};
  // Four of the 32 sums are written, and all are then incremented in place.
  const std::string update =
      "mov.u32 s, sums; mad.lo.u32 s, t, 4, s; setp.lt.u32 q, t, 4; @q st.shared.u32 [s], t;"
      "ld.shared.s32 r, [s]; add.u32 r, r, 1; st.shared.u32 [s], r; bar.sync 0;";
  const std::string reload = "ld.shared.u32 r, [s];";
  CHECK(kinds_in(update + reload + use_in_lanes_below(4), warp).empty());
  CHECK(kinds_in(update + reload + use_in_lanes_below(5), warp) == "uninitialized");
  CHECK(has(finding_in(update + reload + use_r, warp), "ld.shared.s32"));
  CHECK(kinds_in(update + "st.shared.u32 [s], 0;" + reload + use_r, warp).empty());
  CHECK(kinds_in(update + "red.shared.add.u32 [s], 1;", warp) == "uninitialized");
  const std::string one_good = by_thread(0, "st.shared.u32 [sums+16], 0") + "bar.sync 0;";
  CHECK(kinds_in(update + one_good + "ld.shared.v2.u32 {s, r}, [sums+16];" + use_r, warp) ==
        "uninitialized");
}

TEST_CASE("an unwritten row is followed through ldmatrix and mma") {
  const Launch warp = {.threads = 32, .functions = ".shared .align 16 .b8 tile[128];"};
  // Rows 0 to 2 of the eight are written. Lane 4g + q holds a part of row g.
  const std::string load =
      "mov.u32 s, tile; and.b32 r, t, 7; mad.lo.u32 s, r, 16, s; setp.lt.u32 q, t, 3;"
      "@q st.shared.v4.u32 [s], {0, 0, 0, 0}; bar.sync 0;"
      "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [s];";
  CHECK(kinds_in(load + use_in_lanes_below(12), warp).empty());
  CHECK(kinds_in(load + use_in_lanes_below(13), warp) == "uninitialized");
  const auto product = [&](const std::string& operands) {
    return load + ".reg .b32 d<3>, z; mov.b32 z, 0; mma.sync.aligned.m16n8k8.row.col.f32.f16.f16." +
           "f32 {r, d0, d1, d2}, " + operands + ", {z, z, z, z};";
  };
  CHECK(kinds_in(product("{r, z}, {z}") + use_in_lanes_below(12), warp).empty());
  CHECK(kinds_in(product("{r, z}, {z}") + use_in_lanes_below(13), warp) == "uninitialized");
  CHECK(kinds_in(product("{z, z}, {r}") + use_in_lanes_below(2), warp).empty());
  CHECK(kinds_in(product("{z, z}, {r}") + use_in_lanes_below(3), warp) == "uninitialized");
}

TEST_CASE("a register that was never set is reported once arithmetic on it is used") {
  CHECK(kinds_in("add.u32 r, s, 1;" + std::string(use_r)) == "(uninitialized)");
  CHECK(kinds_in("add.u32 r, s, 1;").empty());
  CHECK(kinds_in("mov.u32 r, s; st.shared.u32 [smem], r;").empty());
}

TEST_CASE("a division by zero and an oversized shift are warnings if their results are used") {
  for (const std::string operation :
       {"div.u32 r, 7, t;", "rem.s32 r, 7, t;", "sub.u32 s, 32, t; shl.b32 r, 1, s;",
        "sub.u32 s, 32, t; shr.s32 r, -1, s;"}) {
    INFO(operation);
    const Launch warp = {.threads = 32};
    CHECK(kinds_in(operation + use_r, warp) == "(operand)");
    CHECK(kinds_in(operation + "setp.eq.u32 q, t, 0; selp.u32 r, 0, r, q;" + use_r, warp).empty());
  }
}

TEST_CASE("an address must stay within its shared array") {
  const Launch launch = {.threads = 4, .functions = ".shared .u32 first[4], second[4];"};
  const std::string start =
      "mad.lo.u32 r, t, 4, 0; mov.u32 s, first; add.u32 s, r, s; st.shared.u32 [s], 1;"
      "st.shared.u32 second[t], 2; bar.sync 0;";
  CHECK(has(finding_in(start + "st.shared.u32 [s+4], 3;", launch),
            "at second[0] in the block's shared memory is outside the array that its address comes "
            "from, first, which has 16 bytes"));
  CHECK(kinds_in(start + "st.shared.u32 second[t+-1], 3;", launch) == "out-of-bounds");
  CHECK(kinds_in(start + "cvt.u64.u32 w, s; cvta.shared.u64 w, w; red.add.u32 [w+4], 3;", launch) ==
        "out-of-bounds");
  const std::string read = start + "ld.shared.u32 r, [s+4];";
  CHECK(kinds_in(read + use_in_lanes_below(4), launch) == "out-of-bounds");
  CHECK(kinds_in(read + use_in_lanes_below(3), launch).empty());
  // The difference of two addresses belongs to no array.
  CHECK(kinds_in(start + "mov.u32 r, first; sub.u32 s, s, r; mov.u32 r, second; add.u32 s, s, r;" +
                     "st.shared.u32 [s], 3;",
                 launch)
            .empty());
}

// As in unoptimized code.
constexpr const char* functions_in_memory =
    ".func (.param .b32 y) same(.param .b32 x) { .reg .b32 v; .local .b32 kept; ld.param.b32 v, "
    "[x];"
    "st.local.b32 [kept], v; ld.local.b32 v, [kept]; st.param.b32 [y], v; }"
    ".func swap(.reg .b64 at, .param .b32 x) { .reg .b32 v; ld.param.b32 v, [x];"
    "atom.cas.b32 v, [at], v, 1; }";

TEST_CASE("an undefined value is followed through local memory and calls") {
  const Launch launch = {.functions = functions_in_memory};
  const auto passed = [](const std::string& source) {
    return "{ .param .b32 x, y; st.param.b32 [x], " + source +
           "; call (y), same, (x); ld.param.b32 r, [y]; }";
  };
  const std::string load = "ld.shared.u32 s, [smem];";
  CHECK(kinds_in(load + passed("s"), launch).empty());
  CHECK(kinds_in(load + passed("s") + use_r, launch) == "uninitialized");
  CHECK(kinds_in(load + passed("s") + passed("t") + use_r, launch).empty());
}

TEST_CASE("a load opens a compare-and-swap that is in another function") {
  const std::string body =
      ".local .b32 stack; cvta.local.u64 w, stack; ld.u32 r, [out]; st.u32 [w], r; ld.u32 s, [w];"
      "{ .param .b32 x; st.param.b32 [x], s; call swap, (out, x); }";
  CHECK(kinds_in(body, {.functions = functions_in_memory}).empty());
}

TEST_CASE("an exchange with unwritten memory matters only if the old value is used") {
  const std::string exchange = "atom.shared.exch.b32 r, [smem], t;";
  CHECK(kinds_in(exchange).empty());
  CHECK(kinds_in(exchange + use_r) == "uninitialized");
}

}  // namespace
}  // namespace warpsmith::test
