// Compares what a kernel loads from its argument segment with what the metadata puts there.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

struct ArgumentBytes {
  std::optional<std::int64_t> segment_size;
  std::map<std::int64_t, std::int64_t> ends;  ///< The end of each argument, by its offset.
};

/// Reports the first word that the kernel loads at a constant offset and then uses, although no
/// argument lies there.
void check_argument_loads(const Program& program, const Descriptor& descriptor,
                          const ArgumentBytes& arguments, const Report& report);

}  // namespace warpsmith::amdgcn
