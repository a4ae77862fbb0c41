#include "command_line.hpp"

int main(int argc, char** argv) {
  std::error_code unknown;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  return warpsmith::cli::run_command_line(argc, argv, folder / WARPSMITH_SUBSTITUTES_FROM_PROGRAM);
}
