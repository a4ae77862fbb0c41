#include "interp/tensor_core.hpp"

#include <cstring>

namespace warpsmith::interp {
namespace {

constexpr unsigned depth = 16;
constexpr unsigned warp_rows = 16;
constexpr unsigned unit_elements = 8;

// A row of A, or a column of B.
using Line = std::array<double, depth>;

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

  // The shared address of element `k` of line `r`.
  std::uint32_t address(unsigned r, unsigned k, bool is_mn_major) const {
    const auto span = static_cast<std::uint32_t>(swizzle_);
    if (swizzle_ == Swizzle::none) {
      const std::uint32_t in_core_matrix =
          is_mn_major ? r % 8 * 2 + k % 8 * 16 : r % 8 * 16 + k % 8 * 2;
      return start_ + in_core_matrix + r / 8 * stride_ + k / 8 * leading_;
    }
    const std::uint32_t offset =
        is_mn_major ? 2 * r % span + 2 * r / span * leading_ + k % 8 * span + k / 8 * stride_
                    : r % 8 * span + r / 8 * stride_ + 2 * k;
    return swizzled(start_ + offset - base_offset_, swizzle_) + base_offset_;
  }

 private:
  static std::uint32_t field(std::uint64_t bits, unsigned shift) {
    return static_cast<std::uint32_t>(bits >> shift & 0x3FFFU) * 16;
  }

  std::uint32_t start_;
  std::uint32_t leading_;
  std::uint32_t stride_;
  std::uint32_t base_offset_;
  Swizzle swizzle_;
};

// Eight elements lie together: along K, or along M or N.
std::vector<Line> read_shared(Cluster& cluster, const WarpProduct& product,
                              const MatrixSource& source, unsigned first_line, unsigned count) {
  const Descriptor descriptor(source.descriptor);
  const unsigned line_step = source.is_mn_major ? 1 : 0;
  const unsigned k_step = 1 - line_step;
  std::vector<Line> lines(count);
  for (unsigned r = 0; r < count; r += source.is_mn_major ? unit_elements : 1) {
    for (unsigned k = 0; k < depth; k += source.is_mn_major ? 1 : unit_elements) {
      std::array<std::uint16_t, unit_elements> unit = {};
      const std::uint32_t address = descriptor.address(first_line + r, k, source.is_mn_major);
      std::memcpy(unit.data(),
                  cluster.access({product.site, Space::shared, address, sizeof unit, sizeof unit,
                                  false, Agent::tensor_core}),
                  sizeof unit);
      for (unsigned i = 0; i < unit_elements; ++i) {
        lines[r + i * line_step][k + i * k_step] = decode_float(product.input_type, unit[i]);
      }
    }
  }
  return lines;
}

std::vector<Line> read_registers(Warp& warp, const WarpProduct& product) {
  std::vector<Line> lines(warp_rows);
  for (unsigned j = 0; j < product.a_registers.size(); ++j) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint64_t bits = warp.row(product.a_registers[j])[lane];
      Line& line = lines[lane / 4 + j % 2 * 8];
      const unsigned k = j / 2 * 8 + lane % 4 * 2;
      line[k] = decode_float(product.input_type, bits);
      line[k + 1] = decode_float(product.input_type, bits >> 16U);
    }
  }
  return lines;
}

double dot(const Line& a, const Line& b) {
  double sum = 0;
  for (unsigned k = 0; k < depth; ++k) {
    sum += a[k] * b[k];
  }
  return sum;
}

}  // namespace

void multiply(Cluster& cluster, const WarpProduct& product) {
  Warp& warp = cluster.blocks[product.site.block].warps[product.site.warp];
  const auto columns = static_cast<unsigned>(2 * product.accumulator.size());
  const std::vector<Line> a =
      product.a_registers.empty()
          ? read_shared(cluster, product, product.a, warp.index % 4 * warp_rows, warp_rows)
          : read_registers(warp, product);
  const std::vector<Line> b = read_shared(cluster, product, product.b, 0, columns);
  const double sign = product.a.is_negated == product.b.is_negated ? 1 : -1;

  for (unsigned i = 0; i < product.accumulator.size(); ++i) {
    Row& elements = warp.row(product.accumulator[i]);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const unsigned row = lane / 4 + i / 2 % 2 * 8;
      const unsigned column = i / 4 * 8 + lane % 4 * 2 + i % 2;
      const float before = product.accumulates
                               ? std::bit_cast<float>(static_cast<std::uint32_t>(elements[lane]))
                               : 0;
      const auto after = static_cast<float>(before + sign * dot(a[row], b[column]));
      elements[lane] = std::bit_cast<std::uint32_t>(after);
    }
  }
}

}  // namespace warpsmith::interp
