#include "harness/harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/text.hpp"

namespace warpsmith::test {

namespace fs = std::filesystem;

void announce_skip(std::string_view reason) {
  std::cout << "SKIPPED because " << reason << '\n';
}

bool has_tool(const std::string& name) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
    return access((fs::path(folder) / name).c_str(), X_OK) == 0;
  });
}

std::string why_no_hopper() {
  try {
    const std::string target = Device::cuda().info().target;
    return target == "sm_90a" ? "" : "the GPU is " + target + ", not Hopper";
  } catch (const Unavailable& error) {
    return "there is no GPU: " + error.diagnostic().message;
  }
}

bool is_full_run() {
  return std::getenv("WARPSMITH_FULL_TESTS") != nullptr;
}

fs::path source_path(const std::string& relative) {
  const char* moved = std::getenv("WARPSMITH_SOURCE_DIR");
  return fs::path(moved != nullptr ? moved : WARPSMITH_SOURCE_DIR) / relative;
}

std::vector<fs::path> files_under(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Diagnostic error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  FAIL("nothing was thrown");
  return {};
}

bool has(const std::string& text, std::string_view part) {
  const bool is_found = text.find(part) != std::string::npos;
  if (!is_found) {
    UNSCOPED_INFO("the text is: " << text.substr(0, 4000));
  }
  return is_found;
}

TempFolder::TempFolder() {
  std::string pattern = (fs::temp_directory_path() / "warpsmith-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Unavailable("cannot make a temporary folder");
  }
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return (path_ / name).string();
}

CommandResult run_command(const std::vector<std::string>& arguments, std::string_view input) {
  const TempFolder folder;
  const std::array streams = {folder.write("in", input), folder.write("out", ""),
                              folder.write("err", "")};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int descriptor = 0; descriptor < 3; ++descriptor) {
    posix_spawn_file_actions_addopen(&actions, descriptor, streams.at(descriptor).c_str(), O_RDWR,
                                     0);
  }
  std::vector<std::string> words = arguments;
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, words[0].c_str(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child) {
    throw Unavailable("cannot run " + arguments[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams[1]),
          read_file(streams[2])};
}

Assembled assemble(const std::string& text, const std::string& architecture,
                   const std::vector<std::string>& options) {
  const TempFolder folder;
  const std::string output = folder.write("out.cubin", "");
  std::vector<std::string> command = {"ptxas", "-v",   "-arch=" + architecture,
                                      "-o",    output, folder.write("in.ptx", text)};
  command.insert(command.end(), options.begin(), options.end());
  const CommandResult result = run_command(command);
  return {result.status == 0, result.out + result.err, result.status == 0 ? read_file(output) : ""};
}

std::vector<std::string> disassemble(const Assembled& assembled) {
  INFO(assembled.log);
  REQUIRE(assembled.is_accepted);
  const TempFolder folder;
  const CommandResult result =
      run_command({"nvdisasm", "-c", folder.write("in.cubin", assembled.cubin)});
  REQUIRE(result.status == 0);
  std::vector<std::string> lines;
  for (const std::string_view untrimmed : split(result.out, '\n')) {
    const std::string_view line = trim(untrimmed);
    if (line.starts_with("/*")) {
      lines.emplace_back(trim(line.substr(line.find("*/") + 2)));
    } else if (line.starts_with(".L")) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

}  // namespace warpsmith::test
