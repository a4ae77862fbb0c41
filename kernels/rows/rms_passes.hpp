// The two passes over a row that all forms of RMSNorm share.
#pragma once

#include <functional>

#include "rows/team.hpp"

namespace warpsmith::kernels::rows {

struct Normalization {
  Row source;  ///< Where the second pass can read the elements again.
  Vector weight;
  Reg epsilon;
};

/// Returns the elements to normalize.
using FirstPass = std::function<Fragment(const Chunk&)>;

/// Returns an access's results in f32. It must be called once for each access, in order.
using Normalized = std::function<Regs(const Access&)>;

/// Stores a chunk's results.
using SecondPass = std::function<void(const Chunk&, const Normalized&)>;

void normalize(ptx::Builder& k, const Team& team, const Normalization& of,
               const FirstPass& first_pass, const SecondPass& second_pass);

}  // namespace warpsmith::kernels::rows
