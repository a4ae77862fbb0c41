// A folder with a kernel, its inputs and its expected outputs. docs/cli.md gives the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "warpsmith/runtime/launch_case.hpp"

namespace warpsmith {

struct Expectation {
  std::string bytes;
  std::optional<Type> dtype;
  double rtol = 0;
  double atol = 0;
};

struct CaseMap {
  std::string buffer;
  TensorMapSpec spec;
};

struct CaseBuffer {
  std::size_t size = 0;
  std::optional<std::string> content;  ///< If empty, every byte is `fill`.
  std::byte fill = {};
  std::optional<Expectation> expectation;
  std::vector<CaseMap> tensor_maps;  ///< They are encoded into the start of the buffer.
  bool is_written_by_previous = false;
};

struct LaunchCase {
  struct BufferArgument {
    std::string buffer;
  };
  struct ScalarArgument {
    Type type;
    std::uint64_t bits;
  };
  using Member = std::variant<BufferArgument, ScalarArgument, CaseMap>;

  /// One value, or a struct's members at their offsets.
  struct Argument {
    std::vector<std::pair<std::size_t, Member>> members = {};
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool is_struct = false;
  };

  std::filesystem::path launch_path;
  std::filesystem::path kernel_path;
  std::vector<std::filesystem::path> data_paths;
  std::string text;
  std::string kernel;
  LaunchConfig config;
  std::map<std::string, CaseBuffer> buffers;
  std::vector<Argument> arguments;
};

/// Takes the folder, or its launch.json.
LaunchCase read_launch_case(const std::filesystem::path& path);

/// Throws an `Error` for a finding, or for the first buffer that differs. Returns how many
/// buffers it compared.
int run_launch_case(const LaunchCase& launch, const Device& device);

}  // namespace warpsmith
