#include "runtime/modules/module_warnings.hpp"

#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to ...
// ptxas info    : Function properties for gemm
//     24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads
constexpr std::string_view code_mark = "(C75";
constexpr std::string_view loss_mark = "Potential Performance Loss";
constexpr std::string_view function_mark = "Function properties for ";
constexpr std::string_view frame_mark = "bytes stack frame, ";
constexpr std::string_view no_spill = "0 bytes spill stores, 0 bytes spill loads";

std::vector<std::string> losses_in(std::string_view log) {
  std::vector<std::string> losses;
  std::set<std::string_view> causes;
  std::string_view function;
  for (std::string_view line : split(log, '\n')) {
    if (const std::size_t start = std::min(line.find(code_mark), line.find(loss_mark));
        start != std::string_view::npos) {
      const std::string_view message = trim(line.substr(start));
      // Some come once for each instruction, and differ only in its line.
      if (causes.insert(message.substr(0, message.find(" around line"))).second) {
        losses.emplace_back(message);
      }
    } else if (const std::string_view name = cut(line, function_mark); !name.empty()) {
      function = trim(name);
    } else if (const std::string_view spills = cut(line, frame_mark);
               !spills.empty() && !spills.starts_with(no_spill)) {
      losses.push_back(
          fmt::format("'{}' spills registers to local memory: {}", function, trim(spills)));
    }
  }
  return losses;
}

}  // namespace

std::optional<Diagnostic> loss_of_speed(std::string_view log, const std::string& file) {
  const std::vector<std::string> losses = losses_in(log);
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
                               WarningHandler warn)
    : contents_(std::move(contents)),
      warn_(std::move(warn)),
      has_spill_counts_(log.find(frame_mark) != std::string_view::npos) {
  if (const std::optional<Diagnostic> loss = loss_of_speed(log, contents_->name)) {
    warn_(*loss);
  }
}

void ModuleWarnings::check_local_memory(const std::string& kernel, std::uint32_t bytes) const {
  if (bytes > 0 && !has_spill_counts_ && !contents_->has_own_stack) {
    warn(FindingKind::performance,
         fmt::format("'{}' spills registers to local memory: {} bytes a thread", kernel, bytes));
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
  const bool wants_fnuz = contents_->gfx_target == "gfx942";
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
  warn_({.kind = kind,
         .message = std::move(message),
         .file = contents_->name,
         .severity = Severity::warning});
}

}  // namespace warpsmith
