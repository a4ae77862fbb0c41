// What the parts for Blackwell share.
#pragma once

#include <set>
#include <string_view>

#include "tile/hopper/part_state.hpp"
#include "warpsmith/tile/tensor_memory.hpp"

namespace warpsmith::tile {

inline constexpr int tensor_memory_lanes = 128;
inline constexpr int tensor_memory_columns = 512;

/// Throws unless the target has the tcgen05 instructions.
void require_tcgen05(Builder& k, std::string_view part, Location where);

/// Throws unless the code is within `TensorMemory::issue`.
void require_issuing_thread(Builder& k, std::string_view call, Location where);

/// Throws unless the kernel's tensor memory is allocated, and the code is for whole warps.
void require_warps_with_tensor_memory(Builder& k, std::string_view call, Location where);

/// Emits the mask that makes a commit arrive in these blocks, each of which is this block's rank
/// XOR a number, and in those that they are paired with. This block alone needs no mask.
std::optional<Reg> receivers_of_commit(Builder& k, const std::set<int>& partners);

/// Emits `tcgen05.commit`.
void commit_products(Builder& k, const Expr& mbarrier, std::optional<Reg> receivers);

/// Emits a `mapa` from an address in this block to the same one in the even block of its pair.
Reg in_even_block(Builder& k, const Expr& address);

}  // namespace warpsmith::tile
