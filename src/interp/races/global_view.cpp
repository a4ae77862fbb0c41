#include "interp/races/global_view.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpsmith::interp {
namespace {

// This keeps the time of a launch linear when every block reads a word and then sets a flag.
constexpr std::size_t most_touches_kept = 16;

// Nothing can be ordered after an orphan, so it races with whatever the other access would.
bool stands_for(const Touch& orphan, const Touch& other) {
  return orphan.is_orphan && (other.bytes & ~orphan.bytes) == 0 && orphan.use == other.use &&
         orphan.strength <= other.strength && orphan.path != Path::volatile_data &&
         other.path != Path::volatile_data;
}

// Lanes that share a word, as with 16-bit elements, need not be told apart in an orphan.
bool absorbs(Touch& earlier, const Touch& touch) {
  if (!earlier.is_orphan || !touch.is_orphan || earlier.epoch.actor != touch.epoch.actor ||
      earlier.step != touch.step || earlier.use != touch.use) {
    return false;
  }
  earlier.bytes |= touch.bytes;
  return true;
}

void add_touch(std::vector<Touch>& touches, const Touch& touch) {
  if (touch.hides_earlier()) {
    for (Touch& earlier : touches) {
      earlier.bytes &= ~touch.bytes;
    }
    std::erase_if(touches, [](const Touch& earlier) { return earlier.bytes == 0; });
  }
  for (Touch& earlier : touches) {
    if (stands_for(earlier, touch) || absorbs(earlier, touch)) {
      return;
    }
  }
  std::erase_if(touches, [&](const Touch& earlier) { return stands_for(touch, earlier); });
  if (touches.size() >= most_touches_kept) {
    const auto newest = std::ranges::find_if(
        touches.rbegin(), touches.rend(),
        [](const Touch& earlier) { return !earlier.is_orphan && !earlier.hides_earlier(); });
    touches.erase(newest == touches.rend() ? touches.end() - 1 : newest.base() - 1);
  }
  touches.push_back(touch);
}

}  // namespace

void GlobalShadow::forget(std::uint64_t address, std::uint64_t size) {
  for_each_page(address, size, page_bytes, [&](std::uint64_t start, std::uint64_t bytes) {
    const auto page = pages.find(start / page_bytes);
    for (std::uint64_t at = start; page != pages.end() && at < start + bytes; at += 4) {
      histories.assign({&page->second.at(at % page_bytes / 4), 1}, History::empty);
    }
  });
}

std::byte* GlobalView::defer_write(std::byte* memory, std::size_t size) {
  deferred_writes_.push_back({memory, size});
  constexpr std::size_t first_bytes = 8192;
  deferred_bytes_.reserve(first_bytes);
  deferred_bytes_.resize(deferred_bytes_.size() + size);
  return &deferred_bytes_[deferred_bytes_.size() - size];
}

void GlobalView::hand_over(GlobalShadow& grid, EpochTrees& trees) {
  const std::byte* bytes = deferred_bytes_.data();
  for (const DeferredWrite& write : std::exchange(deferred_writes_, {})) {
    std::memcpy(write.memory, bytes, write.size);
    bytes += write.size;
  }
  for (const auto& [address, clock] : std::exchange(published, {})) {
    released_.join(clock->marked(Mark::none));
    SharedClock& theirs = grid.published[address];
    Clock all = clock->exported(trees);
    if (theirs != nullptr) {
      all.join(*theirs);
    }
    theirs = std::make_shared<const Clock>(std::move(all));
  }
  while (!pages.empty()) {
    auto page = pages.extract(pages.begin());
    if (!grid.pages.contains(page.key()) && translate_page(page.mapped(), grid.histories)) {
      grid.pages.insert(std::move(page));
    } else {
      hand_over_page(page.mapped(), grid.pages[page.key()], grid.histories);
    }
  }
  histories = {};
  grid.touched.add(std::exchange(touched, {}));
  grid.reaches.add(std::exchange(reaches, {}));
}

// A page that one instruction has filled needs only one list in the grid.
bool GlobalView::translate_page(Page& page, Histories& grids) {
  unsigned differences = 0;
  for (const History history : page) {
    differences |= static_cast<unsigned>(history) ^ static_cast<unsigned>(page[0]);
  }
  if (Histories::with_lane(History{differences}, 0) != History::empty || !released_.empty() ||
      !histories.is_single(page[0])) {
    return false;
  }
  const History result = merged(page[0], History::empty, grids);
  if (result == History::empty) {
    return false;
  }
  grids.assign_to_empty(page, [&](std::size_t i) {
    return Histories::with_lane(result, Histories::lane_of(page[i]));
  });
  return true;
}

void GlobalView::hand_over_page(const Page& own, Page& theirs, Histories& grids) {
  // The lanes of one instruction share a list here, and so can share one in the grid.
  History shared_list = History::empty;
  History shared_result = History::empty;
  for (std::size_t i = 0, next = 1; i < own.size(); i = next++) {
    if (own[i] == History::empty) {
      continue;
    }
    while (next < own.size() && own[next] == own[i] && theirs[next] == theirs[i]) {
      ++next;
    }
    const std::span words(&theirs[i], next - i);
    const bool is_blank = theirs[i] == History::empty;
    if (is_blank && Histories::with_lane(own[i], 0) == shared_list) {
      grids.assign(words, Histories::with_lane(shared_result, Histories::lane_of(own[i])));
      continue;
    }
    grids.assign(words, merged(own[i], theirs[i], grids));
    if (is_blank && theirs[i] != History::empty && released_.empty() &&
        histories.is_single(own[i])) {
      shared_list = Histories::with_lane(own[i], 0);
      shared_result = theirs[i];
    }
  }
}

History GlobalView::merged(History own, History theirs, Histories& grids) {
  histories.read(own, own_list_);
  grids.read(theirs, their_list_);
  std::vector<Touch>& touches = merged_touches_;
  touches = their_list_.touches;
  for (Touch touch : own_list_.touches) {
    touch.is_orphan = has_ended_ && released_.unseen(touch.epoch) == touch.epoch.lanes;
    if (touch.is_write() || !unused_loads_.contains({+touch.step, +touch.rank, +touch.warp})) {
      add_touch(touches, touch);
    }
  }
  const auto unchanged = static_cast<std::size_t>(
      std::ranges::mismatch(touches, their_list_.touches).in1 - touches.begin());
  return grids.extended(their_list_.history_of_first(unchanged),
                        std::span(touches).subspan(unchanged));
}

}  // namespace warpsmith::interp
