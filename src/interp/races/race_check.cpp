#include "interp/races/race_check.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {
namespace {

constexpr unsigned whole_word = 0xF;

Touch touch_of(const Access& access) {
  Touch touch = {};
  touch.epoch = access.epoch;
  touch.step = access.site.step;
  touch.calls = static_cast<unsigned>(access.site.calls);
  touch.rank = access.site.block;
  touch.warp = access.site.warp;
  touch.wave_lane = access.site.wave_lane;
  touch.use = access.use;
  touch.strength = access.strength;
  touch.path = access.path;
  return touch;
}

}  // namespace

RaceCheck::RaceCheck(Cluster& cluster, const Access& access, Histories& histories,
                     const std::byte* memory)
    : cluster_(cluster),
      access_(access),
      histories_(histories),
      memory_(memory),
      lanes_(access.lane_bytes == 0 ? access.site.lanes : 0),
      later_lanes_(access.site.lanes),
      touch_(touch_of(access)) {}

void RaceCheck::visit(Shadow shadow, std::uint64_t address, std::uint64_t size) {
  if (access_.lane_bytes == 0) {
    visit_words(shadow, address, address + size);
    return;
  }
  if (visit_untouched(shadow, size)) {
    return;
  }
  for (std::uint64_t start = address; start < address + size; start += access_.lane_bytes) {
    choose_lane(start - access_.address);
    const std::uint64_t skipped = start / 4 - address / 4;
    visit_words({shadow.own + skipped, shadow.grids == nullptr ? nullptr : shadow.grids + skipped},
                start, start + access_.lane_bytes);
  }
}

// A whole warp usually streams through words that have no history, and so cannot conflict.
bool RaceCheck::visit_untouched(Shadow shadow, std::uint64_t size) {
  const std::span words(shadow.own, size / 4);
  if (access_.site.lanes != all_lanes || access_.lane_bytes < 4 || !are_empty(words) ||
      (shadow.grids != nullptr && !are_empty({shadow.grids, words.size()}))) {
    return false;
  }
  const unsigned first = first_lane(later_lanes_);
  touch_.epoch.lanes = lane_bit(first);
  const History history = check_and_record({History::empty, History::empty, whole_word});
  const int shift = std::countr_zero(access_.lane_bytes / 4);
  histories_.assign_to_empty(words, [&](std::size_t i) {
    return Histories::with_lane(history, first + static_cast<unsigned>(i >> shift));
  });
  later_lanes_ = static_cast<LaneMask>(std::uint64_t{later_lanes_} << (words.size() >> shift));
  return true;
}

void RaceCheck::visit_units(History* words, std::span<const std::uint32_t> addresses) {
  const auto rank = static_cast<std::uint32_t>(access_.address >> 24U);
  for (const std::uint32_t address : addresses) {
    const std::span<History, unit_bytes / 4> unit(words + address / 4, unit_bytes / 4);
    const std::array last = {last_word_.own, last_word_.own, last_word_.own, last_word_.own};
    if (last_word_.bytes == 0 || std::memcmp(unit.data(), last.data(), sizeof last) != 0) {
      visit({unit.data()}, shared_address(rank, address), unit_bytes);
    } else if (last_history_ != last_word_.own) {
      histories_.assign(unit, last_history_);
    }
  }
}

void RaceCheck::choose_lane(std::uint64_t offset) {
  offset_ = offset;
  lanes_ = lane_bit(first_lane(later_lanes_));
  later_lanes_ &= later_lanes_ - 1;
  touch_.epoch.lanes = lanes_;
  last_word_ = {};
}

void RaceCheck::visit_words(Shadow shadow, std::uint64_t address, std::uint64_t end) {
  const std::uint64_t first = address / 4;
  const std::size_t whole_words = end / 4 - first;
  const auto grids = [&](std::size_t i) {
    return shadow.grids == nullptr ? History::empty : shadow.grids[i];
  };
  for (std::size_t i = 0; 4 * (first + i) < end;) {
    const Word word = {shadow.own[i], grids(i), bytes_in_word(first + i, address, end)};
    std::size_t next = i + 1;
    while (word.bytes == whole_word && next < whole_words && shadow.own[next] == word.own &&
           grids(next) == word.grids) {
      ++next;
    }
    if (word != last_word_) {
      address_ = std::max(address, 4 * (first + i));
      last_history_ = check_and_record(word);
      last_word_ = word;
    }
    histories_.assign({shadow.own + i, next - i}, last_history_);
    i = next;
  }
}

void RaceCheck::check_against_grid(Word word) {
  const Histories& grids = cluster_.grid.global.histories;
  const unsigned written = grids.written_bytes(word.grids);
  written_ |= written;
  if (written == 0 && !touch_.is_write()) {
    return;
  }
  Histories::List& list = cluster_.scratch_list;
  bool has_ticket = false;
  if (touch_.hides_earlier() && word.own != History::empty) {
    histories_.read(word.own, list);
    has_ticket = has_taken_ticket(list.touches);
  }
  grids.read(word.grids, list);
  for (Touch& earlier : list.touches) {
    if (conflicts_with(earlier) && (!has_ticket || earlier.use != Use::update)) {
      compare(list.touches, earlier);
    }
  }
}

History RaceCheck::check_and_record(Word word) {
  touch_.bytes = word.bytes;
  touch_.is_twin = access_.keeps_values && access_.space == Space::global;
  written_ = histories_.written_bytes(word.own);
  ((written_ & word.bytes) != 0 ? met_written_ : met_unwritten_) = true;

  if (word.grids != History::empty &&
      (word.bytes & ~histories_.written_bytes(word.own, Strength::weak)) != 0) {
    check_against_grid(word);
  }
  Histories::List& list = cluster_.scratch_list;
  histories_.read(word.own, list);
  std::size_t unchanged = list.touches.size();
  bool is_merged = false;
  for (std::size_t i = 0; i < list.touches.size(); ++i) {
    Touch& earlier = list.touches[i];
    const Touch before = earlier;
    if (conflicts_with(earlier)) {
      compare(list.touches, earlier);
    }
    is_merged |= supersedes(earlier);
    unchanged = earlier == before ? unchanged : std::min(unchanged, i);
  }
  if (!is_merged) {
    list.touches.push_back(touch_);
  }
  return histories_.extended(list.history_of_first(unchanged),
                             std::span(list.touches).subspan(unchanged));
}

bool RaceCheck::conflicts_with(const Touch& earlier) const {
  if ((earlier.bytes & touch_.bytes) == 0 || (!earlier.is_write() && !touch_.is_write())) {
    return false;
  }
  const Strength weaker = std::min(Strength{earlier.strength}, Strength{touch_.strength});
  if (weaker == Strength::weak) {
    return true;
  }
  // Volatile keeps a value out of registers. It does not make a load wait for the store.
  if (earlier.path == Path::volatile_data && touch_.path == Path::volatile_data) {
    return earlier.is_write() != touch_.is_write();
  }
  return access_.space == Space::global && weaker == Strength::block &&
         block_of(earlier.epoch.actor) != block_of(touch_.epoch.actor);
}

// A lane's later access replaces its earlier one. Returns whether `earlier` now stands for both.
bool RaceCheck::supersedes(Touch& earlier) const {
  if (earlier.epoch.actor != touch_.epoch.actor || earlier.bytes != touch_.bytes ||
      earlier.use != touch_.use || earlier.strength != touch_.strength) {
    return false;
  }
  if (earlier.epoch.time == touch_.epoch.time && earlier.step == touch_.step) {
    earlier.epoch.lanes |= touch_.epoch.lanes;
    return true;
  }
  earlier.epoch.lanes &= ~touch_.epoch.lanes;
  return false;
}

const WarpClocks& RaceCheck::clocks() const {
  return cluster_.warp_at(access_.site).clocks;
}

bool RaceCheck::has_seen(Epoch epoch, Mark mark) const {
  return clocks().have_seen(lanes_, epoch, mark);
}

void RaceCheck::compare(std::span<Touch> touches, Touch& earlier) {
  const bool is_own_wave =
      agent_of(earlier.epoch.actor) == Agent::lds_write && earlier.warp == touch_.warp;
  const bool is_global_load = access_.space == Space::global && !earlier.is_write() &&
                              agent_of(earlier.epoch.actor) == Agent::thread;
  const bool is_passed_on = (earlier.path == Path::allocation || is_global_load) &&
                            clocks().come_after(lanes_, earlier.epoch);
  const bool is_observed = earlier.use == Use::update && touch_.hides_earlier() &&
                           has_taken_ticket(touches.subspan(&earlier - touches.data()));
  if (!is_own_wave && !is_passed_on && !is_observed && !has_seen(earlier.epoch)) {
    if (is_harmless(touches, earlier)) {
      return;
    }
    const bool follows_init = agent_of(earlier.epoch.actor) == Agent::barrier_init &&
                              !touch_.is_write() && clocks().come_after(lanes_, earlier.epoch);
    if (is_read_only_in_effect(earlier)) {
      report(earlier, Hazard::non_coherent);
    } else {
      report(earlier, follows_init ? Hazard::unfenced_init : Hazard::unordered);
    }
  } else if (const std::optional<Hazard> hazard = hazard_despite_order(touches, earlier)) {
    report(earlier, *hazard);
  }
  if (touch_.hides_earlier()) {
    earlier.bytes &= ~touch_.bytes;
  }
}

// An atomic observes the earlier atomics of its word, so the thread that draws the last ticket may
// reset the counter with a plain store. If it was not the last, the next atomic finds the race.
bool RaceCheck::has_taken_ticket(std::span<const Touch> touches) const {
  return std::ranges::any_of(touches, [&](const Touch& atomic) {
    const bool is_own =
        atomic.epoch.actor == touch_.epoch.actor && (lanes_ & ~atomic.epoch.lanes) == 0;
    return atomic.path == Path::ticket && (touch_.bytes & ~atomic.bytes) == 0 &&
           atomic.epoch.lanes != 0 && (is_own || has_seen(atomic.epoch));
  });
}

// Compilers make several threads store the same value, and then let each read it back.
bool RaceCheck::is_harmless(std::span<const Touch> touches, Touch& earlier) {
  const Agent agent = agent_of(touch_.epoch.actor);
  const Agent other = agent_of(earlier.epoch.actor);
  if (!touch_.is_write()) {
    const auto has_seen_a_twin = [&](unsigned lane) {
      return std::ranges::any_of(touches, [&](const Touch& twin) {
        const bool is_own =
            twin.epoch.actor == touch_.epoch.actor && (twin.epoch.lanes & lane_bit(lane)) != 0;
        return twin.is_twin && (twin.bytes & earlier.bytes) == earlier.bytes &&
               (is_own || clocks().have_seen(lane_bit(lane), twin.epoch));
      });
    };
    return earlier.is_twin && other != Agent::barrier_init &&
           lanes_with(lanes_, has_seen_a_twin) == lanes_;
  }
  const bool is_idle = agent == other && agent != Agent::load && earlier.use != Use::update &&
                       (written_ & touch_.bytes) == touch_.bytes && !changes_memory();
  if (is_idle && earlier.is_write()) {
    touch_.is_twin = true;
    earlier.is_twin = true;
  }
  return is_idle;
}

// Thrust's `unique` works in place, and so may write an element back while another block reads it
// with `ld.global.nc`.
bool RaceCheck::is_read_only_in_effect(const Touch& earlier) const {
  return (touch_.path == Path::non_coherent && earlier.is_twin) ||
         (earlier.path == Path::non_coherent && access_.keeps_values);
}

bool RaceCheck::changes_memory() const {
  const std::size_t size = access_.lane_bytes != 0 ? access_.lane_bytes : access_.size;
  return access_.incoming == nullptr ||
         std::memcmp(access_.incoming + offset_, memory_ + offset_, size) != 0;
}

// Barriers and flags order accesses only within the generic proxy, and through coherent caches.
std::optional<Hazard> RaceCheck::hazard_despite_order(std::span<const Touch> touches,
                                                      const Touch& earlier) const {
  if (touch_.path == Path::non_coherent) {
    return Hazard::non_coherent;
  }
  if (touch_.path < Path::async_proxy || agent_of(earlier.epoch.actor) != Agent::thread) {
    return std::nullopt;
  }
  const auto unless = [&](Mark mark, Hazard hazard) {
    return has_seen(earlier.epoch, mark) ? std::nullopt : std::optional(hazard);
  };
  if (touch_.path == Path::map_proxy) {
    return has_seen(earlier.epoch, Mark::map_release)
               ? unless(Mark::map_acquire, Hazard::map_not_acquired)
               : Hazard::map_not_released;
  }
  const bool is_shared = access_.space == Space::shared;
  if (!touch_.is_write()) {
    return unless(is_shared ? Mark::shared_proxy_fence : Mark::global_proxy_fence,
                  Hazard::unfenced_write);
  }
  // Every pipeline that reads its stages with ldmatrix refills them without a fence, and Triton
  // passes the address of its tensor memory through its first stage.
  const bool is_plain = earlier.strength == Strength::weak && earlier.path != Path::matrix &&
                        std::ranges::none_of(touches, [](const Touch& touch) {
                          return touch.path == Path::allocation;
                        });
  return is_shared && is_plain ? unless(Mark::shared_proxy_fence, Hazard::unfenced_refill)
                               : std::nullopt;
}

void RaceCheck::report(const Touch& earlier, Hazard hazard) const {
  Access part = access_;
  part.address = address_;
  part.size = 1;
  part.site.lanes = lanes_;
  report_conflict(cluster_, part, earlier, hazard);
}

}  // namespace warpsmith::interp
