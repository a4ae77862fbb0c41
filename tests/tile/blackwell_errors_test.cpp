// The parts for Blackwell refuse, at the author's line, what would hang or be wrong on a GPU.
#include "tile/running.hpp"
#include "warpsmith/tile/blackwell.hpp"

namespace warpsmith::test {
namespace {

using namespace tile;

void check_refused(const TileBody& body, std::string_view reason, const char* target = "sm_100a") {
  const Diagnostic error = refusal(target, body, 256);
  CHECK(has(error.message, reason));
  CHECK(has(to_string(error), "blackwell_errors_test.cpp:"));
}

View matrix(Builder& k, const char* name = "a") {
  return k.output(name, f16, {symbol("M"), symbol("K")}, 16);
}

SharedLayout tile_layout(int rows = 128) {
  return {f16, {rows, 64}, Swizzle::bytes128};
}

using MemoryBody = std::function<void(Builder&, const TensorMemory&, const TmemTile&)>;

// The body runs after the set-up, with sums of 128 x 128.
TileBody with_sums(const MemoryBody& body, bool is_paired = false) {
  return [=](Builder& k) {
    const TensorMemory memory(k, {is_paired});
    const TmemTile sums = memory.allocate(f32, {128, 128});
    k.set_up();
    body(k, memory, sums);
  };
}

TEST_CASE("the parts for Blackwell need its instructions") {
  for (const char* target : {"sm_90a", "sm_100", "sm_120a"}) {
    check_refused([](Builder& k) { TensorMemory{k}; }, "needs a target with tcgen05", target);
  }
  check_refused([](Builder& k) { TmaLoad(k, matrix(k), tile_layout(), {.pair = PairOperand::a}); },
                "a pair's load needs a target with tcgen05", "sm_90a");
}

TEST_CASE("tensor memory is allocated in a power of two of at least 32 columns") {
  for (const auto& [columns, allocated] : {std::pair{8, "32;"}, {64, "64;"}, {264, "512;"}}) {
    const Program program = build("test", "sm_100a", 32, [&, columns = columns](Builder& k) {
      const TensorMemory memory(k);
      memory.allocate(f32, {128, columns});
      k.set_up();
      memory.free();
    });
    CHECK(has(program.text, std::string("], ") + allocated));
    CHECK(has(program.text, std::string("%tensor_memory, ") + allocated));
  }
}

TEST_CASE("a tile must fit in tensor memory") {
  const auto allocating = [](Type dtype, Shape shape, bool is_paired = false) -> TileBody {
    return [=](Builder& k) {
      TensorMemory(k, {is_paired}).allocate(dtype, shape);
    };
  };
  check_refused(allocating(bf16, {128, 64}), "f32 or s32, not bf16");
  check_refused(allocating(f32, {256, 64}), "64 or 128 rows");
  check_refused(allocating(f32, {64, 64}, true), "128 rows in each block of a pair");
  check_refused(allocating(f32, {128, 12}), "a multiple of 8 columns");
  check_refused([](Builder& k) { AccumulatorRing(TensorMemory(k), {128, 256}, {.stages = 3}); },
                "needs 768 columns of tensor memory, but only 512 of 512 are left");
  check_refused(with_sums([](Builder&, auto&, auto& sums) { sums.columns(96, 64); }),
                "has no 64 columns from column 96 on");
}

TEST_CASE("tensor memory is declared, used and freed in order") {
  check_refused([](Builder& k) { TensorMemory{k}, TensorMemory{k}; }, "has one TensorMemory");
  check_refused([](Builder& k) { tmem_load(k, TensorMemory(k).allocate(f32, {128, 8})); },
                "call it after k.set_up()");
  check_refused(with_sums([](Builder&, auto& memory, auto&) { memory.allocate(f32, {128, 8}); }),
                "allocate tensor memory before k.set_up()");
  check_refused(with_sums([](Builder&, auto&, auto&) {}), "never freed");
  const auto free_in_role = [](Builder& k, auto& memory, auto&) {
    k.specialize({{1, 0, [] {}}, {1, 0, [&] { memory.free(); }}});
  };
  check_refused(with_sums(free_in_role), "all threads must run free()");
  const auto load_after_free = [](Builder& k, auto& memory, auto& sums) {
    memory.free();
    tmem_load(k, sums);
  };
  check_refused(with_sums(load_after_free), "before free()");
  const auto early_wait = [](Builder& k) {
    TensorMemory(k).allocate(f32, {128, 8});
    k.wait_for_previous_kernel();
    k.set_up();
  };
  check_refused(early_wait, "call k.set_up() before k.wait_for_previous_kernel()");
  const auto late_pair = [](Builder& k) {
    const TileSchedule tiles(k, matrix(k), {128, 64});
    TensorMemory(k, {.is_paired = true});
  };
  check_refused(late_pair, "declare a pair before the schedule");
}

TEST_CASE("one thread issues the products, and whole warps load the sums") {
  const auto in_all_threads = [](Builder& k, auto&, auto& sums) {
    mma_async(k, sums, k.shared(tile_layout()), k.shared(tile_layout()));
  };
  check_refused(with_sums(in_all_threads), "call it within TensorMemory::issue");
  const auto in_one_thread = [](Builder& k, auto& memory, auto& sums) {
    memory.issue([&] { tmem_load(k, sums); });
  };
  check_refused(with_sums(in_one_thread), "tmem_load is for whole warps");
  const auto wrong_fragment = [](Builder& k, auto&, auto& sums) {
    tmem_store(k, sums, accumulator(k, Scope::warpgroup, {128, 128}));
  };
  check_refused(with_sums(wrong_fragment), "with a tmem_fragment of 128x128");
}

TEST_CASE("each block of a pair has half of B") {
  const auto with_whole_b = [](Builder& k, auto& memory, auto& sums) {
    const Tile both = k.shared(tile_layout());
    memory.issue([&] { mma_async(k, sums, both, both); });
  };
  check_refused(with_sums(with_whole_b, true), "in each block of the pair a B of (N/2)xK");
  const auto side_by_side = [](Builder& k) {
    const View a = matrix(k);
    const TmaLoad tiles(k, a, tile_layout(), {.pair = PairOperand::b});
    const Pipeline ring(k, {tiles}, {.feeds_tcgen05 = true});
    const TileSchedule schedule(k, a, {128, 128}, {.cluster = Shape{1, 2}});
    k.set_up();
    ring.produce([&](const Pipeline::Producer& producer) {
      schedule.for_each_tile(
          [&](const ScheduledTile& tile) { producer.load({{tile.corner().column, 0}}); });
    });
  };
  check_refused(side_by_side, "their tiles must lie one below the other");
  check_refused(
      [](Builder& k) {
        TmaLoad(k, matrix(k), tile_layout(), {.multicast = 2, .pair = PairOperand::b});
      },
      "a multicast needs a stride of 2 or more");
}

TEST_CASE("a pipeline must agree with the products that read it") {
  const auto consumed = [](PairOperand pair, bool feeds, bool is_paired) -> TileBody {
    return [=](Builder& k) {
      const TmaLoad tiles(k, matrix(k), tile_layout(), {.pair = pair});
      const Pipeline ring(k, {tiles}, {.feeds_tcgen05 = feeds});
      const TensorMemory memory(k, {is_paired});
      memory.allocate(f32, {128, 8});
      k.set_up();
      memory.issue([&] { ring.consumer(); });
      ring.consumer();
    };
  };
  check_refused(consumed(PairOperand::none, false, false), "while the products still read them");
  check_refused(consumed(PairOperand::a, false, true), "a pair's loads needs feeds_tcgen05");
  check_refused(consumed(PairOperand::a, true, false), "the tensor memory needs is_paired");
  check_refused(consumed(PairOperand::none, true, true), "each load needs the option pair");
  check_refused(consumed(PairOperand::a, true, true), "call it within TensorMemory::issue");
  const auto never_released = [](Builder& k) {
    const TmaLoad tiles(k, matrix(k), tile_layout());
    const Pipeline ring(k, {tiles}, {.stages = 1, .feeds_tcgen05 = true});
    const TensorMemory memory(k);
    memory.allocate(f32, {128, 8});
    k.set_up();
    memory.issue([&] { ring.consumer().wait(); });
    memory.free();
  };
  check_refused(never_released, "nothing calls release()");
  const auto mixed = [](Builder& k) {
    const View a = matrix(k);
    const TmaLoad paired(k, a, tile_layout(), {.pair = PairOperand::a});
    Pipeline(k, {paired, TmaLoad(k, a, tile_layout())}, {.feeds_tcgen05 = true});
  };
  check_refused(mixed, "either all loads of a pipeline are for a pair or none is");
}

TEST_CASE("an accumulator ring checks how it is used") {
  const auto used = [](int warps, bool commits) -> TileBody {
    return [=](Builder& k) {
      const TensorMemory memory(k);
      const AccumulatorRing ring(memory, {128, 64}, {.consumer_warps = warps});
      const auto produce = [&] {
        k.if_(commits, [&] { ring.producer().commit(); });
      };
      k.specialize({{1, 0, [&] { memory.issue(produce); }}, {1, 0, [&] { ring.consumer(); }}});
      memory.free();
    };
  };
  check_refused(used(8, true), "consumer_warps is 8, but 4 warps call consumer()");
  check_refused(used(4, false), "nothing calls commit()");
}

TEST_CASE("a TmaStore takes only what stmatrix can store, and does not defer it") {
  const auto stored = [](TmemAccess access, bool is_deferred) -> TileBody {
    return [=](Builder& k) {
      const TmaStore store(k, matrix(k), {128, 64}, {.is_deferred = is_deferred});
      const TmemTile sums = TensorMemory(k).allocate(f32, {128, 64});
      k.set_up();
      store.writer().store(tmem_load(k, sums, access), {0, 0});
    };
  };
  check_refused(stored(TmemAccess::shape_32x32b, false), "in the shape 16x256b");
  check_refused(stored(TmemAccess::shape_16x256b, true), "a store that is not deferred");
}

}  // namespace
}  // namespace warpsmith::test
