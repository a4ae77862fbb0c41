#include "amdgcn/checking.hpp"

#include "support/text.hpp"

namespace warpsmith::test {

CommandResult run_llvm_mc(const std::string& text, const std::string& target,
                          const std::vector<std::string>& options) {
  const std::vector<std::string_view> parts = split(target, ':');
  std::vector<std::string> command = {"llvm-mc-22", "-triple=amdgcn-amd-amdhsa",
                                      "-mcpu=" + std::string(parts[0])};
  for (const std::string_view feature : std::span(parts).subspan(1)) {
    command.push_back("-mattr=" +
                      (feature.back() + std::string(feature.substr(0, feature.size() - 1))));
  }
  command.insert(command.end(), options.begin(), options.end());
  return run_command(command, text);
}

}  // namespace warpsmith::test
