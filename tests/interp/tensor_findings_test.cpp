// What the CPU device says about kernels that misuse tensor memory, and what it accepts.
#include "interp/snippets.hpp"
#include "interp/tensor_snippets.hpp"

namespace warpsmith::test {
namespace {

std::string block_sync() {
  return "bar.sync 0;";
}

std::string relaxed_sync() {
  return "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";
}

std::string wait_ld() {
  return "tcgen05.wait::ld.sync.aligned;";
}

std::string wait_st() {
  return "tcgen05.wait::st.sync.aligned;";
}

std::string proxy_fence() {
  return "fence.proxy.async;";
}

std::string write_tile() {
  return "mov.u32 s, tile; mad.lo.u32 s, t, 32, s;"
         "st.shared.v4.b32 [s], {0, 0, 0, 0}; st.shared.v4.b32 [s+16], {0, 0, 0, 0};";
}

std::string load(int column = 0) {
  return fmt::format("tcgen05.ld.sync.aligned.32x32b.x1.b32 {{r}}, [{}];", column);
}

std::string store(int column = 0) {
  return fmt::format("tcgen05.st.sync.aligned.32x32b.x1.b32 [{}], {{t}};", column);
}

struct Mma {
  // Both operands are the first 4 KiB of the tile, unless `a` says otherwise.
  std::string text() const {
    return tile.into("w") +
           fmt::format("tcgen05.mma.cta_group::{}.kind::{} [{}], {}, w, {}, {};", blocks, kind, d,
                       a, fields == 0 ? shape(128 * blocks, 16) | f32_sums : fields, rest);
  }

  int blocks = 1;
  std::string kind = "f16";
  int d = 0;
  std::string a = "w";
  std::uint32_t fields = 0;
  std::string rest = "0";
  Tile tile = {};
};

std::string plain_mma() {
  return Mma().text();
}

std::string copy_of_a() {
  return Tile().into("w") + "tcgen05.cp.cta_group::1.128x256b [32], w;";
}

std::string awaited_product() {
  return in_thread(0, plain_mma() + commit_to(0)) + wait_on(0);
}

std::string arrive_at(int mbarrier, const std::string& order = "") {
  return fmt::format("mbarrier.arrive{}.shared.b64 _, [done+{}];", order, 8 * mbarrier);
}

// `done[3]` waits for all 128 threads, and the others for one arrival.
std::string init_mbarriers() {
  return in_thread(
      0,
      "mbarrier.init.shared.b64 [done], 1; mbarrier.init.shared.b64 [done+8], 1;"
      "mbarrier.init.shared.b64 [done+16], 1; mbarrier.init.shared.b64 [done+24], 128;");
}

// A kernel that does everything right around the body, with 64 columns and a written tile.
std::string around(const std::string& body, int blocks = 1) {
  return init_mbarriers() + cluster_sync() + in_warp(0, alloc_of(64, blocks)) + write_tile() +
         proxy_fence() + cluster_sync() + "\n" + body + "\n" + cluster_sync() +
         in_warp(0, dealloc_of(64, blocks));
}

Launch launch_of(std::uint32_t blocks, std::uint64_t seed = 0) {
  Launch launch = {
      .threads = 128, .blocks = blocks, .cluster = blocks, .functions = tensor_variables};
  launch.target = "sm_100a";
  launch.options.seed = seed;
  return launch;
}

void check_clean(const std::string& kernel, std::uint32_t blocks = 1) {
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    for (const Diagnostic& finding : findings_in(kernel, launch_of(blocks, seed))) {
      FAIL_CHECK(to_string(finding) << "\nwith seed " << seed << " in\n" << kernel);
    }
  }
  SUCCEED();
}

// Checks on several schedules that there is an error of one of the kinds, which has the words.
void check_error(const std::string& kernel, const std::string& kinds, const std::string& words,
                 std::uint32_t blocks = 1) {
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    std::string all;
    bool is_found = false;
    for (const Diagnostic& finding : findings_in(kernel, launch_of(blocks, seed))) {
      all += to_string(finding) + "\n";
      is_found |= finding.severity == Severity::error &&
                  has(kinds, std::string(to_string(finding.kind))) &&
                  has(to_string(finding), words);
    }
    INFO(kinds << ": " << words << "\nseed " << seed << "\n" << all);
    CHECK(is_found);
  }
}

// The kernel has `$` where the cure belongs.
void check_cure(const std::string& kernel, const std::string& cure, const std::string& kinds,
                const std::string& words, std::uint32_t blocks = 1) {
  const std::size_t gap = kernel.find('$');
  check_clean(std::string(kernel).replace(gap, 1, cure), blocks);
  check_error(std::string(kernel).erase(gap, 1), kinds, words, blocks);
}

TEST_CASE("an accumulator must not be loaded before its commit has arrived", "[tcgen05]") {
  const std::string start = in_thread(0, plain_mma() + commit_to(0)) + block_sync();
  check_cure(around(start + "$" + load() + use_r + wait_on(0)), wait_on(0), "in-flight",
             "this reads column 0 of the block's tensor memory, while the tcgen05.mma from line");
  // A commit covers only what its own thread has issued before it.
  check_cure(around(in_thread(0, commit_to(0) + plain_mma() + commit_to(1)) + block_sync() +
                    wait_on(0) + "$" + load() + use_r + wait_on(1)),
             wait_on(1), "in-flight", "follow the other access with tcgen05.commit");
  check_error(around(in_thread(0, plain_mma()) + block_sync() + in_thread(32, commit_to(0)) +
                     wait_on(0) + load() + use_r),
              "in-flight", "this reads column 0");
}

TEST_CASE("an accumulator must not be released before its load has finished", "[tcgen05]") {
  const auto kernel = [](const std::string& order) {
    return around(awaited_product() + load() + "$" + arrive_at(3, order) + use_r +
                  in_thread(0, wait_on(3) + plain_mma() + commit_to(1)) + wait_on(1));
  };
  check_cure(kernel(""), wait_ld(), "in-flight", "run tcgen05.wait::ld after the load");
  check_cure(kernel(".relaxed.cta"), wait_ld(), "in-flight", "may still be reading there");
  // Arithmetic has to wait for the value, but a move may be no instruction at all.
  check_cure(kernel(""), "mov.b32 s, r; add.u32 s, s, 1;", "in-flight", "tcgen05.ld");
  std::string moved = kernel("");
  check_error(moved.replace(moved.find('$'), 1, "mov.b32 s, r;"), "in-flight", "tcgen05.ld");
}

TEST_CASE("a store must not overtake another warp's load of the same columns", "[tcgen05]") {
  Launch launch = launch_of(1);
  launch.threads = 160;  // Warps 0 and 4 share their lanes.
  const auto kernel = [](const std::string& between) {
    return around(awaited_product() + in_warp(0, load() + wait_ld() + use_r) + between +
                  in_warp(4, store() + wait_st()));
  };
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    launch.options.seed = seed;
    CHECK(kinds_in(kernel(""), launch) == "race");
    CHECK(kinds_in(kernel(block_sync()), launch).empty());
  }
}

TEST_CASE("a store must finish before another instruction uses its cells", "[tcgen05]") {
  check_cure(around(store() + "$" + block_sync() + awaited_product() + wait_st()), wait_st(),
             "in-flight", "run tcgen05.wait::st after the store");
  check_cure(around(store() + wait_st() + "$" + awaited_product()), block_sync(), "race|in-flight",
             "tcgen05.st");
  CHECK(kinds_in(around(store() + load() + use_r + wait_st()), launch_of(1)) == "(in-flight)");
}

TEST_CASE("the tensor core keeps the order of only some instructions", "[tcgen05]") {
  const std::string from_cells = Mma{.a = "[32]"}.text();
  const std::string end = commit_to(1) + wait_on(1);
  check_clean(around(in_thread(0, plain_mma() + Mma{.rest = "1"}.text() + end)));
  check_clean(around(in_thread(0, copy_of_a() + from_cells + copy_of_a() + from_cells + end)));
  check_clean(around(in_thread(0, copy_of_a() + from_cells + Mma{.d = 32}.text() + end)));
  check_clean(around(in_thread(
      0, copy_of_a() + from_cells + "tcgen05.shift.cta_group::1.down [32];" + from_cells + end)));
  const std::string wait = commit_to(0) + wait_on(0);
  check_cure(around(in_thread(0, Mma{.d = 32}.text() + "$" + from_cells + end)), wait, "in-flight",
             "commit the earlier mma");
  check_cure(around(in_thread(0, plain_mma() + "$" + Mma{.d = 8}.text() + end)), wait, "in-flight",
             "this writes columns 8 to 15");
  // The second thread's commit covers the copy that its mma is queued behind.
  check_cure(around(in_thread(0, copy_of_a()) + "$" + in_thread(32, from_cells + end)),
             block_sync(), "in-flight", "issue both from one elected thread");
  check_error(around(in_warp(0, plain_mma())), "in-flight", "issue both from one elected thread");
}

TEST_CASE("a stage must not be refilled while an mma reads it", "[tcgen05]") {
  const auto kernel = [](const std::string& release, const std::string& refill) {
    return around(in_thread(0, plain_mma() + release + commit_to(1)) +
                  in_thread(32, wait_on(0) + refill) + wait_on(1));
  };
  const std::string by_tma =
      "mbarrier.arrive.expect_tx.shared.b64 _, [done+16], 16;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [out], 16, "
      "[done+16];" +
      wait_on(2);
  for (const std::string& refill : {by_tma, std::string("st.shared.b32 [tile], 1;")}) {
    check_clean(kernel(commit_to(0), refill));
    check_error(kernel(arrive_at(0), refill), "in-flight",
                "release the buffer with a tcgen05.commit");
  }
}

TEST_CASE("the tensor core needs a proxy fence and a barrier after a store", "[tcgen05]") {
  for (const std::string& reader : {plain_mma(), copy_of_a()}) {
    const std::string read = in_thread(0, reader + commit_to(0)) + wait_on(0);
    check_cure(around(write_tile() + "$" + block_sync() + read), proxy_fence(), "proxy-fence",
               "this tensor core's read at tile");
    check_cure(around(write_tile() + proxy_fence() + "$" + read), block_sync(), "race|in-flight",
               "tensor core's read");
  }
}

TEST_CASE("one thread's commits arrive in order", "[tcgen05]") {
  check_clean(
      around(in_thread(0, plain_mma() + commit_to(0) + commit_to(1) + wait_on(1) +
                              "mbarrier.inval.shared.b64 [done];" + commit_to(2) + wait_on(2))));
}

TEST_CASE("the fence before a relaxed store passes a finished product on", "[tcgen05]") {
  const std::string flag = in_thread(
      0, plain_mma() + commit_to(0) + wait_on(0) + "$ st.relaxed.cta.global.u32 [out], 1;");
  const std::string poll =
      "{ spin: ld.relaxed.cta.global.u32 r, [out]; setp.eq.u32 q, r, 0; @q bra spin; }"
      "tcgen05.fence::after_thread_sync;";
  check_cure(around(flag + in_warp(1, poll + load() + use_r)), "tcgen05.fence::before_thread_sync;",
             "in-flight", "this reads column 0");
}

TEST_CASE("unwritten tensor memory is a finding once its value is used", "[tcgen05]") {
  check_cure(around("$" + load(5) + wait_ld() + use_r), store(5) + wait_st(), "uninitialized",
             "this reads column 5 of lane");
  check_clean(around(load(5) + wait_ld()));
  const auto used = [](const Mma& first, const std::string& by = "t", int end = 128) {
    return around(in_thread(0, first.text() + commit_to(0)) + wait_on(0) + load() + wait_ld() +
                  "and.b32 s, t, 31;" + where(by, 0, end, use_r));
  };
  check_error(used({.rest = "1"}), "uninitialized", "make the accumulate predicate false");
  check_error(used({.a = "[32]"}), "uninitialized", "this reads column 32 of lane");
  // With 64 rows, the upper half of each quarter stays unwritten.
  check_clean(used({.fields = shape(64, 16) | f32_sums}, "s", 16));
  check_error(used({.fields = shape(64, 16) | f32_sums}, "s", 17), "uninitialized", "of lane");
  // The last eight rows of A are past what was written.
  check_clean(used({.tile = {256}}, "t", 120));
  check_error(used({.tile = {256}}, "t", 121), "uninitialized", "at tile + 4096");
}

TEST_CASE("tensor memory is used only within its allocation", "[tcgen05]") {
  check_error(around(store(64)), "tensor-memory", "has only columns 0 to 63");
  check_error(around(in_thread(0, Mma{.d = 56}.text())), "tensor-memory",
              "this writes columns 56 to 71");
  check_error(around(store(512)), "tensor-memory", "which has only 512 columns");
  check_error(store(), "tensor-memory", "which the block has not allocated");
  check_error(around(store(16 << 16)), "tensor-memory", "only the 32 lanes of its own quarter");
  check_error(around("shl.b32 s, t, 16; tcgen05.st.sync.aligned.32x32b.x1.b32 [s], {t};"),
              "tensor-memory", "give the whole warp the same value");
  check_cure(in_warp(0, alloc_of(32)) + "$" + store() + wait_st() + block_sync() +
                 in_warp(0, dealloc_of(32)),
             block_sync(), "tensor-memory", "tcgen05.alloc");
}

TEST_CASE("tensor memory is freed once, after its last use", "[tcgen05]") {
  const std::string start = in_warp(0, alloc_of(32)) + block_sync() + store();
  const std::string end = in_warp(1, dealloc_of(32));
  check_cure(start + wait_st() + block_sync() + "$", end, "tensor-memory",
             "the 32 columns of tensor memory that this allocates are never freed");
  check_cure(start + wait_st() + "$" + end, block_sync(), "tensor-memory", "barrier");
  check_cure(start + "$" + block_sync() + end, wait_st(), "in-flight", "this frees column 0");
  check_error(start + wait_st() + block_sync() + end + block_sync() + load(), "tensor-memory",
              "after the tcgen05.dealloc at line");
  check_error(start + wait_st() + block_sync() + dealloc_of(32), "tensor-memory",
              "where no allocation starts");
  check_error(in_warp(0, alloc_of(64) + dealloc_of(32)), "tensor-memory", "this frees 32 columns");
  check_cure(around(in_thread(0, plain_mma() + "$")), commit_to(0) + wait_on(0), "in-flight",
             "this frees columns 0 to 15");
}

TEST_CASE("allocations follow the manual's rules", "[tcgen05]") {
  const auto keep = [](int index) {
    return fmt::format("ld.shared.u32 r, [slot]; bar.warp.sync -1; st.global.u32 [out+{}], r;",
                       4 * index);
  };
  const std::string three = alloc_of(256) + keep(0) + alloc_of(128) + keep(1) + dealloc_of(256) +
                            alloc_of(32) + keep(2) + dealloc_of(32) + dealloc_of(128, 1, 256);
  const std::vector<std::uint32_t> addresses = run_body(in_warp(0, three), launch_of(1));
  CHECK(std::vector(addresses.begin(), addresses.begin() + 3) ==
        std::vector<std::uint32_t>{0, 256, 0});

  check_error(in_warp(0, alloc_of(32) + alloc_of(64)), "tensor-memory", "must not grow");
  check_error(
      in_warp(0, "tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" + alloc_of(32)),
      "tensor-memory", "gave up its permit");
  check_error(
      in_warp(0,
              "mov.u32 s, 96; tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], s;"),
      "tensor-memory", "not 96");
  check_error(in_warp(0, "tcgen05.alloc.cta_group::1.sync.aligned.b32 [out], 32;"), "out-of-bounds",
              "own shared memory");
  check_error(in_thread(0, alloc_of(32)) + block_sync(), "deadlock", "the other lanes");
  check_error(in_warp(0, alloc_of(32, 1) + dealloc_of(32, 2)), "tensor-memory",
              "the same .cta_group", 2);
  check_error(in_warp(0, alloc_of(32, 2)), "launch", "the cluster has 1 block");
}

TEST_CASE("an allocation waits for room", "[tcgen05]") {
  check_cure(in_warp(0, alloc_of(512)) + block_sync() +
                 in_warp(0, alloc_of(512) + dealloc_of(512)) + in_warp(1, "$"),
             dealloc_of(512), "deadlock", "this waits for 512 free columns of tensor memory");
}

std::string pair_alloc() {
  return in_warp(0, alloc_of(64, 2));
}

std::string pair_dealloc() {
  return in_warp(0, dealloc_of(64, 2));
}

TEST_CASE("a pair allocates only once both blocks have started", "[tcgen05]") {
  check_cure("$" + pair_alloc() + cluster_sync() + pair_dealloc(), relaxed_sync(), "tensor-memory",
             "may not have started yet", 2);
}

TEST_CASE("a pair frees only once both blocks have allocated", "[tcgen05]") {
  check_cure(cluster_sync() + pair_alloc() + block_sync() + "$" + pair_dealloc(), relaxed_sync(),
             "tensor-memory", "may not have ended in block", 2);
}

TEST_CASE("a pair frees only once both blocks have finished", "[tcgen05]") {
  // Relaxed barriers alone order the address, the accesses and the end.
  check_cure(relaxed_sync() + pair_alloc() + relaxed_sync() + "ld.shared.u32 r, [slot];" + use_r +
                 store() + wait_st() + block_sync() + "$" + pair_dealloc(),
             relaxed_sync(), "tensor-memory", "put a cluster barrier", 2);
}

TEST_CASE("both blocks of a pair allocate and free alike", "[tcgen05]") {
  check_error(cluster_sync() + in_block(0, pair_alloc()) + cluster_sync(), "deadlock",
              "waits for block 1 of the cluster, its peer, to run tcgen05.alloc too", 2);
  check_error(cluster_sync() + pair_alloc() + cluster_sync() + in_block(1, pair_dealloc()),
              "deadlock", "to run tcgen05.dealloc too, but that block has exited", 2);
  check_error(cluster_sync() + in_block(0, pair_alloc()) + in_block(1, in_warp(0, alloc_of(32, 2))),
              "tensor-memory", "pass the same operands", 2);
  // The first block may wait in its dealloc for the second, which waits for it at the barrier.
  check_error(cluster_sync() + pair_alloc() + cluster_sync() + in_block(0, pair_dealloc()) +
                  cluster_sync() + in_block(1, pair_dealloc()),
              "deadlock", "on the same side of any barrier", 2);
  check_clean(around("", 2), 4);
}

TEST_CASE("a block must not exit while its peer still signals it", "[tcgen05]") {
  const std::string start =
      init_mbarriers() + cluster_sync() + in_block(0, in_thread(0, commit_to(0, 2)));
  check_cure(start + "$", relaxed_sync(), "barrier", "exited", 2);
  check_clean(start + wait_on(0), 2);
  check_error(start, "out-of-bounds|launch", "cluster has", 1);
}

TEST_CASE("a pair's mma is ordered with the accesses of both blocks", "[tcgen05]") {
  const std::string pair_product =
      in_block(0, in_thread(0, Mma{.blocks = 2}.text() + commit_to(0, 2))) + wait_on(0);
  check_cure(around(write_tile() + proxy_fence() + block_sync() + "$" + pair_product, 2),
             cluster_sync(), "race|in-flight", "tensor core's read", 2);
  check_cure(around(store() + wait_st() + block_sync() + "$" + pair_product, 2), cluster_sync(),
             "race|in-flight", "tensor memory", 2);
}

TEST_CASE("an invalid instruction descriptor is named", "[tcgen05]") {
  const auto check = [](const Mma& wrong, const std::string& words) {
    check_error(around(in_thread(0, wrong.text()), wrong.blocks), "operand", words, wrong.blocks);
  };
  const std::uint32_t plain = shape(128, 16) | f32_sums;
  const std::string scales = "[32], [40], 0";
  check({.fields = shape(256, 16)}, "has an M of 256, but this instruction needs 64 or 128");
  check({.blocks = 2, .fields = shape(256, 24)}, "needs a multiple of 16 from 16 to 256");
  check({.fields = shape(128, 0)}, "has an N of 0");
  check({.kind = "i8", .fields = shape(128, 40) | s32_sums}, "has an N of 40");
  check({.kind = "f8f6f4", .fields = shape(128, 8) | transposed_b}, "has an N of 8");
  check({.kind = "tf32", .fields = plain},
        "gives A the type code 0, which .kind::tf32 does not have");
  check({.kind = "i8", .fields = plain}, "set bits 4 to 5 to 2 for s32");
  check({.kind = "i8", .fields = shape(128, 16) | s32_sums | 1U << 13U}, "negates an integer");
  check({.fields = plain | inputs(0, 1)}, "multiplies f16 by bf16 into f32");
  check({.fields = plain | 4U}, "is for a sparse A");
  check({.a = "[32]", .fields = plain | transposed_a}, "transposes A");
  check({.kind = "mxf8f6f4.block_scale", .fields = shape(128, 16), .rest = scales},
        "has ue4m3 scales");
  check({.kind = "mxf4.block_scale",
         .fields = shape(128, 16) | inputs(1, 1) | ue8m0_scales | 1U << 4U,
         .rest = scales},
        "has the scale ID 1");
  const Mma reserved = {.fields = plain | 1U << 6U};
  CHECK(kinds_in(around(in_thread(0, reserved.text() + commit_to(0) + wait_on(0))), launch_of(1)) ==
        "(operand)");
}

TEST_CASE("an invalid shared-memory descriptor or address is named", "[tcgen05]") {
  const auto check = [](const Mma& wrong, const std::string& kind, const std::string& words) {
    check_error(around(in_thread(0, wrong.text())), kind, words);
  };
  check({.tile = {.version = 0}}, "layout", "set bit 46");
  check({.tile = {.mode = 3}}, "layout", "which does not exist");
  check({.tile = {.mode = 1}}, "layout", "only for a transposed tf32 operand");
  check({.kind = "tf32", .fields = shape(128, 16) | f32_sums | inputs(2, 2) | transposed_a},
        "layout", "needs mode 1");
  check({.tile = {.stride = 8192}}, "out-of-bounds", "shared memory");
  check({.d = 16 << 16}, "misaligned", "must start at lane 0");
  check({.a = "[0x100020]", .fields = shape(64, 16)}, "misaligned", "A starts at lane 16");
}

// Loads eight rows of 32 f32 values with the given atoms, and takes them as a transposed tf32 B.
// Returns the first error, or "".
std::string error_with_loaded_tile(SwizzleAtom atom, std::uint64_t stride) {
  const Mma transposed = {.kind = "tf32",
                          .a = "[32]",
                          .fields = shape(128, 32) | f32_sums | inputs(2, 2) | transposed_b,
                          .tile = {.stride = stride, .mode = 1}};
  const std::string load_tile =
      "mbarrier.arrive.expect_tx.shared.b64 _, [done+8], 1024; mov.u32 r, 0;"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [out, "
      "{r, r}], [done+8];";
  const std::string body =
      around(in_thread(0, load_tile + wait_on(1) + transposed.text() + commit_to(0) + wait_on(0)));
  const Device device = Device::cpu();
  const Buffer values = device.upload(std::vector<float>(256));
  const Buffer map = device.upload(std::vector{device.encode({.base = values.data(),
                                                              .dtype = f32,
                                                              .rank = 2,
                                                              .dims = {32, 8},
                                                              .strides = {128},
                                                              .box = {32, 8},
                                                              .swizzle = Swizzle::bytes128,
                                                              .atom = atom})});
  const Function kernel =
      device.load(module_with(body, tensor_variables, "", "sm_100a")).function("k");
  try {
    device.create_stream().launch(kernel, {.block = {128}}, {map.data()});
  } catch (const KernelFault& fault) {
    return fault.what();
  }
  return "";
}

TEST_CASE("a descriptor must agree with the tensor copy that wrote its tile", "[tcgen05]") {
  CHECK(error_with_loaded_tile(SwizzleAtom::bytes32, 512).empty());
  CHECK(has(
      error_with_loaded_tile(SwizzleAtom::bytes16, 512),
      "B has a 128-byte swizzle in 32-byte atoms, but its tile has a 128-byte swizzle [layout]"));
  CHECK(
      has(error_with_loaded_tile(SwizzleAtom::bytes32, 1024), "4 rows of its tile take 512 bytes"));
}

TEST_CASE("the forms of tcgen05.mma that the device lacks are unsupported", "[tcgen05]") {
  const auto check = [](const std::string& instruction, const std::string& words) {
    check_error(around(in_thread(0, instruction)), "unsupported", words);
  };
  check("tcgen05.mma.sp.cta_group::1.kind::f16 [0], out, out, [32], 0, 0;",
        "cannot run 'tcgen05.mma.sp");
  check("tcgen05.mma.cta_group::1.kind::f16.ashift [0], [32], out, 0, 0;", ".ashift");
  check("tcgen05.mma.ws.cta_group::1.kind::f16 [0], out, out, 0, 0, out;",
        "a mask of zero columns");
  check(Mma{.kind = "mxf4.block_scale", .fields = 1U << 31U, .rest = "[32], [40], 0"}.text(),
        "a K of 96");
  check(Mma{.tile = {.version = 1 | 1U << 6U}}.text(), "an absolute address");
}

}  // namespace
}  // namespace warpsmith::test
