// The PTX that NVIDIA ships in its libraries, which corpus/toolkit_sample.sh collects.
#include <cstdlib>
#include <map>

#include "harness/harness.hpp"
#include "harness/lifted.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/lift.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkit_files() {
  const char* folder = std::getenv("WARPSMITH_TOOLKIT_PTX");
  return folder == nullptr ? std::vector<fs::path>() : files_under(folder, ".ptx");
}

constexpr const char* why_no_sample = "only ./dev test --full takes it, from an installed toolkit";

TEST_CASE("the toolkit's PTX round-trips, has no error, and lifts") {
  SKIP_UNLESS(!toolkit_files().empty(), why_no_sample);
  for (const fs::path& path : toolkit_files()) {
    INFO(path);
    const std::string text = read_file(path);
    const ptx::Module module = ptx::parse(text, path.string());
    CHECK((ptx::emit(module) == text));
    for (const Diagnostic& finding : ptx::check(module)) {
      INFO(to_string(finding));
      CHECK(finding.severity == Severity::warning);
    }
    CHECK_NOTHROW(ptx::lift(module));
  }
}

TEST_CASE("a file from each of the toolkit's libraries gives the same machine code once lifted") {
  SKIP_UNLESS(!toolkit_files().empty(), why_no_sample);
  NEEDS_TOOL("ptxas-13.5");
  // The file nearest to this size is taken, because the C++ compiler needs long for larger ones.
  const auto distance = [](const std::string& text) {
    return std::abs(std::ssize(text) - 200'000);
  };
  std::map<fs::path, std::string> chosen;
  for (const fs::path& path : toolkit_files()) {
    const std::string text = read_file(path);
    if (text.find(".entry") != std::string::npos) {
      std::string& nearest = chosen.try_emplace(path.parent_path(), text).first->second;
      nearest = distance(text) < distance(nearest) ? text : nearest;
    }
  }
  for (const auto& [library, text] : chosen) {
    INFO(library);
    const std::string rebuilt =
        run_lifted({ptx::lift(ptx::parse(text))}, "ptx", "emit(module.ir())").at(0);
    CHECK((machine_code(rebuilt, "ptxas-13.5") == machine_code(text, "ptxas-13.5")));
  }
}

}  // namespace
}  // namespace warpsmith::test
