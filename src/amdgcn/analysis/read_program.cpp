#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/directives.hpp"
#include "amdgcn/analysis/program.hpp"
#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/conditions.hpp"
#include "amdgcn/ir/expand.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/read_operands.hpp"
#include "support/affixes.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr std::string_view next_free_vgpr = ".amdgcn.next_free_vgpr";
constexpr std::string_view next_free_sgpr = ".amdgcn.next_free_sgpr";

std::string symbol_name(Node token) {
  return std::string(unquoted(token));
}

class ProgramReader {
 public:
  ProgramReader(const CheckOptions& options, const Reports& reports)
      : target_(options.target), options_(options), reports_(reports) {
    for (const auto& [name, value] : options.symbols) {
      symbols_.set(name, value);
    }
    symbols_.set(next_free_vgpr, 0);
    symbols_.set(next_free_sgpr, 0);
    define_generation();
  }

  std::optional<Program> read(Module module) {
    const std::string file = module.name();
    const ExpansionSink sink = {[this](const Place& place) { statement(place); }, reports_.refused,
                                [this](const auto& inner) { program_.included.push_back(inner); }};
    const bool is_whole = expand(std::make_shared<const Module>(std::move(module)),
                                 options_.include_folders, symbols_, sink);
    const std::optional<Gpu> gpu = gpu_named(target_);
    if (!gpu) {
      const std::string problem = target_.empty()
                                      ? "the file has no .amdgcn_target, and no target was given"
                                      : "the file is for " + target_;
      const std::string message =
          fmt::format("{}; the target must be {}", problem, target_names(GpuVendor::amd));
      reports_.refused(target_place_ ? target_place_->diagnose(FindingKind::target, message)
                                     : Diagnostic{FindingKind::target, message, file, 1});
    }
    if (!gpu || !is_whole) {
      return std::nullopt;
    }
    program_.gpu = *gpu;
    std::ranges::for_each(program_.steps, [&](Step& step) { match_step(step); });
    evaluate_late_fields();
    program_.symbols = std::move(symbols_);
    link_branches(program_, reports_);
    check_descriptors(program_, reports_);
    check_metadata(program_, reports_);
    return std::move(program_);
  }

 private:
  // gfx942 is generation 9, minor 4, stepping 2.
  void define_generation() {
    const std::string_view name = target_;
    const std::string_view digits =
        name.substr(std::min(name.find_first_of("123456789"), name.size()));
    if (vendor_of(name) != GpuVendor::amd || digits.size() < 3) {
      return;
    }
    const std::size_t minor = digits.size() - 2;
    const auto set = [&](std::string_view symbol, std::string_view text, int base) {
      symbols_.set(symbol, parse_number<int>(text, base).value_or(0));
    };
    set(".amdgcn.gfx_generation_number", digits.substr(0, minor), 10);
    set(".amdgcn.gfx_generation_minor", digits.substr(minor, 1), 16);
    set(".amdgcn.gfx_generation_stepping", digits.substr(minor + 1), 16);
  }

  void statement(const Place& place) {
    switch (place.node.kind()) {
      case Kind::instruction:
        instruction(place);
        break;
      case Kind::label:
        label(place);
        break;
      case Kind::directive:
        directive(place);
        break;
      case Kind::block:
        block(place);
        break;
      default:
        heading(place);
    }
  }

  // A disassembly's "0000000000001600 <name>:" is a label.
  void heading(const Place& place) {
    std::string_view text = place.node.first().text();
    program_.directives.push_back({place, "", program_.steps.size()});
    if (remove_suffix(text, ">:")) {
      program_.labels.emplace(cut(text, "<"), program_.steps.size());
    }
  }

  void label(const Place& place) {
    const Node token = place.node.first();
    std::string name = symbol_name(token);
    if (token.kind() == Kind::number) {
      name = fmt::format("{}:{}", name, ++local_labels_[name]);
    } else if (symbols_.is_defined(name)) {
      throw Error(token.diagnose(FindingKind::name, fmt::format("'{}' is already defined", name)));
    }
    symbols_.define_label(name);
    program_.labels[name] = program_.steps.size();
    program_.directives.push_back({place, std::move(name), program_.steps.size()});
  }

  // Many arguments are not expressions, such as a section's flags.
  std::optional<std::int64_t> value_if_any(Node argument) const {
    try {
      return argument.kind() == Kind::string ? std::nullopt : symbols_.evaluate(argument);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  // An invalid instruction still counts as a step, so that dropping it does not cause a false
  // hazard.
  void instruction(const Place& place) {
    Step& step = program_.steps.emplace_back(Step{place, {}, {}});
    step.instruction = read_instruction(place.node, symbols_);
    for (Operand& operand : step.instruction.operands) {
      if (operand.kind == Operand::Kind::registers) {
        count_registers(operand.registers);
      } else if (operand.kind == Operand::Kind::name && is_digit(operand.name[0])) {
        const std::string number = operand.name.substr(0, operand.name.size() - 1);
        operand.name = fmt::format("{}:{}", number,
                                   local_labels_[number] + (operand.name.back() == 'f' ? 1 : 0));
      }
    }
  }

  void count_registers(const Registers& used) {
    const bool is_sgpr = used.file == File::scalar && used.first < scalar::flat_scratch;
    if (is_sgpr || used.file == File::vgpr) {
      const std::string_view counter = is_sgpr ? next_free_sgpr : next_free_vgpr;
      symbols_.set(counter, std::max<std::int64_t>(symbols_.value_of(counter).value_or(0),
                                                   used.first + used.count));
    }
  }

  void directive(const Place& place) {
    const std::string name = lower_case(place.node.first().text());
    require_known_directive(place.node, name);
    Directive& kept =
        program_.directives.emplace_back(Directive{place, name, program_.steps.size()});
    for (const Node argument : arguments_of(place.node)) {
      kept.values.push_back(value_if_any(argument));
      kept.spellings.push_back(kept.values.back() ? "" : symbols_.spelling_of(argument));
    }
    if (emits_words(name)) {
      program_.steps.push_back({place, {}, {}});
    } else if (name == ".amdgcn_target") {
      const std::string triple = symbol_name(only_argument(place.node));
      const std::string_view with_features = target_in_triple(triple);
      target_ = with_features.substr(0, with_features.find_first_of(":+"));
      target_ = target_.empty() ? triple : target_;
      target_place_ = place;
      define_generation();
    }
  }

  void block(const Place& place) {
    const std::string name = lower_case(place.node.first_token().text());
    if (name == ".amdgpu_metadata") {
      program_.metadata.push_back(place);
      return;
    }
    program_.directives.push_back({place, name, program_.steps.size()});
    if (name == ".amdhsa_kernel") {
      descriptor(place);
    }
  }

  void descriptor(const Place& place) {
    Descriptor read = {symbol_name(only_argument(place.node.first())), place};
    for (const Node line : place.node.first().next().children()) {
      std::string_view name = line.first().text();
      if (!remove_prefix(name, ".amdhsa_")) {
        throw Error(line.diagnose(FindingKind::descriptor,
                                  "a descriptor can contain only .amdhsa_ fields"));
      }
      const Descriptor::Field field = {{place.source, line},
                                       symbols_.evaluate(only_argument(line))};
      if (!read.fields.emplace(name, field).second) {
        reports_.refused(
            field.place.diagnose(FindingKind::descriptor, "this field is given twice"));
      }
    }
    program_.descriptor_of_kernel.emplace(read.kernel, program_.descriptors.size());
    program_.descriptors.push_back(std::move(read));
  }

  // A compiler defines a kernel's register counts after its descriptor.
  void evaluate_late_fields() {
    for (Descriptor& descriptor : program_.descriptors) {
      for (auto& [name, field] : descriptor.fields) {
        try {
          field.value = field.value ? field.value : symbols_.evaluate(field.place.node.last());
        } catch (const Error& error) {
          reports_.refused(
              field.place.diagnose(FindingKind::expression, error.diagnostic().message));
        }
      }
    }
  }

  void match_step(Step& step) const {
    if (step.instruction.mnemonic.empty()) {
      return;
    }
    Verdict verdict = match(step.instruction, program_.gpu);
    if (const std::optional<Complaint>& complaint = verdict.complaint) {
      Diagnostic finding =
          step.place.diagnose(complaint->kind, complaint->message, complaint->column);
      // A nop that is shorter than its author meant matters only if it leaves a hazard.
      if (verdict.match && verdict.match->name == "s_nop") {
        finding.severity = Severity::warning;
      }
      (verdict.match ? reports_.accepted : reports_.refused)(std::move(finding));
    }
    step.match = std::move(verdict.match).value_or(Match());
  }

  std::string target_;
  std::optional<Place> target_place_;
  const CheckOptions& options_;
  const Reports& reports_;
  Symbols symbols_;
  std::map<std::string, int> local_labels_;  // How often each numeric label has been defined.
  Program program_;
};

}  // namespace

std::string Step::describe() const {
  return fmt::format("'{}' at {}", instruction.mnemonic,
                     origin ? fmt::format("{}:{}", origin->file, origin->line) : place.describe());
}

void throw_if_error(Diagnostic finding) {
  if (finding.severity == Severity::error) {
    throw Error(std::move(finding));
  }
}

std::optional<std::int64_t> Descriptor::value_of(std::string_view field) const {
  const auto found = fields.find(field);
  return found == fields.end() ? std::nullopt : found->second.value;
}

std::string_view target_in_triple(std::string_view triple) {
  while (!triple.empty() && vendor_of(triple) != GpuVendor::amd) {
    triple = cut(triple, "-");
  }
  return triple;
}

std::optional<Program> read_program(Module module, const CheckOptions& options,
                                    const Reports& reports) {
  return within_memory("read it", std::string(module.name()),
                       [&] { return ProgramReader(options, reports).read(std::move(module)); });
}

}  // namespace warpsmith::amdgcn
