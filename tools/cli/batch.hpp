// Works on many assembly files at once, for `check` and `roundtrip`.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::cli {

struct BatchWork {
  /// Examines one file. It runs on several threads at once.
  std::function<std::vector<Diagnostic>(const std::string& path)> examine;
  /// These two run on the calling thread, in the order of the files. `fail` receives what `examine`
  /// throws, and each folder that cannot be read.
  std::function<void(const std::vector<Diagnostic>&)> finish;
  std::function<void(const std::exception&)> fail;
};

/// Examines each path, or for a folder, the `.ptx` and `.s` files under it. A long run reports its
/// progress, and a run over a folder or several files ends with a count of each kind of finding.
/// Returns the number of files.
std::size_t run_batch(const std::vector<std::string>& paths, const BatchWork& work);

}  // namespace warpsmith::cli
