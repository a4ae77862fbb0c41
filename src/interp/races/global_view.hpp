// What is known of global memory during a launch.
//
// A cluster records its accesses in a view of its own, and hands them to the grid when its turn
// ends. A cluster that runs ahead of its turn therefore changes nothing that another thread reads.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "interp/memory/earlier_work.hpp"
#include "interp/races/histories.hpp"

namespace warpsmith::interp {

/// For each address, the clock that strong writes to it have released.
using Published = std::unordered_map<std::uint64_t, SharedClock>;

struct GlobalShadow {
  static constexpr std::uint64_t page_bytes = 512;
  using Page = std::array<History, page_bytes / 4>;

  /// Clears the histories of memory that has been freed, since it may be allocated again.
  void forget(std::uint64_t address, std::uint64_t size);
  std::size_t bytes() const { return histories.bytes() + pages.size() * sizeof(Page); }

  Histories histories;
  std::unordered_map<std::uint64_t, Page> pages;
  Published published;
  TouchedBytes touched;
  Reaches reaches;
};

class GlobalView : public GlobalShadow {
 public:
  /// Returns where to put the bytes of a write that must not reach `memory` until `hand_over`.
  std::byte* defer_write(std::byte* memory, std::size_t size);

  /// Notes that the cluster has ended, and that a warp never used the values of one of its loads.
  void end() { has_ended_ = true; }
  void note_unused(Site load) { unused_loads_.emplace(load.step, load.block, load.warp); }

  /// Moves everything to the grid, and leaves this view empty.
  void hand_over(GlobalShadow& grid, EpochTrees& trees);

 private:
  struct DeferredWrite {
    std::byte* memory;
    std::size_t size;
  };

  bool translate_page(Page& page, Histories& grids);
  void hand_over_page(const Page& own, Page& theirs, Histories& grids);
  History merged(History own, History theirs, Histories& grids);

  std::vector<DeferredWrite> deferred_writes_;
  std::vector<std::byte> deferred_bytes_;
  bool has_ended_ = false;
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> unused_loads_;
  Clock released_;  // All that the cluster has released to the grid.
  Histories::List own_list_;
  Histories::List their_list_;
  std::vector<Touch> merged_touches_;
};

}  // namespace warpsmith::interp
