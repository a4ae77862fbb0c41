// The slips that an author might make in a valid instruction. Some of the results are valid too.
#include <algorithm>

#include <fmt/core.h>

#include "sweep/sweep.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sweep {
namespace {

namespace spec = ptx::spec;
using Words = std::vector<std::string>;

const std::vector<std::string_view>& register_stems() {
  static const auto stems = split("%p %b %rs %r %rd %us %ss %u %s %ud %sd %h %hh %f %fd", ' ');
  return stems;
}

Words::iterator random_place(Words& words, Dice& dice) {
  return words.begin() + static_cast<std::ptrdiff_t>(dice.below(words.size()));
}

// Mostly one that another form of the opcode has.
std::string random_modifier(const Line& line, Dice& dice) {
  const auto forms =
      dice.one_in(4) ? spec::tables.forms : spec::forms_of(*spec::find_opcode(line.opcode));
  const spec::Form form = dice.pick(forms);
  if (form.slots.size() == form.name_slots) {
    return std::string(dice.pick(split(".sync .aligned .ftz .sat .rn .global .u32 .relaxed", ' ')));
  }
  const spec::Slot slot = dice.pick(form.slots.subspan(form.name_slots));
  return std::string(spec::modifier(dice.pick(slot.choices).mod).text);
}

std::string drop_modifier(Line& line, Dice& dice) {
  const auto place = random_place(line.modifiers, dice);
  const std::string dropped = std::move(*place);
  line.modifiers.erase(place);
  return "without " + dropped;
}

std::string repeat_modifier(Line& line, Dice& dice) {
  const auto place = random_place(line.modifiers, dice);
  return "twice " + *line.modifiers.insert(place, std::string(*place));
}

std::string move_modifier(Line& line, Dice& dice) {
  const auto from = random_place(line.modifiers, dice);
  std::iter_swap(from, random_place(line.modifiers, dice));
  return "reordered";
}

std::string add_modifier(Line& line, Dice& dice) {
  const std::string added = random_modifier(line, dice);
  const auto place =
      line.modifiers.empty() ? line.modifiers.end() : random_place(line.modifiers, dice) + 1;
  return "with " + *line.modifiers.insert(place, added);
}

std::string replace_modifier(Line& line, Dice& dice) {
  const auto place = random_place(line.modifiers, dice);
  const spec::Order order = spec::modifier(*spec::find_modifier(*place)).order;
  for (int tries = 0; tries < 20; ++tries) {
    *place = random_modifier(line, dice);
    if (spec::modifier(*spec::find_modifier(*place)).order == order) {
      break;
    }
  }
  return "changed to " + *place;
}

std::string drop_operand(Line& line, Dice& dice) {
  line.operands.erase(dice.one_in(2) ? line.operands.end() - 1 : random_place(line.operands, dice));
  return "an operand less";
}

std::string add_operand(Line& line, Dice& dice) {
  line.operands.emplace_back(dice.pick(split("%r1 %rd1 %p1 %f1 0", ' ')));
  return "an operand more";
}

std::string replace_operand(Line& line, Dice& dice) {
  static const auto others = split(
      "0 1 3 -1 17 33 256 100000 1.0 0f3F800000 %r1 %rd1 %p1 %f1 !%p1 -%r1 _ %tid.x %laneid [%rd1] "
      "[%r1] "
      "[%rs1] [gbuf] [sbuf] [cbuf] [lbuf] gbuf sbuf {%r1} {%r1,%r2} %r1|%p1 L0",
      ' ');
  const std::size_t index = dice.below(line.operands.size());
  line.operands[index] = dice.pick(others);
  return fmt::format("operand {} is {}", index + 1, line.operands[index]);
}

// Every register in one operand becomes one of another type.
std::string retype_operand(Line& line, Dice& dice) {
  const std::size_t index = dice.below(line.operands.size());
  const std::string_view stem = dice.pick(register_stems());
  std::string& operand = line.operands[index];
  const std::size_t first = operand.find('{') == std::string::npos ? 0 : operand.find('{');
  for (std::size_t at = operand.find('%', first); at < operand.find('|');
       at = operand.find('%', at + 1)) {
    operand.replace(at, operand.find_first_of("0123456789", at) - at, stem);
  }
  return fmt::format("operand {} in {}", index + 1, stem);
}

// One register in one operand becomes one of another type, or a literal.
std::string mix_operand(Line& line, Dice& dice) {
  static const auto others =
      split("%r1 %u1 %s1 %f1 %hh1 %rs1 %h1 %rd1 %ud1 %fd1 1 1.0 0f3F800000 %laneid", ' ');
  const std::size_t index = dice.below(line.operands.size());
  std::string& operand = line.operands[index];
  const std::size_t at = operand.rfind('%', operand.find('%') + dice.below(operand.size()));
  const std::string_view other = dice.pick(others);
  if (at != std::string::npos) {
    operand.replace(at, operand.find_first_of(",]}|.", at) - at, other);
  }
  return fmt::format("operand {} with {}", index + 1, other);
}

// Takes off or adds a pair of brackets, or an element.
std::string reshape_operand(Line& line, Dice& dice) {
  const std::size_t index = dice.below(line.operands.size());
  std::string& operand = line.operands[index];
  const std::size_t comma = operand.rfind(',');
  const std::size_t close = operand.rfind('}');
  if (comma < close && close != std::string::npos && comma > operand.find('{')) {
    const std::string last = operand.substr(comma, close - comma);
    operand.replace(comma, last.size(), dice.one_in(2) ? "" : last + last);
  } else if (operand.starts_with('[') || operand.starts_with('{')) {
    operand = operand.substr(1, operand.size() - 2);
  } else {
    operand = fmt::format("{{{}}}", operand);
  }
  return fmt::format("operand {} reshaped", index + 1);
}

std::string change_target(Line& line, Dice& dice) {
  const std::vector<std::string_view> names = split(
      "53 60 61 70 72 75 80 86 89 90 90a 100 100a 100f 103a 103f 107 107a 107f 110 110a 110f 120 "
      "120a 120f 121a",
      ' ');
  const Target target(fmt::format("sm_{}", dice.pick(names)));
  line.dialect = {target, spec::tables.versions.back()};
  return "another target";
}

std::string lower_version(Line& line, Dice& dice) {
  const ptx::Version oldest = std::max(line.dialect.target.first_version(), ptx::Version{6, 0});
  const auto own = std::ranges::find(spec::tables.versions, line.dialect.version);
  const auto step = static_cast<std::ptrdiff_t>(dice.one_in(2) ? 1 : 1 + dice.below(8));
  line.dialect.version = std::max(oldest, *(own - step));
  return "an older version";
}

}  // namespace

Line near_miss(Line line, Dice& dice) {
  using Change = std::string (*)(Line&, Dice&);
  std::vector<Change> changes = {add_modifier, add_operand, change_target, lower_version};
  if (!line.modifiers.empty()) {
    changes.insert(changes.end(),
                   {drop_modifier, repeat_modifier, move_modifier, replace_modifier});
  }
  if (!line.operands.empty()) {
    changes.insert(changes.end(),
                   {drop_operand, replace_operand, retype_operand, mix_operand, reshape_operand});
  }
  line.origin += ": " + dice.pick(changes)(line, dice);
  return line;
}

}  // namespace warpsmith::sweep
