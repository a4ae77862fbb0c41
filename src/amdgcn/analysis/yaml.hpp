// The YAML of kernel metadata: maps, lists and plain or quoted scalars, in block or flow style. It
// is read from the IR's entries, so that each value knows its line through any macro.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct Yaml {
  /// Returns null unless this is a map with that key.
  const Yaml* find(std::string_view wanted) const;
  std::optional<std::int64_t> integer() const;

  Node line;
  std::string key = {};  ///< Set for a member of a map.
  std::string text = {};
  std::vector<Yaml> children = {};
  std::string spelling =
      {};  ///< A scalar with its tag and quotes, or a flow group's first bracket.
};

/// `block` is `.amdgpu_metadata`. Throws an error of kind "metadata" at a line that it cannot read.
Yaml read_yaml(Node block);

}  // namespace warpsmith::amdgcn
