#include "runtime/modules/module_warnings.hpp"

#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "runtime/cuda/ptxas_log.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith {
namespace {

std::vector<std::string> losses_in(const PtxasLog& log) {
  std::vector<std::string> losses;
  std::set<std::string> causes;
  for (const PtxasMessage& message : log.messages) {
    // Some messages are repeated for each instruction, and differ only in the line number.
    const std::string cause = message.text.substr(0, message.text.find(" around line"));
    if (message.is_loss && causes.insert(cause).second) {
      losses.push_back(message.code.empty() ? message.text
                                            : fmt::format("({}) {}", message.code, message.text));
    }
  }
  for (const FunctionUsage& function : log.functions) {
    if (function.spills()) {
      losses.push_back(describe_spills(function));
    }
  }
  return losses;
}

}  // namespace

std::optional<Diagnostic> loss_of_speed(std::string_view log, const std::string& file) {
  const std::vector<std::string> losses = losses_in(read_ptxas_log(log));
  if (losses.empty()) {
    return std::nullopt;
  }
  return Diagnostic{.kind = FindingKind::performance,
                    .message = losses.front(),
                    .file = file,
                    .notes = {losses.begin() + 1, losses.end()},
                    .severity = Severity::warning};
}

ModuleWarnings::ModuleWarnings(std::shared_ptr<const ModuleContents> contents, std::string_view log,
                               FindingSink sink)
    : contents_(std::move(contents)),
      sink_(std::move(sink)),
      has_spill_counts_(!read_ptxas_log(log).functions.empty()) {
  if (const std::optional<Diagnostic> loss = loss_of_speed(log, contents_->name)) {
    sink_.report(*loss);
  }
}

void ModuleWarnings::check_local_memory(const std::string& kernel, std::uint32_t bytes) const {
  if (bytes > 0 && !has_spill_counts_ && !contents_->has_own_stack) {
    warn(FindingKind::performance,
         fmt::format("'{}' spills registers to local memory: {} bytes per thread", kernel, bytes));
  }
}

void ModuleWarnings::check_formats(const CompiledSignature& signature) const {
  check_fp8_formats(signature.kernel, signature.declared);
  const EntryPoint& entry = contents_->entry_point(signature.kernel);
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    if (is_misread(entry, i, signature.parameters[i].type)) {
      warn(FindingKind::argument,
           fmt::format("in the signature of '{}', {}", entry.name,
                       describe_misreading(entry, i, signature.parameters[i].type)));
    }
  }
}

void ModuleWarnings::check_fp8_formats(const std::string& kernel,
                                       const Signature& signature) const {
  const std::optional<Target> target = Target::find(contents_->gfx_target);
  const bool wants_fnuz = target && target->has_fnuz_floats();
  for (const TensorSpec& tensor : signature.tensors) {
    if (contents_->uses_fp8 && is_8_bit_float(tensor.dtype) &&
        is_fnuz(tensor.dtype) != wants_fnuz) {
      warn(FindingKind::format,
           fmt::format("'{}' of '{}' is {}, but the fp8 instructions of {} work on {}, and read "
                       "its elements as {} their value",
                       tensor.name, kernel, to_string(tensor.dtype), contents_->gfx_target,
                       wants_fnuz ? "e4m3fnuz or e5m2fnuz" : "e4m3 or e5m2",
                       wants_fnuz ? "half" : "twice"));
    }
  }
}

void ModuleWarnings::warn(FindingKind kind, std::string message) const {
  sink_.report({.kind = kind,
                .message = std::move(message),
                .file = contents_->name,
                .severity = Severity::warning});
}

}  // namespace warpsmith
