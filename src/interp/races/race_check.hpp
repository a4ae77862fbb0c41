// Checks one access against the history of each word that it touches, and records it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "interp/races/conflicts.hpp"
#include "interp/races/histories.hpp"

namespace warpsmith::interp {

class Cluster;

class RaceCheck {
 public:
  /// Where the histories of a part of the access are. Each pointer is to that of the first word.
  struct Shadow {
    History* own;
    /// For global memory, what the grid knew when this cluster's turn began. It may be null.
    const History* grids = nullptr;
  };

  /// `memory` points to the bytes at the access's address, as they are before it.
  RaceCheck(Cluster& cluster, const Access& access, Histories& histories, const std::byte* memory);

  /// Checks and records a part of the access.
  void visit(Shadow shadow, std::uint64_t address, std::uint64_t size);
  /// The same for scattered units of one block's shared memory, whose shadow starts at `words`.
  void visit_units(History* words, std::span<const std::uint32_t> addresses);

  /// Whether the cluster had written some of the words, and whether it had not written some.
  bool met_written() const { return met_written_; }
  bool met_unwritten() const { return met_unwritten_; }

 private:
  // A word's history in the cluster and in the grid, and the bytes of it that are accessed.
  struct Word {
    friend bool operator==(const Word&, const Word&) = default;

    History own;
    History grids;
    unsigned bytes;
  };

  void choose_lane(std::uint64_t offset);
  bool visit_untouched(Shadow shadow, std::uint64_t size);
  void visit_words(Shadow shadow, std::uint64_t address, std::uint64_t end);
  void check_against_grid(Word word);
  History check_and_record(Word word);
  bool conflicts_with(const Touch& earlier) const;
  bool supersedes(Touch& earlier) const;
  void compare(std::span<Touch> touches, Touch& earlier);
  bool has_taken_ticket(std::span<const Touch> touches) const;
  bool is_harmless(std::span<const Touch> touches, Touch& earlier);
  bool is_read_only_in_effect(const Touch& earlier) const;
  bool changes_memory() const;
  std::optional<Hazard> hazard_despite_order(std::span<const Touch> touches,
                                             const Touch& earlier) const;
  const WarpClocks& clocks() const;
  bool has_seen(Epoch epoch, Mark mark = Mark::none) const;
  void report(const Touch& earlier, Hazard hazard) const;

  Cluster& cluster_;
  const Access& access_;
  Histories& histories_;
  const std::byte* memory_;

  LaneMask lanes_;            // The lanes being checked,
  std::uint64_t offset_ = 0;  // and where their bytes start within the access.
  LaneMask later_lanes_;
  std::uint64_t address_ = 0;  // Of the word being checked.
  Touch touch_;
  unsigned written_ = 0;

  // Neighbouring words usually have the same history, and so get the same new one.
  Word last_word_ = {};
  History last_history_ = History::empty;

  bool met_written_ = false;
  bool met_unwritten_ = false;
};

}  // namespace warpsmith::interp
