#include "amdgcn/analysis/argument_loads.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "amdgcn/analysis/inputs.hpp"
#include "amdgcn/analysis/look_back.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr std::int64_t word_bytes = 4;

// The steps of the kernel at which `pointer` still has its first value on every path.
std::vector<std::size_t> steps_with_pointer(const Program& program, std::size_t first,
                                            const Registers& pointer) {
  const std::vector<std::size_t> steps = steps_from(program, {first});
  std::vector<std::size_t> after_writes;
  for (const std::size_t index : steps) {
    if (writes(program.steps[index].match, pointer)) {
      std::ranges::copy(program.steps[index].successors, std::back_inserter(after_writes));
    }
  }
  std::vector<std::size_t> kept;
  std::ranges::set_difference(steps, steps_from(program, std::move(after_writes)),
                              std::back_inserter(kept));
  return kept;
}

std::optional<std::int64_t> offset_of_load(const Step& step, const Registers& pointer) {
  const std::vector<Operand>& operands = step.instruction.operands;
  if (!step.match.name.starts_with("s_load_dword") || operands.at(1).registers != pointer) {
    return std::nullopt;
  }
  if (operands.size() == 2) {
    return 0;
  }
  return operands[2].kind == Operand::Kind::integer ? std::optional(operands[2].integer)
                                                    : std::nullopt;
}

bool is_described(const ArgumentBytes& arguments, std::int64_t offset) {
  const auto after = arguments.ends.lower_bound(offset + word_bytes);
  return after != arguments.ends.begin() && std::prev(after)->second > offset;
}

// Finds whether a loaded register is used. A wide load may well cover words that nothing uses.
class UseSearch {
 public:
  explicit UseSearch(const Program& program) : steps_(program.steps) {}

  // A step that an earlier search for the same register passed has led to no use.
  bool is_read_after(std::size_t load, int sgpr) {
    const Registers word = {File::scalar, sgpr, 1};
    const auto is_read = [&](const Access& access) {
      return access.is_read && access.registers.overlaps(word);
    };
    for (std::vector<std::size_t> open = steps_[load].successors; !open.empty();) {
      const std::size_t index = open.back();
      open.pop_back();
      const Step& step = steps_[index];
      if (std::ranges::any_of(step.match.accesses, is_read)) {
        return true;
      }
      if (!writes(step.match, word) && passed_.emplace(sgpr, index).second) {
        std::ranges::copy(step.successors, std::back_inserter(open));
      }
    }
    return false;
  }

 private:
  const std::vector<Step>& steps_;
  std::set<std::pair<int, std::size_t>> passed_;
};

// Within the segment, a caller that passes the arguments as one buffer may still fill the gap.
Diagnostic missing_argument(const Step& load, const Registers& word, std::int64_t offset,
                            std::int64_t segment_size) {
  const std::string loaded = fmt::format("{} is loaded from byte {} of the arguments and then used",
                                         to_string(word), offset);
  if (offset >= segment_size) {
    return load.place.diagnose(
        FindingKind::metadata,
        fmt::format("{}, but .kernarg_segment_size is {}; add the argument to the metadata", loaded,
                    segment_size));
  }
  return as_warning(load.place.diagnose(FindingKind::metadata,
                                        loaded + ", but the metadata's .args have nothing there"));
}

}  // namespace

void check_argument_loads(const Program& program, const Descriptor& descriptor,
                          const ArgumentBytes& arguments, const Report& report) {
  const auto inputs = inputs_of(descriptor, program.gpu);
  const auto pointer =
      std::ranges::find(inputs, "arguments", [](const auto& input) { return input.first; });
  const auto label = program.labels.find(descriptor.kernel);
  if (pointer == inputs.end() || label == program.labels.end() ||
      label->second >= program.steps.size() || !arguments.segment_size) {
    return;
  }
  UseSearch search(program);
  for (const std::size_t index : steps_with_pointer(program, label->second, pointer->second)) {
    const Step& step = program.steps[index];
    const std::optional<std::int64_t> start = offset_of_load(step, pointer->second);
    for (int word = 0; start && word < step.instruction.operands[0].registers.count; ++word) {
      const int sgpr = step.instruction.operands[0].registers.first + word;
      const std::int64_t offset = *start + word * word_bytes;
      if (!is_described(arguments, offset) && search.is_read_after(index, sgpr)) {
        report(missing_argument(step, {File::scalar, sgpr, 1}, offset, *arguments.segment_size));
        return;
      }
    }
  }
}

}  // namespace warpsmith::amdgcn
