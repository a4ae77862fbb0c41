// The GEMM for sm_80 and later, and for whatever TMA cannot address.
//
// A block computes one 128x128 tile with three stages of shared memory. Each of its eight warps
// takes 32 rows, and 32 columns in each half of the tile, so that both inputs of a gate are in the
// same thread.
#include "common/common.hpp"
#include "gemm/ampere/slice_loader.hpp"
#include "gemm/epilogue/output.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using ptx::Mod;

constexpr int mma_stages = 3;
constexpr int stage_bytes = 2 * SliceLoader::slice_bytes;
constexpr int warp_lines = 32;
constexpr int square = 16;  // One `ldmatrix.x4` reads 16 lines by 16 elements of K.

// Reads a warp's squares of one operand. An mma takes its operand in adjacent registers, and ptxas
// would have to move any others, so the 8x8 matrices come in the order that each operand needs.
class SquareReader {
 public:
  SquareReader(ptx::Builder& k, Major major, Reg first_line, bool is_right)
      : k(k), is_k_major_(major == Major::k) {
    const Reg lane = k.let(ptx::tid.x % 32);
    const Expr line_half = is_right ? lane / 16 : lane / 8 % 2;
    const Expr depth_half = is_right ? lane / 8 % 2 : lane / 16;
    const Expr along_k =
        (first_line + line_half * 8 + lane % 8) * row_bytes + depth_half * unit_bytes;
    const Expr row = first_line / panel_lines * panel_lines + depth_half * 8 + lane % 8;
    const Expr along_lines =
        row * row_bytes + (first_line % panel_lines / 8 + line_half) * unit_bytes;
    offset_ = k.let(swizzled(Expr(k.let(is_k_major_ ? along_k : along_lines)), swizzle));
  }

  // For the left operand, register j starts at line 8 * (j % 2) and at K offset 8 * (j / 2). For
  // the right operand, the two are exchanged.
  Regs read(Address<Reg> slice, int line, int depth) const {
    const int within_row = is_k_major_ ? depth : line % panel_lines;
    const int rows = is_k_major_ ? line : line / panel_lines * panel_lines + depth;
    // Within a row, the swizzle turns an add into an exclusive or.
    const Reg address = k.let((offset_ ^ (2 * within_row)) + slice.base);
    const Regs fragment = k.regs(b32, 4);
    k << ptx::ldmatrix.sync.aligned.m8n8.x4[is_k_major_ ? Mod::none : Mod::trans][Mod::shared][b16](
        fragment, mem(address, slice.offset + rows * row_bytes));
    return fragment;
  }

 private:
  ptx::Builder& k;
  bool is_k_major_;
  Reg offset_;
};

struct MmaKernel {
  ptx::Builder& k;
  const Variant& variant;
  Reg whole_depth;
  SliceLoader left_loader;
  SliceLoader right_loader;
  Output output;
  Corner tile;
  Reg warp_row;
  Reg warp_column;
  SquareReader left_squares;
  SquareReader right_squares;
  Reg stages;
  Regs accumulator;

  void build() const {
    for (int stage = 0; stage < mma_stages - 1; ++stage) {
      load_slice(k.let(stages + stage * stage_bytes), [] {});
    }
    for (const Reg sum : accumulator) {
      k.set(sum, 0.0);
    }
    run_main_loop();
    k << ptx::cp.async.wait_all();  // Loads past the end of K are still writing their zeros.
    store_band(0);
    store_band(1);
    k << ptx::ret();
  }

  // The sums of 16 rows and 32 columns.
  Regs sums(int band, int half) const { return accumulator.slice(16 * (2 * band + half), 16); }

  void load_slice(Reg stage, const ptx::Builder::Body& meanwhile) const {
    const std::vector<Regs> of_left = left_loader.start(mem(stage));
    const std::vector<Regs> of_right = right_loader.start(mem(stage, SliceLoader::slice_bytes));
    k << ptx::cp.async.commit_group();
    meanwhile();
    left_loader.finish(of_left, mem(stage));
    right_loader.finish(of_right, mem(stage, SliceLoader::slice_bytes));
  }

  // After the barrier, the next slice has arrived, and no thread still reads the previous stage.
  void run_main_loop() const {
    const Reg last_stage = k.let(stages + (mma_stages - 1) * stage_bytes);
    const Reg reading = k.let(stages, "reading");
    const Reg writing = k.let(last_stage, "writing");
    k.comment("Main loop");
    k.for_(0, as_size(whole_depth), variant.slice_k(), [&](Reg /*done*/) {
      k << ptx::cp.async.wait_group(mma_stages - 2);
      k << ptx::bar.sync(0);
      load_slice(writing, [&] {
        for (int depth = 0; depth < variant.slice_k(); depth += square) {
          multiply_squares(reading, depth);
        }
      });
      k.set(writing, reading);
      k.set(reading, select(reading == last_stage, stages, reading + stage_bytes));
    });
  }

  void multiply_squares(Reg stage, int depth) const {
    const ptx::Mnemonic multiply =
        ptx::mma.sync.aligned.m16n8k16.row.col[f32][variant.dtype][variant.dtype][f32];
    const std::array left = {left_squares.read(mem(stage), 0, depth),
                             left_squares.read(mem(stage), square, depth)};
    for (int i = 0; i < 4; ++i) {
      const int half = i / 2;
      const Regs right = right_squares.read(mem(stage, SliceLoader::slice_bytes),
                                            half * panel_lines + i % 2 * square, depth);
      for (int j = 0; j < 4; ++j) {
        const int band = j / 2;
        const int eight = j % 2;
        const Regs quad = sums(band, half).slice(8 * (i % 2) + 4 * eight, 4);
        k << multiply(quad, left.at(band), right.slice(2 * eight, 2), quad);
      }
    }
  }

  void store_band(int band) const {
    const std::optional<Regs> up = variant.is_gated() ? std::optional(sums(band, 1)) : std::nullopt;
    for (int half = 0; half < (up ? 1 : 2); ++half) {
      Corner corner = tile;
      corner.row = k.let(tile.row + warp_row + band * warp_rows);
      corner.column = k.let(tile.column + warp_column + half * panel_lines);
      InputReader inputs = output.read_inputs(corner, warp_lines, 0);
      output.run_epilogue({sums(band, half), up}, inputs);
      output.store(sums(band, half), corner);
    }
  }
};

}  // namespace

void build_mma_kernel(ptx::Builder& raw, const Variant& variant) {
  tile::Builder k(raw, SliceLoader::threads);
  raw.reqntid(k.signature().block);
  const Corner corner = schedule_of(k, variant).tile(k.block_id()).corner();
  const Output output(k, variant);
  const Reg depth = raw.load_param(u32, "depth", symbol("K"));
  const SliceLoader left(raw, variant, corner, output.columns(), depth, false);
  const SliceLoader right(raw, variant, corner, output.columns(), depth, true);
  const Reg row = k.let(ptx::tid.x / 64 * warp_lines, "warp_row");
  const Reg column = k.let(ptx::tid.x / 32 % 2 * warp_lines, "warp_column");
  const SquareReader left_squares(raw, variant.a_major, row, false);
  const SquareReader right_squares(raw, variant.b_major, column, true);
  const Reg stages =
      k.let(raw.dynamic_shared(mma_stages * stage_bytes, 1024, "stages", mma_stages), "stages");
  if (variant.config.dependent_launch) {
    k.wait_for_previous_kernel();
  }
  MmaKernel{raw,
            variant,
            depth,
            left,
            right,
            output,
            corner,
            row,
            column,
            left_squares,
            right_squares,
            stages,
            k.regs(f32, 64, "acc")}
      .build();
}

}  // namespace warpsmith::kernels::gemms
