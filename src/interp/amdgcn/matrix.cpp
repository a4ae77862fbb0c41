// The dense MFMAs. The exact sum is rounded once.
#include <algorithm>

#include "interp/amdgcn/decoder.hpp"
#include "interp/amdgcn/operations.hpp"
#include "interp/float_writer.hpp"
#include "support/affixes.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

// The element format of an operand.
struct Element {
  double value(const Wave& wave, int first, unsigned item, unsigned lane) const {
    const unsigned at = item * bits;
    const Bits whole = wave.vector(first + static_cast<int>(at / 32), bits > 32 ? 2 : 1, lane);
    return decode(whole >> at % 32) * sign;
  }

  unsigned bits;
  std::function<double(Bits)> decode;
  double sign = 1;
};

Element element_named(std::string_view name, amdgcn::Gpu gpu) {
  if (name == "i8" || name == "i32") {
    const unsigned bits = name == "i8" ? 8 : 32;
    return {bits, [bits](Bits value) { return static_cast<double>(sign_extended(value, bits)); }};
  }
  if (name == "fp8" || name == "bf8") {
    return {8,
            [format = byte_format(name == "bf8", gpu)](Bits value) { return format.value(value); }};
  }
  if (name == "xf32") {
    return {32, [](Bits value) { return tf32_format.value(value >> 13U); }};
  }
  const Type type = type_named(name).value();
  return {8U * size_of(type),
          [format = format_of(type)](Bits value) { return format.value(value); }};
}

// Computes `blocks` independent products, each with an m by m result and a depth of k.
struct Product {
  void operator()(Execution& execution) const {
    Wave& wave = wave_of(execution);
    const std::vector<double> left = rows_of(wave, 0);
    const std::vector<double> right = rows_of(wave, 1);
    std::vector<VectorRegister> results(result.count);
    for (unsigned row = 0; row < blocks * m; ++row) {
      const unsigned block = row / m;
      for (unsigned j = 0; j < m; ++j) {
        const auto [item, lane] = place_of(block, row % m, j);
        double sum = addend.kind == Source::Kind::vector
                         ? sums.value(wave, addend.first, item, lane)
                         : sums.decode(addend.constant) * sums.sign;
        for (unsigned at = 0; at < k; ++at) {
          sum += left[row * k + at] * right[(block * m + j) * k + at];
        }
        store(results, item, lane, sum);
      }
    }
    std::ranges::copy(results, wave.vectors.begin() + result.first);
  }

  // The rows of A, or the columns of B, block by block.
  std::vector<double> rows_of(const Wave& wave, std::size_t input) const {
    const unsigned rows = m * blocks;
    const unsigned in_lane = k * rows / wave_size;
    std::vector<double> values(std::size_t{rows} * k);
    for (unsigned lane = 0; lane < wave_size; ++lane) {
      for (unsigned item = 0; item < in_lane; ++item) {
        values[lane % rows * k + lane / rows * in_lane + item] =
            elements.at(input).value(wave, inputs.at(input), item, lanes.at(input)[lane]);
      }
    }
    return values;
  }

  // Returns the item and the lane of a result element. A lane holds groups of four consecutive rows
  // of a column, or single rows for f64.
  std::pair<unsigned, unsigned> place_of(unsigned block, unsigned i, unsigned j) const {
    const unsigned run = sums.bits == 64 ? 1 : 4;
    const unsigned place = ((block * m + i) / run) * m + j;
    return {place / wave_size * run + i % run, place % wave_size};
  }

  void store(std::vector<VectorRegister>& results, unsigned item, unsigned lane, double sum) const {
    if (sums.bits == 64) {
      const auto bits = std::bit_cast<Bits>(sum);
      results[2 * std::size_t{item}][lane] = static_cast<U32>(bits);
      results[2 * item + 1][lane] = static_cast<U32>(bits >> 32U);
    } else {
      results[item][lane] = is_integer ? static_cast<U32>(static_cast<I64>(sum))
                                       : std::bit_cast<U32>(static_cast<float>(sum));
    }
  }

  unsigned m = 0;
  unsigned k = 0;
  unsigned blocks = 1;
  std::array<Element, 2> elements;
  std::array<int, 2> inputs = {};
  std::array<std::array<unsigned, wave_size>, 2> lanes = {};  // The lane that each lane reads.
  Element sums;
  bool is_integer = false;
  Source addend;
  Range result = {};
};

unsigned take_leading_number(std::string_view& text) {
  unsigned number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

// cbsz and abid broadcast one block of A to a group of blocks, and blgp permutes the lanes of B.
void take_broadcasts(Decoder& in, Product& product) {
  const auto group = static_cast<unsigned>(product.m << in.take_number("cbsz"));
  const auto chosen = static_cast<unsigned>(product.m * in.take_number("abid"));
  const auto pattern = static_cast<unsigned>(in.take_number("blgp"));
  if (group > product.m * product.blocks || chosen >= group) {
    in.unsupported("a cbsz or abid that is out of range for its number of blocks");
  }
  for (unsigned lane = 0; lane < wave_size; ++lane) {
    product.lanes[0].at(lane) = lane / group * group + chosen + lane % product.m;
    const std::array moved = {lane, lane % 32, lane % 32 + 32, (lane + 16) % wave_size};
    product.lanes[1].at(lane) = pattern < 4 ? moved.at(pattern) : lane % 16 + 16 * (pattern - 4);
  }
}

}  // namespace

// "v_mfma_f32_4x4x4_16b_f16", "v_mfma_f32_16x16x32_fp8_bf8", or gfx90a's "..._16x16x16bf16_1k".
Action decode_matrix(Decoder& in) {
  std::string_view name = in.name();
  if (!remove_prefix(name, "v_mfma_") || name.ends_with("f8f6f4") || name.starts_with("f64_4x4")) {
    in.unsupported();
  }
  remove_suffix(name, "_1k");
  Product product;
  product.sums = element_named(name.substr(0, 3), in.gpu());
  product.is_integer = name.starts_with("i32");
  name.remove_prefix(4);
  product.m = take_leading_number(name);
  name.remove_prefix(name.find('x', 1) + 1);
  product.k = take_leading_number(name);
  const std::vector<std::string_view> types = split(name, '_');
  const bool has_two = types.size() > 1 && types[types.size() - 2].ends_with('8');
  product.elements = {element_named(types[types.size() - (has_two ? 2 : 1)], in.gpu()),
                      element_named(types.back(), in.gpu())};
  product.inputs = {in.range("a").first, in.range("b").first};
  product.addend = in.source("c");
  product.result = in.range("d");
  product.blocks =
      product.result.count * 32 * wave_size / (product.sums.bits * product.m * product.m);
  take_broadcasts(in, product);
  const unsigned negated = in.take_bits("neg");
  product.elements[0].sign = (negated & 1U) != 0 ? -1 : 1;
  product.elements[1].sign = (negated & 2U) != 0 ? -1 : 1;
  product.sums.sign = (negated & 4U) != 0 ? -1 : 1;
  return product;
}

}  // namespace warpsmith::interp::gcn
