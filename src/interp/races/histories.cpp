#include "interp/races/histories.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <new>

namespace warpsmith::interp {

void Histories::read(History history, List& list) const {
  list.touches.clear();
  list.prefixes.clear();
  for (; history != History::empty; history = node_of(history).earlier) {
    Touch& touch = list.touches.emplace_back(node_of(history).touch);
    if (touch.epoch.lanes == 0) {
      touch.epoch.lanes = lane_bit(lane_of(history));
    } else {
      touch.wave_lane = lane_of(history);
    }
    list.prefixes.push_back(history);
  }
  std::ranges::reverse(list.touches);
  std::ranges::reverse(list.prefixes);
}

History Histories::extended(History earlier, std::span<const Touch> touches) {
  for (const Touch& touch : touches) {
    if (touch.bytes != 0 && touch.epoch.lanes != 0) {
      earlier = extended(earlier, touch);
    }
  }
  return earlier;
}

History Histories::extended(History earlier, Touch touch) {
  unsigned lane = touch.wave_lane;
  touch.wave_lane = 0;
  if (lane == 0 && std::has_single_bit(touch.epoch.lanes)) {
    lane = first_lane(touch.epoch.lanes);
    touch.epoch.lanes = 0;
  }
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t key = static_cast<std::uint64_t>(touch.epoch.actor) +
                            (std::uint64_t{touch.epoch.time} << 32U) +
                            (std::uint64_t{touch.step} << 12U) + (touch.bytes << 8U) +
                            (static_cast<std::uint64_t>(earlier) << 16U);
  std::uint32_t& index = recent_[key * golden_ratio >> 56U];
  const Node& known = nodes_[index];
  if (known.references == 0 || known.earlier != earlier || known.touch != touch) {
    index = allocate({touch, earlier, 0});
  }
  return History{index * lanes + lane};
}

std::uint32_t Histories::allocate(const Node& node) {
  nodes_[index_of(node.earlier)].references += node.earlier == History::empty ? 0 : 1;
  if (!free_.empty()) {
    const std::uint32_t index = free_.back();
    free_.pop_back();
    nodes_[index] = node;
    return index;
  }
  if (nodes_.size() > std::numeric_limits<std::uint32_t>::max() / lanes) {
    throw std::bad_alloc();
  }
  nodes_.push_back(node);
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

void Histories::assign(std::span<History> words, History history) {
  const History old = words.front();
  if (history == old) {
    return;
  }
  if (history != History::empty) {
    nodes_[index_of(history)].references += static_cast<std::uint32_t>(words.size());
  }
  std::ranges::fill(words, history);
  release(old, words.size());
}

void Histories::release(History history, std::size_t references) {
  while (history != History::empty) {
    Node& node = nodes_[index_of(history)];
    node.references -= static_cast<std::uint32_t>(references);
    if (node.references != 0) {
      return;
    }
    free_.push_back(index_of(history));
    history = node.earlier;
    references = 1;
  }
}

bool Histories::has_agent(History history, Agent agent) const {
  while (history != History::empty && agent_of(node_of(history).touch.epoch.actor) != agent) {
    history = node_of(history).earlier;
  }
  return history != History::empty;
}

unsigned Histories::written_bytes(History history, Strength most) const {
  unsigned written = 0;
  for (; history != History::empty; history = node_of(history).earlier) {
    const Touch& touch = node_of(history).touch;
    written |= touch.is_write() && touch.strength <= most ? touch.bytes : 0U;
  }
  return written;
}

}  // namespace warpsmith::interp
