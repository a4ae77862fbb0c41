#pragma once

#include <vector>

#include "catalog.hpp"

namespace warpsmith::bench {

struct Trial {
  kernels::GemmConfig config;
  double microseconds;
};

/// Verifies and times the likeliest candidates, and gives them fastest first. Throws if there is
/// none, or if one gives a wrong result.
std::vector<Trial> try_candidates(const Stream& stream, const LibraryKernel& kernel,
                                  Problem problem, std::size_t most);

}  // namespace warpsmith::bench
