// wgmma. Each warp computes its own 16 rows.
#include <cstring>

#include "interp/matrix/products.hpp"
#include "interp/ptx/matrix/matrix_operands.hpp"

namespace warpsmith::interp {
namespace {

constexpr unsigned warp_rows = 16;
constexpr unsigned core_row_bytes = 16;
constexpr unsigned line_bytes = 32;

class Descriptor {
 public:
  explicit Descriptor(std::uint64_t bits)
      : start_(field(bits, 0)),
        leading_(field(bits, 16)),
        stride_(field(bits, 32)),
        base_offset_(static_cast<std::uint32_t>(bits >> 49U) % 8 * 128),
        swizzle_(
            std::array{Swizzle::none, Swizzle::bytes128, Swizzle::bytes64, Swizzle::bytes32}.at(
                bits >> 62U)) {}

  // The shared address of the 16 bytes at offset `byte` in row `r` of a K-major operand.
  std::uint32_t k_major(unsigned r, unsigned byte) const {
    const auto span = static_cast<std::uint32_t>(swizzle_);
    return place(swizzle_ == Swizzle::none ? r % 8 * 16 + r / 8 * stride_ + byte / 16 * leading_
                                           : r % 8 * span + r / 8 * stride_ + byte);
  }

  // The shared address of element `k` of rows `r` to `r + 7` of an MN-major operand.
  std::uint32_t mn_major(unsigned r, unsigned k) const {
    const auto span = static_cast<std::uint32_t>(swizzle_);
    return place(swizzle_ == Swizzle::none
                     ? r / 8 * stride_ + k % 8 * 16 + k / 8 * leading_
                     : 2 * r % span + 2 * r / span * leading_ + k % 8 * span + k / 8 * stride_);
  }

 private:
  static std::uint32_t field(std::uint64_t bits, unsigned shift) {
    return static_cast<std::uint32_t>(bits >> shift & 0x3FFFU) * 16;
  }

  std::uint32_t place(std::uint32_t offset) const {
    return swizzled(start_ + offset - base_offset_, swizzle_) + base_offset_;
  }

  std::uint32_t start_;
  std::uint32_t leading_;
  std::uint32_t stride_;
  std::uint32_t base_offset_;
  Swizzle swizzle_;
};

// A or B, in shared memory.
struct SharedOperand {
  Element element = Element::f16;
  Slot descriptor = Slot::zero;
  bool is_mn_major = false;

  Matrix read(Execution& execution, Epoch epoch, unsigned first_line, unsigned lines) const {
    const Descriptor layout(execution.row(descriptor)[0]);
    const unsigned bits = bits_of(element);
    const unsigned in_unit = 8 * core_row_bytes / bits;
    Matrix matrix(lines, 8 * line_bytes / bits);
    const std::size_t step = is_mn_major ? matrix.columns : 1;
    for (unsigned r = 0; r < lines; r += is_mn_major ? in_unit : 1) {
      for (unsigned k = 0; k < matrix.columns; k += is_mn_major ? 1 : in_unit) {
        const std::uint32_t address = is_mn_major ? layout.mn_major(first_line + r, k)
                                                  : layout.k_major(first_line + r, k * bits / 8);
        Access access = {execution.site(), Space::shared,  address,
                         core_row_bytes,   core_row_bytes, Use::read};
        access.epoch = epoch;
        access.is_request = false;
        std::array<std::uint64_t, 2> words = {};
        std::memcpy(words.data(), execution.cluster.access(access), core_row_bytes);
        for (unsigned i = 0; i < in_unit; ++i) {
          (&matrix.at(r, k))[i * step] = decode(element, words[i * bits / 64] >> (i * bits % 64));
        }
      }
    }
    return matrix;
  }
};

struct Wgmma {
  Arithmetic arithmetic;
  Fragment d;
  Fragment a_in_registers = {};
  SharedOperand a = {};
  SharedOperand b = {};
  Predicate accumulates = {};

  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    Warp& warp = execution.warp;
    const Epoch epoch = start_product(execution, d.registers, a_in_registers.registers);
    const Matrix left = a_in_registers.registers.empty()
                            ? a.read(execution, epoch, warp.index % 4 * warp_rows, warp_rows)
                            : a_in_registers.read(warp);
    const Matrix right = b.read(execution, epoch, 0, d.columns);
    Matrix sum = warp.lanes_where(accumulates) != 0 ? d.read(warp) : Matrix(d.rows, d.columns);
    multiply_add(arithmetic, execution.cluster.grid.options.tensor_core_rounding, left, right, sum);
    d.write(warp, sum);
  }
};

Action decode_product(Decoder& in) {
  const Shape shape = take_shape(in);
  const Element d = take_element(in);
  const Element a = take_element(in);
  const Element b = take_element(in);
  if (in.has("sp") || shape.m != 64 || shape.k * bits_of(a) != 8 * line_bytes ||
      bits_of(a) != bits_of(b)) {
    in.unsupported();
  }
  Wgmma wgmma = {take_arithmetic(in, d, a, b),
                 take_fragment(in, {d, warp_rows, shape.n, true}, true)};
  const bool is_a_shared = in.next_vector_size() == 0;
  if (is_a_shared) {
    wgmma.a = {a, in.source(b64)};
  } else {
    wgmma.a_in_registers = take_fragment(in, {a, warp_rows, shape.k}, false);
  }
  wgmma.b = {b, in.source(b64)};
  wgmma.accumulates = in.predicate();
  if (d != Element::s32) {
    const bool is_a_negated = in.literal() < 0;
    wgmma.arithmetic.is_negated = is_a_negated != (in.literal() < 0);
  }
  if (bits_of(a) == 16) {
    wgmma.a.is_mn_major = is_a_shared && in.literal() != 0;
    wgmma.b.is_mn_major = in.literal() != 0;
  }
  return wgmma;
}

Action decode_wgmma(Decoder& in) {
  require_warp_wide(in);
  const std::string_view part =
      in.require_any({"mma_async", "fence", "commit_group", "wait_group"});
  if (part == "mma_async") {
    return decode_product(in);
  }
  const auto left = static_cast<std::size_t>(part == "wait_group" ? in.literal() : 0);
  return [part, left](Execution& execution) {
    if (!gather_whole_warp(execution)) {
      return;
    }
    if (part == "fence") {
      fence_products(execution);
    } else if (part == "commit_group") {
      commit_products(execution);
    } else {
      wait_for_products(execution, left);
    }
  };
}

}  // namespace

void add_wgmma(DecoderTable& table) {
  table["wgmma"] = decode_wgmma;
}

}  // namespace warpsmith::interp
