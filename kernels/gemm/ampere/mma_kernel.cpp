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

constexpr int stage_count = 3;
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

class MmaKernel {
 public:
  MmaKernel(ptx::Builder& k, const Variant& variant)
      : k(k),
        variant_(variant),
        schedule_(k, variant),
        tile_(schedule_.tile()),
        depth_(k.load_param(u32, "depth", symbol("K"))),
        left_(k, variant, tile_, schedule_.columns(), depth_, false),
        right_(k, variant, tile_, schedule_.columns(), depth_, true),
        output_(k, variant, schedule_.columns()),
        warp_row_(k.let(ptx::tid.x / 64 * warp_lines, "warp_row")),
        warp_column_(k.let(ptx::tid.x / 32 % 2 * warp_lines, "warp_column")),
        left_squares_(k, variant.a_major, warp_row_, false),
        right_squares_(k, variant.b_major, warp_column_, true),
        stages_(k.let(k.dynamic_shared(stage_count * stage_bytes, 1024), "stages")),
        accumulator_(k.regs(f32, 64, "acc")) {}

  void build() const {
    k.reqntid({SliceLoader::threads});
    if (variant_.config.dependent_launch && k.target().sm() >= 90) {
      k << ptx::griddepcontrol.wait();
      k << ptx::griddepcontrol.launch_dependents();
    }
    for (int stage = 0; stage < stage_count - 1; ++stage) {
      load_slice(k.let(stages_ + stage * stage_bytes), [] {});
    }
    for (const Reg sum : accumulator_) {
      k.set(sum, 0.0);
    }
    run_main_loop();
    k << ptx::cp.async.wait_all();  // Loads past the end of K are still writing their zeros.
    store_band(0);
    store_band(1);
    k << ptx::ret();
  }

 private:
  // The sums of 16 rows and 32 columns.
  Regs sums(int band, int half) const { return accumulator_.slice(16 * (2 * band + half), 16); }

  void load_slice(Reg stage, const ptx::Builder::Body& meanwhile) const {
    const std::vector<Regs> left = left_.start(mem(stage));
    const std::vector<Regs> right = right_.start(mem(stage, SliceLoader::slice_bytes));
    k << ptx::cp.async.commit_group();
    meanwhile();
    left_.finish(left, mem(stage));
    right_.finish(right, mem(stage, SliceLoader::slice_bytes));
  }

  // After the barrier, the next slice has arrived, and no thread still reads the previous stage.
  void run_main_loop() const {
    const Reg last_stage = k.let(stages_ + (stage_count - 1) * stage_bytes);
    const Reg reading = k.let(stages_, "reading");
    const Reg writing = k.let(last_stage, "writing");
    k.comment("Main loop");
    k.for_(0, as_size(depth_), variant_.slice_k(), [&](Reg /*done*/) {
      k << ptx::cp.async.wait_group(stage_count - 2);
      k << ptx::bar.sync(0);
      load_slice(writing, [&] {
        for (int depth = 0; depth < variant_.slice_k(); depth += square) {
          multiply_squares(reading, depth);
        }
      });
      k.set(writing, reading);
      k.set(reading, select(reading == last_stage, stages_, reading + stage_bytes));
    });
  }

  void multiply_squares(Reg stage, int depth) const {
    const ptx::Mnemonic multiply =
        ptx::mma.sync.aligned.m16n8k16.row.col[f32][variant_.dtype][variant_.dtype][f32];
    const std::array left = {left_squares_.read(mem(stage), 0, depth),
                             left_squares_.read(mem(stage), square, depth)};
    for (int i = 0; i < 4; ++i) {
      const int half = i / 2;
      const Regs right = right_squares_.read(mem(stage, SliceLoader::slice_bytes),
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
    const std::optional<Regs> up =
        variant_.is_gated() ? std::optional(sums(band, 1)) : std::nullopt;
    for (int half = 0; half < (up ? 1 : 2); ++half) {
      Tile corner = tile_;
      corner.row = k.let(tile_.row + warp_row_ + band * warp_rows);
      corner.column = k.let(tile_.column + warp_column_ + half * panel_lines);
      InputReader inputs = output_.read_inputs(corner, warp_lines, 0);
      output_.run_epilogue({sums(band, half), up}, inputs);
      output_.store(sums(band, half), corner);
    }
  }

  ptx::Builder& k;
  const Variant& variant_;
  TileSchedule schedule_;
  Tile tile_;
  Reg depth_;
  SliceLoader left_;
  SliceLoader right_;
  Output output_;
  Reg warp_row_;
  Reg warp_column_;
  SquareReader left_squares_;
  SquareReader right_squares_;
  Reg stages_;
  Regs accumulator_;
};

}  // namespace

void build_mma_kernel(ptx::Builder& k, const Variant& variant) {
  MmaKernel(k, variant).build();
}

}  // namespace warpsmith::kernels::gemms
