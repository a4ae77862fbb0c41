// Where in the program this thread called CUDA from.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {

/// The file of the program or the library that made the call.
std::string calling_object();

/// The source line is known if the program was built with `-g` and addr2line is installed.
class CallSite {
 public:
  /// `call` is how a note names the call.
  explicit CallSite(std::string call);

  /// The call becomes the location of a finding that has none, and otherwise a note.
  void add_to(Diagnostic& finding) const;

 private:
  std::string call_;
  std::string object_;
  std::vector<SourceFrame> frames_;
};

}  // namespace warpsmith::sanitize
