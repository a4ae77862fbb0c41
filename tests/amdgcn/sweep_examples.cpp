// Valid lines, made from nothing but a form's own description.
#include <bit>

#include <fmt/format.h>

#include "amdgcn/sweep.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test::amdgcn_sweep {
namespace {

using namespace amdgcn::spec;

std::string symbol_of(std::string_view group, Gpu gpu, Dice& dice) {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols()) {
    if (symbol.group == group && symbol.gpus.has(gpu)) {
      names.emplace_back(symbol.name);
    }
  }
  return names.empty() ? "" : dice.pick(names);
}

std::string message_example(Gpu gpu, Dice& dice) {
  const std::string message = symbol_of("message", gpu, dice);
  const std::string operation = symbol_of(message, gpu, dice);
  return fmt::format("sendmsg({}{}{})", message, operation.empty() ? "" : ",", operation);
}

std::string value_example(const Values& values, Gpu gpu, Dice& dice) {
  switch (values.syntax) {
    case Syntax::word:
      return std::string(dice.pick(split(values.words, ',')));
    case Syntax::bits:
      return dice.word("[0,0] [1,0] [0,1] [1,1,0]");
    case Syntax::quad:
      return dice.word("[0,1,2,3] [3,3,0,1]");
    case Syntax::label:
      return dice.word("target 12 -3");
    case Syntax::hwreg:
      return "hwreg(" + symbol_of("hwreg", gpu, dice) + (dice.one_in(2) ? ",4,8)" : ")");
    case Syntax::waitcnt:
      return dice.pick(
          std::array{"0", "vmcnt(63)", "vmcnt(1) & lgkmcnt(15)", "expcnt(7) vmcnt(0)"});
    case Syntax::sendmsg:
      return message_example(gpu, dice);
    case Syntax::gpr_idx:
      return "gpr_idx(" + symbol_of("gpr_idx", gpu, dice) + ")";
    case Syntax::swizzle:
      return dice.word(
          "65535 swizzle(QUAD_PERM,0,1,2,3) swizzle(BITMASK_PERM,\"01pip\") swizzle(SWAP,16) "
          "swizzle(BROADCAST,8,7) swizzle(REVERSE,32) swizzle(FFT,5) swizzle(ROTATE,1,31)");
    case Syntax::format:
      return "[" + symbol_of(dice.word("data_format number_format"), gpu, dice) + "]";
    default:
      break;
  }
  const std::int64_t low = std::max(values.accepted.low, values.encodable.low);
  const std::int64_t high = std::min(values.accepted.high, values.encodable.high);
  return std::to_string(dice.pick(std::array{low, high, dice.between(low, high)}));
}

std::vector<std::string> modifier_examples(const Shape& shape, Gpu gpu, Dice& dice) {
  std::vector<std::string> texts;
  const int slots = shape.modifiers.empty() ? 0 : shape.modifiers.back().slot + 1;
  for (int slot = 0; slot < slots; ++slot) {
    std::vector<const ModifierSpec*> offered;
    for (const ModifierSpec& spec : shape.modifiers) {
      if (spec.slot == slot && spec.gpus.has(gpu)) {
        offered.push_back(&spec);
      }
    }
    if (!offered.empty() && offered[0]->is_choice) {
      offered = {dice.pick(offered)};
    }
    for (const ModifierSpec* spec : offered) {
      if (spec->is_required || dice.one_in(3)) {
        const bool is_flag = spec->values.syntax == Syntax::none;
        texts.push_back(std::string(spec->name) +
                        (is_flag ? "" : ":" + value_example(spec->values, gpu, dice)));
      }
    }
  }
  return texts;
}

class OperandExamples {
 public:
  OperandExamples(const Shape& shape, const Line& line, Gpu gpu, Dice& dice)
      : line_(line),
        gpu_(gpu),
        dice_(dice),
        files_(gpu == Gpu::gfx908 && shape.unit != amdgcn::Unit::matrix ? "v" : "v a"),
        tied_file_(dice.word(files_)) {
    for (const OperandSpec& spec : shape.operands) {
      if (spec.has(Trait::tied) && !spec.has(Trait::a)) {
        tied_file_ = "v";
      }
    }
    is_bus_free_ = std::ranges::none_of(shape.implicit, &amdgcn::Access::is_read) &&
                   std::ranges::none_of(shape.operands, [](const OperandSpec& spec) {
                     return spec.is_read && !spec.has(Trait::v) &&
                            (spec.has(Trait::vcc) || spec.has(Trait::literal) ||
                             (spec.has(Trait::s) && !spec.has(Trait::inline_constant)));
                   });
  }

  std::string next(const OperandSpec& spec) {
    if (spec.values.syntax != Syntax::none) {
      return value_example(spec.values, gpu_, dice_);
    }
    if (spec.has(Trait::vcc) || spec.has(Trait::off)) {
      return spec.has(Trait::vcc) ? "vcc" : "off";
    }
    std::string text = plain(spec);
    if (spec.has(Trait::abs) && dice_.one_in(5)) {
      text = "|" + text + "|";
    }
    if (spec.has(Trait::neg) && dice_.one_in(5)) {
      text = "neg(" + text + ")";
    }
    // llvm-mc is not consistent about sext on a constant, so only near misses have that.
    const bool is_register = text.starts_with('v') || text.starts_with('s');
    return spec.has(Trait::sext) && dice_.one_in(5) && is_register ? "sext(" + text + ")" : text;
  }

 private:
  std::string plain(const OperandSpec& spec) {
    const bool is_vector = spec.has(Trait::v) || spec.has(Trait::a);
    const bool has_choice = is_vector || spec.has(Trait::inline_constant);
    const int width = width_of(spec);
    // Each operand has registers of its own, so that none overlaps another.
    const int place = count_++;
    if (spec.has(Trait::literal) && (!has_choice || takes_bus())) {
      return "1234";
    }
    if (spec.has(Trait::s) && (!has_choice || takes_bus())) {
      return registers_text("s", 16 * place, width);
    }
    if (spec.has(Trait::inline_constant) && (!is_vector || dice_.one_in(4))) {
      return dice_.word("0 64 -16 0.5 -4.0");
    }
    if (spec.has(Trait::v) && spec.has(Trait::a)) {
      return registers_text(spec.has(Trait::tied) ? tied_file_ : dice_.word(files_), 32 * place,
                            width);
    }
    return registers_text(spec.has(Trait::v) ? "v" : "a", 32 * place, width);
  }

  bool takes_bus() {
    const bool takes = is_bus_free_ && dice_.one_in(3);
    is_bus_free_ = is_bus_free_ && !takes;
    return takes;
  }

  unsigned value_of(std::string_view prefix) const {
    for (std::string_view modifier : line_.modifiers) {
      if (remove_prefix(modifier, prefix)) {
        return *parse_number<unsigned>(modifier);
      }
    }
    return 0;
  }

  int width_of(const OperandSpec& spec) const {
    if (spec.has(Trait::by_dmask)) {
      const int channels = std::max(1, std::popcount(value_of("dmask:")));
      return contains(line_.modifiers, "d16") ? (channels + 1) / 2 : channels;
    }
    if (spec.has(Trait::by_cbsz) || spec.has(Trait::by_blgp)) {
      const std::array widths = {8, 8, 6, 6, 4, 8, 8, 8};
      return widths.at(value_of(spec.has(Trait::by_cbsz) ? "cbsz:" : "blgp:"));
    }
    return spec.has(Trait::or_fewer) ? dice_.between(1, spec.width) : spec.width;
  }

  const Line& line_;
  Gpu gpu_;
  Dice& dice_;
  std::string_view files_;  // On gfx908, memory instructions cannot use AGPRs.
  std::string tied_file_;
  bool is_bus_free_ = false;
  int count_ = 0;
};

}  // namespace

std::string Dice::word(std::string_view words) {
  return std::string(pick(split(words, ' ')));
}

std::string Line::text() const {
  return fmt::format("{}{} {} {}", name, suffix, join(operands, ", "), join(modifiers, " "));
}

std::string registers_text(std::string_view file, std::int64_t first, std::int64_t count) {
  return count == 1 ? fmt::format("{}{}", file, first)
                    : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

Line example_of(const Form& form, Gpu gpu, Dice& dice) {
  const Shape& shape = *form.shape;
  const auto siblings = forms_spelled(form.spelling);
  const bool has_encodings = siblings.front().shape->encoding != siblings.back().shape->encoding;
  Line line = {std::string(form.spelling),
               has_encodings ? std::string(suffix_of(shape.encoding)) : ""};
  line.modifiers = modifier_examples(shape, gpu, dice);
  OperandExamples examples(shape, line, gpu, dice);
  for (const OperandSpec& spec : shape.operands) {
    if (!spec.is_optional || !dice.one_in(4)) {
      line.operands.push_back(examples.next(spec));
    }
  }
  return line;
}

}  // namespace warpsmith::test::amdgcn_sweep
