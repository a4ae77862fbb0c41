#include "harness/commands.hpp"

#include <cstdlib>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

namespace fs = std::filesystem;

fs::path source_path(const std::string& relative) {
  const char* moved = std::getenv("WARPSMITH_SOURCE_DIR");
  return fs::path(moved != nullptr ? moved : WARPSMITH_SOURCE_DIR) / relative;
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

Assembled assemble(const std::string& text, const std::string& target,
                   const std::vector<std::string>& options, const std::string& ptxas) {
  const bool is_retired = std::stoi(target.substr(target.find('_') + 1)) < 75;
  const std::string oldest = target.substr(0, target.find('_')) + "_75";
  const TempFolder folder;
  const std::string output = folder.write("out.cubin", "");
  std::vector<std::string> command = {ptxas, "-v",   "-arch=" + (is_retired ? oldest : target),
                                      "-o",  output, folder.write("in.ptx", text)};
  command.insert(command.end(), options.begin(), options.end());
  const CommandResult result = run_command(command);
  return {result.status == 0, result.out + result.err, result.status == 0 ? read_file(output) : "",
          result.status < 0};
}

}  // namespace warpsmith::test
