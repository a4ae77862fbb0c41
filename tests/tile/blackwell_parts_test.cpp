// Users' kernels, made of the parts for Blackwell in each way that they combine.
#include "harness/blackwell.hpp"
#include "kernels/inspect.hpp"
#include "tile/user_gemm.hpp"
#include "warpsmith/tile/blackwell.hpp"

namespace warpsmith::test {
namespace {

using namespace tile;

// One product, with no pipeline

struct Product {
  Type dtype = bf16;
  Shape shape = {128, 64};
  Swizzle swizzle = Swizzle::bytes128;
  bool is_transposed = false;
  TmemAccess access = TmemAccess::shape_16x256b;
};

constexpr int product_depth = 128;

Tile staged(Builder& k, const Product& product, const char* name, int rows) {
  const Tile from =
      k.input(name, product.dtype, {rows, product_depth}).tile({rows, product_depth}, 0, 0);
  const Tile lying = product.is_transposed ? from.transposed() : from;
  const Tile stage = k.shared({product.dtype, lying.shape, product.swizzle});
  copy(k, Scope::block, stage, lying);
  return product.is_transposed ? stage.transposed() : stage;
}

// c += a * b^T. The sums start as a store of c in one shape, and are loaded in another.
void add_product(Builder& k, const Product& product, Type of_sums) {
  const Shape shape = product.shape;
  const Tile a = staged(k, product, "a", shape.rows);
  const Tile b = staged(k, product, "b", shape.columns);
  const Tile c =
      k.tensor({"c", Direction::inout, of_sums, {shape.rows, shape.columns}}).tile(shape, 0, 0);
  const TensorMemory memory(k);
  memory.allocate(f32, {128, 32});
  const TmemTile sums = memory.allocate(of_sums, shape);
  const ptx::MbarrierRing done(k.ptx(), 1);
  k.set_up([&] { done.init(1, 1); });

  const Tile before = k.registers(of_sums, tmem_fragment(TmemAccess::shape_16x128b, shape));
  copy(k, Scope::block, before, c);
  tmem_store(k, sums, before);
  k << ptx::fence.proxy.async() << ptx::tcgen05.fence_before_thread_sync();
  k.barrier();
  memory.issue([&] {
    k << ptx::tcgen05.fence_after_thread_sync();
    mma_async(k, sums, a, b);
    memory.commit(done.full(0));
  });
  k.barrier(Scope::warp);
  ptx::mbarrier_wait(k.ptx(), done.full(0), 0);
  k << ptx::tcgen05.fence_after_thread_sync();
  copy(k, Scope::block, c, tmem_load(k, sums, product.access));
  memory.free();
}

void check_product(const Device& device, const Product& product) {
  const Type of_sums = is_integer(product.dtype) ? s32 : f32;
  const auto [m, n] = product.shape;
  const Array a = Array::random(product.dtype, {m, product_depth}, 1);
  const Array b = Array::random(product.dtype, {n, product_depth}, 2);
  const Array c = Array::random(of_sums, {m, n}, 3);
  std::vector<double> wanted = product_of(a, b);
  std::ranges::transform(wanted, c.values, wanted.begin(), std::plus());
  const auto body = [&](Builder& k) {
    add_product(k, product, of_sums);
  };
  const bool is_right = Machine{device.info().target, device}.run(128, {a, b, c}, body) == wanted;
  CHECK(is_right);
}

TEST_ON_EVERY_BLACKWELL(reads_layouts, "tcgen05.mma reads each shared layout either way round") {
  for (const Swizzle swizzle :
       {Swizzle::none, Swizzle::bytes32, Swizzle::bytes64, Swizzle::bytes128}) {
    INFO(static_cast<int>(swizzle));
    check_product(device, {.swizzle = swizzle});
    check_product(device, {.dtype = f16, .swizzle = swizzle, .is_transposed = true});
  }
}

TEST_ON_EVERY_BLACKWELL(multiplies_bytes, "tcgen05.mma takes 8-bit operands either way round") {
  check_product(device, {.dtype = e4m3, .shape = {64, 24}});
  check_product(device, {.dtype = e5m2, .swizzle = Swizzle::bytes32, .is_transposed = true});
  if (!device.info().target.starts_with("sm_103")) {  // That GPU has no integer products.
    check_product(device, {.dtype = s8, .shape = {128, 16}});
  }
}

TEST_ON_EVERY_BLACKWELL(loads_shapes, "tmem_load takes each shape of access, at any width") {
  check_product(device, {.shape = {128, 136}, .access = TmemAccess::shape_32x32b});
  check_product(device, {.shape = {128, 24}, .access = TmemAccess::shape_16x64b});
  check_product(device, {.shape = {64, 56}, .access = TmemAccess::shape_16x128b});
}

// A pipelined GEMM

constexpr int slice_depth = 64;

struct Recipe {
  bool is_paired = false;
  Shape tile = {128, 64};
  Shape groups = {1, 1};  // The blocks, or the pairs, of a cluster.
  int accumulators = 2;
  Type out = f16;
  std::optional<int> stream_k_blocks = {};
  bool forgets_release = false;
};

class UserGemm {
 public:
  UserGemm(Builder& k, const Recipe& recipe) : k(k), recipe_(recipe) {}

  void build() const {
    const View a = k.input("a", f16, {symbol("M"), symbol("K")}, 16);
    const View b = k.input("b", f16, {symbol("N"), symbol("K")}, 16);
    const View c = k.output("c", recipe_.out, {symbol("M"), symbol("N")}, 16);
    const int pair = recipe_.is_paired ? 2 : 1;
    const Shape cluster = {recipe_.groups.rows * pair, recipe_.groups.columns};
    const TmaLoad a_tiles(k, a, layout(recipe_.tile.rows),
                          {cluster.columns, cluster.rows, false, as(PairOperand::a)});
    const TmaLoad b_tiles(k, b, layout(recipe_.tile.columns),
                          {recipe_.groups.rows, pair, false, as(PairOperand::b)});
    const TmaStore c_tiles(k, c, recipe_.tile);
    const Pipeline ring(k, {a_tiles, b_tiles}, {.stages = 3, .feeds_tcgen05 = true});
    const TensorMemory memory(k, {.is_paired = recipe_.is_paired});
    const AccumulatorRing sums(memory, recipe_.tile, {.stages = recipe_.accumulators});
    const EitherSchedule tiles(k, c, recipe_.tile, slice_depth, cluster, recipe_.stream_k_blocks);

    const auto multiply = [&] {
      const Pipeline::Consumer stage = ring.consumer();
      const AccumulatorRing::Producer next = sums.producer();
      tiles.for_each_segment([&](const Segment& segment) {
        const TmemTile into = next.acquire();
        k.for_(0, segment.slices, 1, [&](Reg slice) {
          stage.wait();
          mma_async(k, into, stage.tile(a_tiles), stage.tile(b_tiles), slice != 0);
          stage.release();
          stage.advance();
        });
        next.commit();
      });
    };
    const auto load_and_multiply = [&] {
      tiles.load_all(ring);
      memory.issue(multiply);
    };
    k.specialize({{1, 40, load_and_multiply}, {1, 232, [&] { store(sums, tiles, c_tiles); }}});
    memory.free();
  }

 private:
  static SharedLayout layout(int rows) { return {f16, {rows, slice_depth}, Swizzle::bytes128}; }

  PairOperand as(PairOperand operand) const {
    return recipe_.is_paired ? operand : PairOperand::none;
  }

  void store(const AccumulatorRing& sums, const EitherSchedule& tiles, const TmaStore& c) const {
    const AccumulatorRing::Consumer finished = sums.consumer();
    const TmaStore::Writer out = c.writer();
    tiles.for_each_segment([&](const Segment& segment) {
      const Corner corner = segment.corner();
      const Tile values = tmem_load(k, finished.acquire());
      k.if_(!recipe_.forgets_release || k.warp() != 2, [&] { finished.release(); });
      tiles.finish(segment, values, [&] { out.store(values, {corner.row, corner.column}); });
    });
    out.finish();
  }

  Builder& k;
  Recipe recipe_;
};

Program program_of(const Recipe& recipe, const std::string& target) {
  return build("user_gemm", target, 256, [&](Builder& k) { UserGemm(k, recipe).build(); });
}

void check_gemm(const Device& device, const Recipe& recipe, int m, int n, int depth) {
  check_user_gemm(device, program_of(recipe, device.info().target), recipe.out, {m, n}, depth);
}

TEST_ON_EVERY_BLACKWELL(multiplies, "a block or a pair multiplies ragged tiles in tensor memory") {
  check_gemm(device, {}, 150, 72, 264);
  check_gemm(device, {.tile = {64, 48}, .out = f32}, 70, 52, 72);
  check_gemm(device, {.is_paired = true}, 300, 72, 264);
  check_gemm(device, {.is_paired = true, .tile = {128, 96}, .out = f32}, 8, 100, 8);
}

TEST_ON_EVERY_BLACKWELL(multicasts, "commits release a stage in each block that shares it") {
  for (const Shape groups : {Shape{2, 1}, Shape{1, 2}, Shape{2, 2}}) {
    INFO(to_string(groups));
    check_gemm(device, {.groups = groups}, 140, 72, 264);
    check_gemm(device, {.is_paired = true, .groups = groups}, 400, 72, 264);
  }
}

TEST_ON_EVERY_BLACKWELL(streams_k, "stream-K adds up sums from tensor memory") {
  check_gemm(device, {.stream_k_blocks = 3}, 130, 72, 264);
  check_gemm(device, {.is_paired = true, .stream_k_blocks = 6}, 260, 72, 264);
}

TEST_CASE("an accumulator ring of any length is reused for many tiles") {
  for (const int accumulators : {1, 2, 3}) {
    const Device one_pair = blackwell_cpu({.multiprocessors = 2, .seed = 7U * accumulators});
    check_gemm(one_pair, {.is_paired = true, .accumulators = accumulators}, 130, 456, 72);
    check_gemm(one_pair, {.accumulators = accumulators}, 130, 456, 72);
  }
}

TEST_CASE("an accumulator that is never released is reported by its barrier's name") {
  const Diagnostic finding = error_of([] {
    check_gemm(blackwell_cpu({.multiprocessors = 2}), {.is_paired = true, .forgets_release = true},
               8, 200, 8);
  });
  CHECK(finding.kind == FindingKind::deadlock);
  CHECK(has(to_string(finding), "sums.empty[0]"));
}

TEST_CASE("a user's GEMM for Blackwell assembles with no spill") {
  NEEDS_TOOL("ptxas");
  check_assembles_cleanly(program_of({.groups = {2, 1}}, "sm_100a").text, "sm_100a");
  check_assembles_cleanly(program_of({.is_paired = true, .groups = {2, 2}}, "sm_100a").text,
                          "sm_100a");
}

}  // namespace
}  // namespace warpsmith::test
