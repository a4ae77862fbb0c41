#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "warpsmith/support/finding_kind.hpp"

namespace warpsmith {

/// A line of C++ source. As a defaulted last argument, it captures the caller's line.
struct Location {
  const char* file = "";
  int line = 0;

  static constexpr Location here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

/// An error means that the assembler rejects the file, or that a GPU can hang or compute a wrong
/// result. A warning is probably harmless, or concerns a rule that vendors' own code breaks.
enum class Severity : std::uint8_t { error, warning };

/// One step in the chain of calls, inlined or not, that leads to an instruction.
struct SourceFrame {
  friend bool operator==(const SourceFrame&, const SourceFrame&) = default;

  std::string file;
  int line = 0;
  int column = 0;
  std::string function = {};  ///< The one that has this line, demangled. It may be unknown.
  bool is_library = false;    ///< The file is a header of the CUDA toolkit, CCCL or the system.
};

/// The innermost frame of the user's own code, or else of any code. Null if there is no frame.
const SourceFrame* users_frame(const std::vector<SourceFrame>& frames);

/// One problem, and where it is. A line or column of 0 is unknown.
struct Diagnostic {
  FindingKind kind = FindingKind::argument;
  std::string message;
  std::string file = {};
  int line = 0;
  int column = 0;
  std::string source_line = {};
  std::vector<std::string> notes = {};
  Severity severity = Severity::error;
  std::string kernel = {};  ///< The enclosing kernel or function, if it is known.
  std::string origin = {};  ///< "gemm.cpp:42": the source line that the instruction came from.
  /// For a finding of the CPU device, the source lines of the instruction, innermost first.
  std::vector<SourceFrame> frames = {};
  std::vector<SourceFrame> other_frames = {};  ///< The same for the other access of a conflict.
};

/// Formats `file:line:column: error: message [kind]`, then the source line with a caret, then the
/// notes.
std::string to_string(const Diagnostic& diagnostic);

/// The base of every exception that Warpsmith throws. `what()` is the whole diagnostic, ready to
/// print.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);
  Error(FindingKind kind, std::string message);
  Error(FindingKind kind, std::string message, Location where);

  const Diagnostic& diagnostic() const { return *diagnostic_; }
  virtual Category category() const { return info_of(diagnostic_->kind).category; }

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  // Shared, so that copying cannot throw.
};

/// Thrown when the machine lacks a driver, a GPU, a library or a requested file.
class Unavailable : public Error {
 public:
  explicit Unavailable(std::string message);
};

}  // namespace warpsmith
