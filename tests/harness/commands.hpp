// Files and other programs, for the tests and for the sweep.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/files.hpp"
#include "warpsmith/support/process.hpp"

namespace warpsmith::test {

/// A path from the root of the source tree.
std::filesystem::path source_path(const std::string& relative);

/// A folder that is removed with its contents.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

struct Assembled {
  bool is_accepted;
  std::string log;
  std::string cubin;
  bool is_crash;
};

/// Runs `ptxas -v`. A target that it has retired is built for the oldest that it has not.
Assembled assemble(const std::string& text, const std::string& target,
                   const std::vector<std::string>& options = {},
                   const std::string& ptxas = "ptxas");

}  // namespace warpsmith::test
