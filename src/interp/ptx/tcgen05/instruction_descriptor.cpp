#include "interp/ptx/tcgen05/instruction_descriptor.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "interp/bits.hpp"

namespace warpsmith::interp {
namespace {

using Codes = std::map<unsigned, Element>;

struct MmaKind {
  Codes inputs;
  Codes sums;  // Empty for a block-scaled kind, whose sums are f32.
  std::uint32_t reserved_bits;
};

const MmaKind& mma_kind_named(std::string_view name) {
  using E = Element;
  constexpr std::uint32_t reserved = 0x2080'0040;
  constexpr std::uint32_t reserved_if_scaled = 0x8000'004B;
  static const Codes narrow = {
      {0, E::e4m3}, {1, E::e5m2}, {3, E::e2m3}, {4, E::e3m2}, {5, E::e2m1}};
  static const Codes floats = {{0, E::f16}, {1, E::f32}};
  static const std::map<std::string_view, MmaKind> kinds = {
      {"kind::f16", {{{0, E::f16}, {1, E::bf16}}, floats, reserved}},
      {"kind::tf32", {{{2, E::tf32}}, {{1, E::f32}}, reserved}},
      {"kind::f8f6f4", {narrow, floats, reserved}},
      {"kind::i8", {{{0, E::u8}, {1, E::s8}}, {{2, E::s32}}, reserved}},
      {"kind::mxf8f6f4", {narrow, {}, reserved_if_scaled}},
      {"kind::mxf4", {{{1, E::e2m1}}, {}, reserved_if_scaled}},
      {"kind::mxf4nvf4", {{{1, E::e2m1}}, {}, reserved_if_scaled}}};
  return kinds.at(name);
}

class DescriptorReader {
 public:
  DescriptorReader(Cluster& cluster, Site site, const MmaForm& form, std::uint32_t bits)
      : cluster_(cluster),
        site_(site),
        form_(form),
        kind_(mma_kind_named(form.kind)),
        bits_(bits) {}

  InstructionDescriptor read() const {
    check_flags();
    const OperandFormat a = operand(Side::a, 7, 15);
    const OperandFormat b = operand(Side::b, 10, 16);
    const InstructionDescriptor result = {
        .m = field(24, 5) * 16,
        .n = field(17, 6) * 8,
        .a = a,
        .b = b,
        .arithmetic = arithmetic(a.element, b.element),
        .scale = field(23, 1) != 0 ? Element::ue8m0 : Element::ue4m3,
        .a_scale_byte = scale_byte(29),
        .b_scale_byte = scale_byte(4)};
    check_rows(result.m);
    check_columns(result.n, b);
    return result;
  }

 private:
  unsigned field(unsigned first, unsigned count) const { return bits_ >> first & low_bits(count); }
  bool is_packed() const { return form_.kind.starts_with("kind::mxf4"); }

  [[noreturn]] void refuse(const std::string& fault, std::string cure) const {
    stop(cluster_, site_,
         {FindingKind::operand, fmt::format("the instruction descriptor {:#010x} {}", bits_, fault),
          std::move(cure)});
  }

  void check_flags() const {
    if (field(2, 1) != 0) {
      refuse("is for a sparse A, but the instruction has no .sp", "clear bit 2");
    }
    if (is_packed() && field(31, 1) != 0) {
      stop(cluster_, site_,
           {FindingKind::unsupported, "the CPU device cannot run a tcgen05.mma with a K of 96",
            "run this kernel on a GPU, or clear bit 31 of the instruction descriptor"});
    }
    if (form_.scales != 0 && form_.scales != 4 && field(23, 1) == 0) {
      refuse("has ue4m3 scales, which need .kind::mxf4nvf4 with .block16",
             "set bit 23 for ue8m0 scales");
    }
    if (const std::uint32_t reserved = bits_ & kind_.reserved_bits; reserved != 0) {
      report(cluster_, {FindingKind::operand, site_, site_.step, Severity::warning},
             [&]() -> Explanation {
               return {
                   fmt::format("the instruction descriptor {:#010x} sets the reserved bits {:#x}",
                               bits_, reserved),
                   "clear them, and check that the descriptor is for this kind"};
             });
    }
  }

  Element element(const Codes& codes, char matrix, unsigned first, unsigned count) const {
    const auto found = codes.find(field(first, count));
    if (found == codes.end()) {
      std::string choices;
      for (const auto& [code, type] : codes) {
        choices += fmt::format("{}{} for {}", choices.empty() ? "" : ", ", code, name_of(type));
      }
      refuse(fmt::format("gives {} the type code {}, which .{} does not have", matrix,
                         field(first, count), form_.kind),
             fmt::format("set bits {} to {} to {}", first, first + count - 1, choices));
    }
    return found->second;
  }

  OperandFormat operand(Side side, unsigned type_bit, unsigned transpose_bit) const {
    const char name = side == Side::a ? 'A' : 'B';
    const Element type = element(kind_.inputs, name, type_bit, 3);
    const bool is_transposed = field(transpose_bit, 1) != 0;
    if (is_transposed && (is_packed() || (side == Side::a && !form_.is_a_shared))) {
      refuse(fmt::format("transposes {}, which is not possible {}", name,
                         is_packed() ? "with packed 4-bit elements" : "in tensor memory"),
             fmt::format("lay it out with K contiguous, and clear bit {}", transpose_bit));
    }
    return {side, type, is_transposed, bits_of(type) < 8 && !is_packed()};
  }

  Arithmetic arithmetic(Element a, Element b) const {
    const Element d = kind_.sums.empty() ? Element::f32 : element(kind_.sums, 'D', 4, 2);
    if ((a == Element::bf16 || b == Element::bf16) && (a != b || d != Element::f32)) {
      refuse(fmt::format("multiplies {} by {} into {}", name_of(a), name_of(b), name_of(d)),
             "if either operand is bf16, make both bf16 and the accumulator f32");
    }
    if (d == Element::s32 && field(13, 2) != 0) {
      refuse("negates an integer operand", "clear bits 13 and 14");
    }
    // An element times its scale can have any exponent that an f32 has.
    return {.a = form_.scales != 0 ? Element::f32 : a,
            .b = form_.scales != 0 ? Element::f32 : b,
            .d = d,
            .is_negated = field(13, 1) != field(14, 1),
            .saturates = d == Element::s32 && field(3, 1) != 0,
            .has_wide_sums = true};
  }

  unsigned scale_byte(unsigned first) const {
    const unsigned byte = form_.scales == 0 ? 0 : field(first, 2);
    if (byte != 0 && byte % form_.scales != 0) {
      refuse(fmt::format("has the scale ID {}, but each line has {} scales", byte, form_.scales),
             fmt::format("make bits {} and {} a multiple of that number", first, first + 1));
    }
    return byte;
  }

  void check_rows(unsigned m) const {
    const unsigned most = 128 * form_.blocks;
    const bool has_half = form_.scales == 0 || form_.blocks == 2;
    if (m == most || (has_half && m == most / 2) || (form_.is_weight_stationary && m == 32)) {
      return;
    }
    refuse(fmt::format("has an M of {}, but this instruction needs {}{}{}", m,
                       form_.is_weight_stationary ? "32, " : "",
                       has_half ? fmt::format("{} or ", most / 2) : "", most),
           "put M / 16 in bits 24 to 28; for a pair, M counts the rows of both blocks");
  }

  void check_columns(unsigned n, const OperandFormat& b) const {
    const bool is_coarse = (b.is_mn_major && bits_of(b.element) <= 8) ||
                           (form_.kind == "kind::i8" && (n > 32 || form_.blocks == 2));
    const unsigned step = (is_coarse ? 16 : 8) * form_.blocks;
    const bool is_valid = form_.is_weight_stationary ? n == 64 || n == 128 || n == 256
                                                     : n != 0 && n <= 256 && n % step == 0;
    if (!is_valid) {
      refuse(fmt::format("has an N of {}, but this instruction needs {}", n,
                         form_.is_weight_stationary
                             ? "64, 128 or 256"
                             : fmt::format("a multiple of {0} from {0} to 256", step)),
             "put N / 8 in bits 17 to 22; for a pair, N counts the columns of both blocks");
    }
  }

  Cluster& cluster_;
  Site site_;
  const MmaForm& form_;
  const MmaKind& kind_;
  std::uint32_t bits_;
};

}  // namespace

InstructionDescriptor read_instruction_descriptor(Cluster& cluster, Site site, const MmaForm& form,
                                                  std::uint32_t bits) {
  return DescriptorReader(cluster, site, form, bits).read();
}

}  // namespace warpsmith::interp
