// A mnemonic's forms, for a reader.
#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace spec {
namespace {

std::string_view direction_of(bool is_read, bool is_written) {
  if (!is_written) {
    return "reads";
  }
  return is_read ? "updates" : "writes";
}

Gpu newest_of(Gpus gpus) {
  Gpu newest = all_gpus[0];
  for (const Gpu gpu : all_gpus) {
    newest = gpus.has(gpu) ? gpu : newest;
  }
  return newest;
}

std::string describe_operand(const OperandSpec& spec, Gpu gpu) {
  std::string text = expectation(spec, spec.width, gpu);
  for (const auto& [trait, name] : {std::pair(Trait::neg, "neg"), std::pair(Trait::abs, "abs"),
                                    std::pair(Trait::sext, "sext")}) {
    text += spec.has(trait) ? fmt::format("; {}", name) : "";
  }
  const bool is_field = spec.values.syntax != Syntax::none || spec.has(Trait::off);
  return fmt::format("    {:<14} {} {}\n", spec.name,
                     is_field ? "is" : direction_of(spec.is_read, spec.is_written), text);
}

std::string describe_modifier(const ModifierSpec& spec, const Form& form) {
  const Gpus gpus = {spec.gpus.bits & form.gpus.bits};
  if (gpus.bits == 0 || spec.name.starts_with("no")) {
    return "";
  }
  std::string text =
      spec.values.syntax == Syntax::none ? "a flag" : expectation(spec.values, newest_of(gpus));
  if (spec.is_required) {
    text += spec.is_choice ? "; one of these is required" : "; required";
  }
  if (gpus.bits != form.gpus.bits) {
    text += "; on " + text_of(gpus);
  }
  return fmt::format("    {:<14} {}\n", spec.name, text);
}

std::string describe_form(const Form& form, bool shows_suffix) {
  const Shape& shape = *form.shape;
  std::string text =
      fmt::format("\n  {}{} {}  ({})\n", form.name, shows_suffix ? suffix_of(shape.encoding) : "",
                  operand_names(shape), text_of(form.gpus));
  for (const OperandSpec& spec : shape.operands) {
    text += describe_operand(spec, newest_of(form.gpus));
  }
  for (const Access& access : shape.implicit) {
    text +=
        fmt::format("    {:<14} {} {}\n", "(implicit)",
                    direction_of(access.is_read, access.is_written), to_string(access.registers));
  }
  for (const ModifierSpec& spec : shape.modifiers) {
    text += describe_modifier(spec, form);
  }
  for (const Gpu gpu : all_gpus) {
    const int passes = shape.passes.at(static_cast<std::size_t>(gpu));
    if (passes != 0 && form.gpus.has(gpu)) {
      text += fmt::format("    {} passes on {}\n", passes, to_string(gpu));
    }
  }
  return text;
}

}  // namespace
}  // namespace spec

std::optional<std::string> describe(std::string_view mnemonic) {
  const auto found = spec::forms_spelled(mnemonic);
  if (found.empty()) {
    return std::nullopt;
  }
  const bool has_encodings = std::ranges::any_of(found, [&](const spec::Form& form) {
    return form.shape->encoding != found[0].shape->encoding;
  });
  std::string text = fmt::format("{}: {}\n", mnemonic, found[0].shape->doc);
  for (const spec::Form& form : found) {
    text += spec::describe_form(form, has_encodings);
  }
  return text;
}

}  // namespace warpsmith::amdgcn
