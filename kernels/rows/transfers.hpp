// One thread's move of consecutive elements between its registers and global memory.
//
// No load here is `ld.global.nc`. That promises that the data is constant while the kernel runs,
// but in a dependent launch the kernel starts while the one before it may still write.
#pragma once

#include <optional>

#include "rows/elements.hpp"

namespace warpsmith::kernels::rows {

struct Transfer {
  Address<Reg> address;
  Reg is_wanted;
  ptx::Mod cache;
};

/// By vectors of up to 16 bytes, to which the address is aligned. A load that is not wanted gives
/// `padding`, or with none, anything.
void load_aligned(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding);
void store_aligned(ptx::Builder& k, const Transfer& to, const Packed& from);

/// Gives 16 bytes at any element's address, whose offset is a multiple of 16. It reads both the
/// aligned 16 bytes in which they start and the next 16, so it may read that much on either side.
void load_shifted(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding);

/// One access for each element, and so at any element's address.
void load_by_element(ptx::Builder& k, const Packed& to, const Transfer& from,
                     std::optional<double> padding);
void store_by_element(ptx::Builder& k, const Transfer& to, const Packed& from);

}  // namespace warpsmith::kernels::rows
