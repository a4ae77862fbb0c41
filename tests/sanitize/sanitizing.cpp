#include "sanitize/sanitizing.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::string fingerprint_of(const Words& arguments) {
  std::string inputs = run_command({"nvcc", "--version"}).out;
  for (const std::string& argument : arguments) {
    inputs += argument + '\n';
    if (argument.starts_with(sanitize_source("")) && fs::is_regular_file(argument)) {
      inputs += read_file(argument);
      for (const char* extension : {".cuh", ".h", ".hpp"}) {
        for (const fs::path& header : files_under(fs::path(argument).parent_path(), extension)) {
          inputs += read_file(header);
        }
      }
    }
  }
  return fmt::format("{:016x}", std::hash<std::string>()(inputs));
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

std::string sanitize_source(const std::string& name) {
  return source_path("tests/sanitize/" + name);
}

std::string built_by_nvcc(const Words& arguments) {
  const std::string path = WARPSMITH_PROGRAMS_DIR "/" + fingerprint_of(arguments);
  if (!fs::exists(path)) {
    fs::create_directories(WARPSMITH_PROGRAMS_DIR);
    // Another test may be building the same program.
    const std::string draft = fmt::format("{}-{}", path, getpid());
    Words command = {"nvcc", "-o", draft};
    append(command, arguments);
    const CommandResult result = run_command(command);
    INFO(join(command, " ") << '\n' << result.out << result.err);
    REQUIRE(result.status == 0);
    fs::rename(draft, path);
  }
  return path;
}

std::string cuda_program(const std::string& name, const Words& flags) {
  Words arguments = {sanitize_source(name), "-cudart", "shared", "-lineinfo", "-std=c++20"};
  if (std::ranges::none_of(flags, [](const std::string& flag) {
        return flag.starts_with("-arch") || flag.starts_with("-gencode");
      })) {
    arguments.emplace_back("-gencode=arch=compute_90a,code=compute_90a");
  }
  for (const std::string& flag : flags) {
    append(arguments, flag == "-lcuda" ? Words{"-L" WARPSMITH_SUBSTITUTES_DIR, "-l:libcuda.so.1",
                                               "-Xlinker=--allow-shlib-undefined"}
                                       : Words{flag});
  }
  return built_by_nvcc(arguments);
}

CommandResult sanitized(const Words& command, const Words& options, const Words& environment,
                        std::string_view input) {
  Words arguments = {"sanitize"};
  append(arguments, options);
  arguments.emplace_back("--");
  append(arguments, command);
  // In a build with ASan, it would report what the shell and Python leak.
  Words variables = {"ASAN_OPTIONS=detect_leaks=0"};
  append(variables, environment);
  return run_with(variables, "warpsmith", arguments, input);
}

std::string place_of(const std::string& name, std::string_view marker) {
  const std::string text = read_file(sanitize_source(name));
  const std::size_t at = text.find(marker);
  INFO(name << " must contain exactly one '" << marker << "'");
  REQUIRE((at != std::string::npos && at == text.rfind(marker)));
  const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
  return fmt::format("{}:{}", fs::path(name).filename().string(), line);
}

}  // namespace warpsmith::test
