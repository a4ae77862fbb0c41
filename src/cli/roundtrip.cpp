#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "support/text.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_under(const std::string& path) {
  if (!fs::is_directory(path)) {
    return {path};
  }
  std::vector<std::string> files;
  std::size_t amdgcn_files = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (!entry.is_directory() && entry.path().extension() == ".ptx") {
      files.push_back(entry.path().string());
    }
    amdgcn_files += entry.path().extension() == ".s" ? 1 : 0;
  }
  if (amdgcn_files > 0) {
    fmt::print(stderr, "warpsmith: note: skipping {} in '{}': this release reads only PTX\n",
               count_of(amdgcn_files, "AMDGCN file"), path);
  }
  if (files.empty()) {
    fail_usage(fmt::format("there is no .ptx file in '{}'", path));
  }
  std::ranges::sort(files);
  return files;
}

void roundtrip_file(const std::string& path) {
  const Input input = read_ptx(path);
  const std::string emitted = ptx::emit(ptx::parse(input.text, input.name));
  if (emitted != input.text) {
    const auto offset = std::ranges::mismatch(input.text, emitted).in1 - input.text.begin();
    throw Error(SyntaxTree(input.name, input.text)
                    .diagnose_offset(static_cast<std::size_t>(offset), "roundtrip",
                                     "the emitted text differs from here on"));
  }
}

}  // namespace

int roundtrip(const std::vector<std::string>& paths) {
  Tally tally;
  for (const std::string& path : paths) {
    for (const std::string& file : files_under(path)) {
      try {
        roundtrip_file(file);
        tally.pass();
      } catch (const Error& error) {
        tally.fail(error);
      }
    }
  }
  return tally.finish();
}

}  // namespace warpsmith::cli
