#include "tile/blackwell/tcgen05.hpp"

#include <fmt/core.h>

#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::tile {

void require_tcgen05(Builder& k, std::string_view part, Location where) {
  const Target target = k.ptx(where).target();
  if (!ptx::has_tcgen05(target)) {
    throw Error(FindingKind::target,
                fmt::format("{} needs a target with tcgen05, such as sm_100a, but the target is {}",
                            part, target.name()),
                where);
  }
}

void require_issuing_thread(Builder& k, std::string_view call, Location where) {
  require_part(parts_of(k).tensor_memory.is_issuing,
               fmt::format("{} is for the one thread that issues the products; call it within "
                           "TensorMemory::issue",
                           call),
               where);
}

void require_warps_with_tensor_memory(Builder& k, std::string_view call, Location where) {
  const PartState& parts = parts_of(k);
  require_part(parts.tensor_memory.is_allocated,
               fmt::format("{} needs allocated tensor memory; call it after k.set_up() or within "
                           "k.specialize(), and before free()",
                           call),
               where);
  require_part(!parts.is_in_one_thread,
               fmt::format("{} is for whole warps, but only one thread runs this code", call),
               where);
}

std::optional<Reg> receivers_of_commit(Builder& k, const std::set<int>& partners) {
  const int blocks = parts_of(k).tensor_memory.blocks;
  if (blocks == 1 && partners.size() == 1) {
    return std::nullopt;
  }
  const unsigned group = blocks == 2 ? 0b11 : 0b1;  // A pair's issuing block is the even one.
  Expr mask = 0;
  for (const int partner : partners) {
    mask = mask | (group << (ptx::cluster_ctarank ^ partner));
  }
  return k.let(cast(u16, mask), "receivers");
}

void commit_products(Builder& k, const Expr& mbarrier, std::optional<Reg> receivers) {
  using ptx::Mod;
  const Address<Reg> barrier = mem(in_register(k, mbarrier));
  const ptx::Mnemonic commit = ptx::tcgen05.commit[ptx::cta_group(parts_of(k).tensor_memory.blocks)]
                                                  [Mod::mbarrier_arrive_one][Mod::shared_cluster];
  if (receivers) {
    k << commit[Mod::multicast_cluster][b64](barrier, *receivers);
  } else {
    k << commit[b64](barrier);
  }
}

Reg in_even_block(Builder& k, const Expr& address) {
  const Reg own = in_register(k, address);
  const Reg rank = k.let(ptx::cluster_ctarank & ~1U);
  const Reg mapped = k.regs(u32, 1)[0];
  k << ptx::mapa.shared_cluster.u32(mapped, own, rank);
  return mapped;
}

}  // namespace warpsmith::tile
