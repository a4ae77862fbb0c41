// The GEMM in AMDGCN. Four waves share a tile of 128 x 128. While they multiply one slice of K out
// of LDS, the next is on its way from memory to their registers, and from there to the other stage.
//
// Each matrix is a buffer that starts at the tile, and what lies outside the matrix is given an
// offset outside the buffer. So ragged edges take no branch.
#include <array>
#include <vector>

#include "common/common.hpp"
#include "common/gfx_parts.hpp"
#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using namespace amdgcn;

constexpr int threads = 4 * gfx::wave_size;
constexpr int tile_lines = 128;
constexpr int slice_k = 32;
constexpr int element_bytes = 2;
constexpr int mfma_lines = 32;

// With no padding, both stages take 32 KiB, and two workgroups fit in a CU's 64 KiB of LDS.
constexpr int line_bytes = slice_k * element_bytes;
constexpr int line_units = line_bytes / unit_bytes;
constexpr int operand_bytes = tile_lines * line_bytes;
constexpr int stage_bytes = 2 * operand_bytes;

// Unit u of a line lies in place u ^ swizzle_of(line). That spreads one unit of 8 neighbouring
// lines over 32 banks, and of 16 over the 64 banks of gfx950.
constexpr int swizzle_of(int line) {
  return (line / 4 % line_units) ^ (line & 2);
}

// The part of a matrix that belongs to this workgroup. Its strides are in bytes.
struct Window {
  Gprs buffer;
  std::array<Gprs, 2> strides;
};

// A thread's share of each slice of one operand.
struct Share {
  Window window;
  int line_step;
  int k_step;
  Gprs slice_bytes;
  Gprs first_k;
  Gprs lds_addresses;  // The address of the first access, and of that line's other units if needed.
  Gprs offsets;
  std::vector<Gprs> loaded;
};

class MfmaGemm {
 public:
  MfmaGemm(Builder& k, const Variant& variant) : k(k), variant_(variant) {
    k.lds(2 * stage_bytes);
    place_tile();
    out_of_range_ = k.vgprs(1, "out_of_range");
    k << v_mov_b32(out_of_range_, gfx::out_of_range);
    rows_left_ = lines_left("M", 1);
    columns_left_ = lines_left("N", 0);
    k_left_ = k.typed(s32, k.load_argument(s32, "K", symbol("K")))[0];
    shares_ = {share_of(variant.left(), 1), share_of(variant.right(), 0)};
    c_ = window_of("c", {"M", "N"}, variant.store == Store::pairs, variant.out_dtype);
    move_to_tile(c_, 0, 1);
    move_to_tile(c_, 1, 0);
    place_lane();
  }

  void build() {
    sums_ = k.agprs(4 * 16, "sums");
    for (int i = 0; i < sums_.count; ++i) {
      k << v_accvgpr_write_b32(sums_[i], 0);
    }
    fetch();
    const Expr has_slice = k_left_ > -slice_k;
    // One barrier per slice is enough, because the next slice's barrier separates the reads of a
    // stage from the next writes to it.
    k.while_(has_slice, [&] {
      turn(0);
      k.if_(has_slice, [&] { turn(stage_bytes); });
    });
    store_tile();
  }

 private:
  bool is_in_units() const { return variant_.load == Load::units; }
  int access_bytes() const { return is_in_units() ? unit_bytes : element_bytes; }

  // Workgroups are numbered along N, then M, then the batch. Only the vector unit can divide.
  void place_tile() {
    const Gprs rest = gfx::own_workgroup(k);
    for (const int axis : {0, 1}) {
      const std::string name = axis == 0 ? "N" : "M";
      const Gprs first = k.sgprs(1, "first_line");
      first_lines_.at(axis) = first;
      k.scope([&] {
        const Gprs tiles =
            k.load_argument(u32, "tiles_" + name, ceil_div(symbol(name), tile_lines));
        const Reg quotient = k.let(k.typed(u32, rest)[0] / k.typed(u32, tiles)[0]);
        k << s_mov_b32(first, rest);
        k << v_readfirstlane_b32(rest, k.gprs(quotient));
        k << s_mul_i32(tiles, tiles, rest);
        k << s_sub_u32(first, first, tiles);
        k << s_mul_i32(first, first, tile_lines);
      });
    }
    batch_ = rest;
  }

  Gprs lines_left(const std::string& name, int axis) {
    const Gprs left = k.load_argument(u32, name, symbol(name));
    k << s_sub_u32(left, left, first_lines_.at(axis));
    return left;
  }

  Window window_of(const std::string& tensor, const std::array<std::string, 2>& dimensions,
                   bool is_contiguous, Type dtype) {
    Window window = {gfx::buffer_at(k, k.load_pointer(tensor), max_size), {}};
    const auto stride = [&](const std::string& dimension) {
      return select(symbol(dimension) > 1, stride_of(tensor, dimension), 0) * size_of(dtype);
    };
    const std::array bytes = {stride(dimensions[0]),
                              is_contiguous ? Expr(size_of(dtype)) : stride(dimensions[1])};
    Expr span = 0;
    for (const int i : {0, 1}) {
      window.strides.at(i) =
          k.load_argument(s64, tensor + "_stride_" + dimensions.at(i), bytes.at(i));
      span = span + min(symbol(dimensions.at(i)), tile_lines) * bytes.at(i);
    }
    k.signature().requirements.push_back(
        {min(bytes[0], bytes[1]) >= 0 && span <= max_size,
         "on AMD GPUs, a tile of " + tensor + " must span under 2 GiB, with no negative stride"});
    if (variant_.batching == Batching::batches) {
      gfx::advance(k, window.buffer.slice(0, 2), batch_,
                   k.load_argument(s64, tensor + "_stride_B", stride("B")));
    }
    return window;
  }

  void move_to_tile(const Window& window, int dimension, int axis) {
    gfx::advance(k, window.buffer.slice(0, 2), first_lines_.at(axis), window.strides.at(dimension));
  }

  // Computes the LDS address of byte `in_line` of a line, for the first operand in the first stage.
  void locate_in_lds(Gprs address, Gprs line, Gprs in_line) {
    const Gprs part = k.vgprs(1);
    k << v_bfe_u32(address, line, 2, 2);
    k << v_and_b32(part, 2, line);
    k << v_xor_b32(address, address, part);
    k << v_mul_u32_u24(address, unit_bytes, address);
    k << v_xor_b32(address, address, in_line);
    k << v_mad_u32_u24(address, line, line_bytes, address);
    k.release(part);
  }

  // offset = first * strides[0] + second * strides[1].
  void locate(Gprs offset, const Window& window, Gprs first, Gprs second) {
    const Gprs part = k.vgprs(1);
    k << v_mul_lo_u32(part, first, window.strides[0][0]);
    k << v_mul_lo_u32(offset, second, window.strides[1][0]);
    k << v_add_u32(offset, offset, part);
    k.release(part);
  }

  void keep_if_less(Gprs to, Gprs offset, Gprs index, Gprs end) {
    k << v_cmp_gt_i32(vcc, end, index);
    k << v_cndmask_b32(to, out_of_range_, offset, vcc);
  }

  // Neighbouring threads take neighbouring addresses.
  Share share_of(const Operand& operand, int axis) {
    const int elements = access_bytes() / element_bytes;
    const int accesses = tile_lines * slice_k / elements / threads;
    const bool runs_along_k = operand.major == Major::k;
    const int run_threads = runs_along_k ? slice_k / elements : tile_lines;
    Share share = {window_of(operand.name, {operand.lines, "K"}, is_in_units(), variant_.dtype),
                   runs_along_k ? threads / run_threads : 0,
                   runs_along_k ? 0 : threads / run_threads,
                   k.sgprs(1, "slice_bytes"),
                   k.vgprs(1, "first_k"),
                   k.vgprs(is_in_units() ? 1 : line_units, "lds_addresses"),
                   k.vgprs(accesses, "offsets"),
                   std::vector<Gprs>(accesses)};
    for (Gprs& loaded : share.loaded) {
      loaded = k.vgprs(ceil_div(access_bytes(), 4), operand.name);
    }
    move_to_tile(share.window, 0, axis);
    k << s_mul_i32(share.slice_bytes, share.window.strides[1][0], slice_k);
    k.scope([&] {
      const Gprs line = k.vgprs(1, "line");
      k << v_and_b32(runs_along_k ? share.first_k : line, run_threads - 1, k.thread_ids());
      k << v_lshrrev_b32(runs_along_k ? line : share.first_k,
                         std::countr_zero(static_cast<unsigned>(run_threads)), k.thread_ids());
      k << v_mul_u32_u24(share.first_k, elements, share.first_k);
      const Gprs depth = k.vgprs(1, "depth");
      k << v_mul_u32_u24(depth, element_bytes, share.first_k);
      locate_in_lds(share.lds_addresses[0], line, depth);
      for (int unit = 1; unit < share.lds_addresses.count; ++unit) {
        k << v_xor_b32(share.lds_addresses[unit], unit * unit_bytes, share.lds_addresses[0]);
      }
      for (int i = 0; i < accesses; ++i) {
        k << v_add_u32(depth, i * share.k_step, share.first_k);
        locate(share.offsets[i], share.window, line, depth);
        keep_if_less(share.offsets[i], share.offsets[i], line,
                     axis == 1 ? rows_left_ : columns_left_);
        k << v_add_u32(line, share.line_step, line);
      }
    });
    return share;
  }

  // The waves form a 2x2 grid. A lane holds line `lane % 32` of an MFMA, and half of its K range.
  void place_lane() {
    row_ = k.vgprs(1, "row");
    column_ = k.vgprs(1, "column");
    read_addresses_ = k.vgprs(4, "read_addresses");
    k.scope([&] {
      const Gprs line = k.vgprs(1, "line");
      const Gprs half = k.vgprs(1, "half");
      k << v_and_b32(line, mfma_lines - 1, k.thread_ids());
      k << v_bfe_u32(half, k.thread_ids(), 5, 1);
      k << v_lshrrev_b32(row_, 7, k.thread_ids());
      k << v_lshl_or_b32(row_, row_, 6, line);
      k << v_and_b32(column_, gfx::wave_size, k.thread_ids());
      k << v_or_b32(line, column_, line);
      const Gprs in_line = k.vgprs(1, "in_line");
      k << v_mul_u32_u24(in_line, unit_bytes, half);
      for (const int i : {0, 1}) {
        locate_in_lds(read_addresses_[i], i == 0 ? row_ : line, in_line);
        k << v_xor_b32(read_addresses_[2 + i], 2 * unit_bytes, read_addresses_[i]);
      }
      k << v_lshl_or_b32(column_, half, 2, column_);
    });
  }

  // Starts the loads of the next slice. Beyond K they are all out of range.
  void fetch() {
    k.scope([&] {
      const Gprs offset = k.vgprs(1, "offset");
      for (const Share& share : shares_) {
        for (int i = 0; i < share.offsets.count; ++i) {
          if (i == 0) {
            k << v_cmp_gt_i32(vcc, k_left_, share.first_k);
          } else if (share.k_step > 0) {
            k << v_add_u32(offset, i * share.k_step, share.first_k);
            k << v_cmp_gt_i32(vcc, k_left_, offset);
          }
          k << v_cndmask_b32(offset, out_of_range_, share.offsets[i], vcc);
          gfx::load(k, access_bytes(), share.loaded[i], share.window.buffer, offset);
        }
        const Gprs address = share.window.buffer;
        k << s_add_u32(address[0], address[0], share.slice_bytes);
        k << s_addc_u32(address[1], address[1], 0);
      }
      k.set(k_left_, k_left_ - slice_k);
    });
  }

  void turn(int stage) {
    int base = stage;
    for (const Share& share : shares_) {
      for (int i = 0; i < share.offsets.count; ++i) {
        // These offsets share no bit with the thread's first line and byte, so their swizzles can
        // be combined with an exclusive or.
        const int line = i * share.line_step;
        const int in_line = i * share.k_step * element_bytes;
        const Gprs address = share.lds_addresses[(in_line / unit_bytes) ^ swizzle_of(line)];
        const int offset = base + line * line_bytes + in_line % unit_bytes;
        k << (is_in_units() ? ds_write_b128 : ds_write_b16)(address, share.loaded[i],
                                                            {.offset = offset});
      }
      base += operand_bytes;
    }
    fetch();
    k << s_waitcnt(lgkmcnt(0));
    k << s_barrier();
    k.scope([&] {
      const std::array steps = {read_fragments(stage, 0), read_fragments(stage, 1)};
      for (const Gprs& fragments : steps) {
        multiply(fragments);
      }
    });
  }

  // Returns two fragments of A and then two of B, each covering 16 elements of K.
  Gprs read_fragments(int stage, int step) {
    const Gprs fragments = k.vgprs(16, "fragments");
    for (const int i : {0, 2, 1, 3}) {
      const int offset = stage + i / 2 * operand_bytes + i % 2 * mfma_lines * line_bytes;
      k << ds_read_b128(fragments.slice(4 * i, 4), read_addresses_[2 * step + i / 2],
                        {.offset = offset});
    }
    return fragments;
  }

  Mnemonic mfma() const {
    const bool is_f16 = variant_.dtype == f16;
    if (k.target() == "gfx950") {
      return is_f16 ? v_mfma_f32_32x32x16_f16 : v_mfma_f32_32x32x16_bf16;
    }
    if (k.target() == "gfx90a") {
      return is_f16 ? v_mfma_f32_32x32x8f16 : v_mfma_f32_32x32x8bf16_1k;
    }
    return is_f16 ? v_mfma_f32_32x32x8_f16 : v_mfma_f32_32x32x8_bf16;
  }

  // B is the MFMA's first operand, so that a lane gets contiguous elements of a row of C. If an
  // MFMA takes only half a fragment, K is summed in a different order, but A and B still agree.
  void multiply(Gprs fragments) {
    const int size = k.target() == "gfx950" ? 4 : 2;
    for (int part = 0; part < 4; part += size) {
      for (int i = 0; i < 4; ++i) {
        const Gprs sums = sums_.slice(16 * i, 16);
        k << mfma()(sums, fragments.slice(8 + i % 2 * 4 + part, size),
                    fragments.slice(i / 2 * 4 + part, size), sums);
      }
    }
  }

  void store_tile() {
    const int run = variant_.store == Store::pairs ? 2 : 1;
    for (int first = 0; first < sums_.count; first += run) {
      k.scope([&] {
        const Gprs values = k.vgprs(run, "values");
        for (int i = 0; i < run; ++i) {
          k << v_accvgpr_read_b32(values[i], sums_[first + i]);
        }
        const Gprs place = k.vgprs(3, "row, column and offset");
        k << v_add_u32(place[0], first / 32 * mfma_lines, row_);
        k << v_add_u32(place[1], first % 32 / 4 * 8 + first % 4, column_);
        locate(place[2], c_, place[0], place[1]);
        keep_if_less(place[2], place[2], place[0], rows_left_);
        keep_if_less(place[2], place[2], place[1], columns_left_);
        gfx::store(k, run * size_of(variant_.out_dtype), gfx::narrow(k, variant_.out_dtype, values),
                   c_.buffer, place[2]);
      });
    }
  }

  Builder& k;
  const Variant& variant_;
  std::array<Gprs, 2> first_lines_;  // The tile's first column and first row.
  Gprs batch_;
  Gprs out_of_range_;
  Gprs rows_left_;
  Gprs columns_left_;
  Reg k_left_;  // The part of K that remains after the last fetched slice.
  std::vector<Share> shares_;
  Window c_;
  Gprs row_;
  Gprs column_;
  Gprs read_addresses_;  // In A and in B, for each of a slice's two steps.
  Gprs sums_;
};

}  // namespace

Program build_mfma_program(const Variant& variant, const std::string& target) {
  Signature signature = signature_of(variant);
  const Expr batches = variant.batching == Batching::batches ? symbol("B") : Expr(1);
  signature.grid = {ceil_div(symbol("N"), tile_lines) * ceil_div(symbol("M"), tile_lines) * batches,
                    1, 1};
  signature.requirements.push_back(
      {signature.grid[0] <= max_size, "the kernel counts its tiles in 31 bits"});
  signature.block = {threads};
  if (variant.load == Load::units) {
    signature.requirements.push_back(
        {symbol("K") % 8 == 0, "this variant loads 8 terms at a time"});
  }
  return gfx::program_of("gemm", target, signature,
                         [&](Builder& k) { MfmaGemm(k, variant).build(); });
}

}  // namespace warpsmith::kernels::gemms
