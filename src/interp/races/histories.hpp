// The shadow of memory. Each four-byte word has a history: the list of its accesses that a later
// access could race with. Words with the same history share one list, so a range is recorded once.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

/// What is remembered of an access to a word.
struct Touch {
  friend bool operator==(const Touch&, const Touch&) = default;

  bool is_write() const { return use != Use::read; }
  /// Any access that races with an earlier one also races with such a write.
  bool hides_earlier() const { return is_write() && strength == Strength::weak; }

  Epoch epoch;
  unsigned step : step_bits;
  unsigned rank : 4;
  unsigned wave_lane : 6;
  unsigned calls : calls_bits;
  unsigned warp : 5;
  unsigned bytes : 4;  ///< A bit for each byte of the word.
  Use use : 2;
  Strength strength : 2;
  Path path : 3;
  bool is_twin : 1;  ///< It stored the same value as an unordered write, or as global memory held.
  bool is_orphan : 1;  ///< Its cluster has ended without releasing it to any other.
};

/// Identifies a list in a `Histories`. Its low bits hold the lane of the newest access, so that all
/// lanes of an instruction can share a list.
enum class History : std::uint32_t { empty = 0 };

class Histories {
 public:
  /// A history taken apart, oldest first. `prefixes[i]` is the history that ends at `touches[i]`.
  struct List {
    std::vector<Touch> touches;
    std::vector<History> prefixes;

    History history_of_first(std::size_t count) const {
      return count == 0 ? History::empty : prefixes[count - 1];
    }
  };

  void read(History history, List& list) const;
  /// Returns `earlier` with the touches added. The result must be assigned to a word.
  History extended(History earlier, std::span<const Touch> touches);
  /// Replaces the history of words that all have the same one.
  void assign(std::span<History> words, History history);
  /// Sets words that hold no reference to histories that differ only in their lanes.
  template <class F>
  void assign_to_empty(std::span<History> words, const F& history_of) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = history_of(i);
    }
    nodes_[index_of(words[0])].references += static_cast<std::uint32_t>(words.size());
  }

  bool is_single(History history) const { return node_of(history).earlier == History::empty; }
  /// The mask of the word's bytes that have been written, with at most this strength.
  unsigned written_bytes(History history, Strength most = Strength::device) const;
  bool has_agent(History history, Agent agent) const;
  std::size_t bytes() const { return nodes_.size() * sizeof(Node); }

  static unsigned lane_of(History history) { return static_cast<unsigned>(history) % lanes; }
  static History with_lane(History history, unsigned lane) {
    return History{static_cast<unsigned>(history) - lane_of(history) + lane};
  }

 private:
  static constexpr unsigned lanes = 64;

  struct Node {
    Touch touch;  // Without its lane. A mask of 0 stands for the one lane that the history names.
    History earlier;
    std::uint32_t references;
  };

  static std::uint32_t index_of(History history) { return static_cast<unsigned>(history) / lanes; }
  const Node& node_of(History history) const { return nodes_[index_of(history)]; }
  History extended(History earlier, Touch touch);
  std::uint32_t allocate(const Node& node);
  void release(History history, std::size_t references);

  std::vector<Node> nodes_ = {Node{}};  // The first stands for the empty history.
  std::vector<std::uint32_t> free_;
  std::array<std::uint32_t, 256> recent_ = {};  // Nodes by their hash, so that they are reused.
};

inline bool are_empty(std::span<const History> words) {
  return words.empty() ||
         (words[0] == History::empty &&
          std::memcmp(words.data(), words.data() + 1, words.size_bytes() - sizeof(History)) == 0);
}

/// The mask of a word's bytes that lie in a range.
constexpr unsigned bytes_in_word(std::uint64_t word, std::uint64_t address, std::uint64_t end) {
  const std::uint64_t first = std::max(address, 4 * word) - 4 * word;
  const std::uint64_t last = std::min(end, 4 * word + 4) - 4 * word;
  return (1U << last) - (1U << first);
}

}  // namespace warpsmith::interp
