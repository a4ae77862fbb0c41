// Warnings about a module that loads and runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/binding/compiled_signature.hpp"
#include "runtime/findings/sink.hpp"

namespace warpsmith {

/// One warning for all the spills and C75xx messages in a verbose log of `ptxas` or of the driver.
std::optional<Diagnostic> loss_of_speed(std::string_view log, const std::string& file);

class ModuleWarnings {
 public:
  /// Reports the performance problems in the compiler's log.
  ModuleWarnings(std::shared_ptr<const ModuleContents> contents, std::string_view log,
                 FindingSink sink);

  /// The driver gives no log for a module that it finds in its own cache. A spill can still be
  /// detected, as local memory that the text does not declare.
  void check_local_memory(const std::string& kernel, std::uint32_t bytes) const;
  /// Warns of arguments whose bits the kernel seems to read as another kind of number. These are
  /// not errors, because the kernel may convert them before it uses them.
  void check_formats(const CompiledSignature& signature) const;

 private:
  void check_fp8_formats(const std::string& kernel, const Signature& signature) const;
  void warn(FindingKind kind, std::string message) const;

  std::shared_ptr<const ModuleContents> contents_;
  FindingSink sink_;
  bool has_spill_counts_;
};

}  // namespace warpsmith
