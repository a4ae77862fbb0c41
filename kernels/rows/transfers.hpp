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

/// These use vectors of up to 16 bytes, and the address must be aligned to the vector. If
/// `is_wanted` is false, a load gives `padding`, or undefined values without it.
void load_aligned(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding);
void store_aligned(ptx::Builder& k, const Transfer& to, const Packed& from);

/// Loads 16 bytes from an element-aligned address, whose constant offset must be a multiple of 16.
/// It reads the aligned 16 bytes in which the data starts and the next 16, so it may read up to 16
/// extra bytes on either side.
void load_shifted(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding);

/// These use one access per element, so the address only needs element alignment.
void load_by_element(ptx::Builder& k, const Packed& to, const Transfer& from,
                     std::optional<double> padding);
void store_by_element(ptx::Builder& k, const Transfer& to, const Packed& from);

}  // namespace warpsmith::kernels::rows
