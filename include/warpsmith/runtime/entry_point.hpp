// What a kernel declares about its parameters and its launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith {

struct EntryPoint {
  struct Parameter {
    std::string name;
    std::size_t size;
    Type type = b8;          ///< Stays b8 unless the parameter is declared as a scalar.
    std::size_t offset = 0;  ///< Where it starts when all the parameters are packed together.
  };

  std::string name;
  std::vector<Parameter> parameters = {};
  std::optional<Dim3> required_block = {};
  std::optional<Dim3> largest_block = {};
  std::optional<Dim3> required_cluster = {};
  std::uint32_t static_shared_bytes = 0;
  std::optional<Target> amd_target = {};  ///< Empty for PTX.
};

}  // namespace warpsmith
