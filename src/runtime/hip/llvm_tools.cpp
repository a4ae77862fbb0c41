// Assembles with llvm-mc and ld.lld, without writing a file.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/hip/assembler.hpp"
#include "runtime/hip/rocm_folder.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// LLVM before 15 has no code object version 5.
constexpr int oldest_release = 15;
constexpr int newest_release = 40;

struct Tools {
  std::string assembler;
  std::string linker;
};

bool is_installed(const std::string& program) {
  const auto is_in = [&](std::string_view folder) {
    return access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0;
  };
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "/usr/bin", ':'), is_in);
}

Assembly assemble(const Tools& tools, const AssemblyJob& job) {
  std::vector<std::string> command = {
      tools.assembler, "-triple=amdgcn-amd-amdhsa", "-mcpu=" + job.target, "-filetype=obj",
      fmt::format("--amdhsa-code-object-version={}", job.code_object_version)};
  for (const std::string& feature : job.features) {
    // A target spells "xnack-", and this option "-xnack".
    command.push_back(
        fmt::format("-mattr={}{}", feature.back(), feature.substr(0, feature.size() - 1)));
  }
  if (job.line_info) {
    command.emplace_back("-g");
  }
  CommandResult result = run_command(command, job.text);
  if (result.status == 0) {
    result = run_command({tools.linker, "-shared", "--no-undefined", "/proc/self/fd/0", "-o", "-"},
                         result.out);
  }
  return {result.status == 0 ? result.out : "", result.err};
}

}  // namespace

std::vector<Assembler> find_llvm_tools() {
  const std::string rocm = rocm_folder() + "/llvm/bin/";
  std::vector<Tools> candidates = {{rocm + "llvm-mc", rocm + "ld.lld"}};
  for (int release = newest_release; release >= oldest_release; --release) {
    candidates.push_back({fmt::format("llvm-mc-{}", release), fmt::format("ld.lld-{}", release)});
  }
  candidates.push_back({"llvm-mc", "ld.lld"});
  std::vector<Assembler> found;
  for (const Tools& tools : candidates) {
    if (is_installed(tools.assembler) && is_installed(tools.linker)) {
      found.push_back({tools.assembler + " with " + tools.linker,
                       [tools] { return run_command({tools.assembler, "--version"}).out; },
                       [tools](const AssemblyJob& job) { return assemble(tools, job); }});
    }
  }
  if (found.empty()) {
    throw Unavailable(fmt::format(
        "llvm-mc and ld.lld are neither in {} nor on the PATH, with or without a version", rocm));
  }
  return found;
}

}  // namespace warpsmith
