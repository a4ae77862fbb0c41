// Records, for each word of a block's shared memory, the accesses that a later one could race with.
#pragma once

#include <cstdint>
#include <vector>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

class Cluster;

class SharedShadow {
 public:
  SharedShadow() = default;
  explicit SharedShadow(std::size_t bytes) : words_((bytes + 3) / 4) {}

  /// Reports the access's conflicts, and records it. `changes` is false for a write that stores the
  /// value already in memory. Returns whether any of the bytes had been written before.
  bool check(Cluster& cluster, const Access& access, std::uint32_t offset, bool changes);

 private:
  struct Record {
    Epoch epoch;
    std::uint32_t step;
    std::uint8_t block;
    std::uint8_t warp;
    std::uint8_t wave_lane;
    std::uint8_t bytes : 4;
    bool is_write : 1;
    bool is_strong : 1;
    bool is_twin : 1;  // Another write, not ordered with this one, stored the same value.
  };

  struct Word {
    std::vector<Record> records;
    std::uint8_t written = 0;
  };

  class Visit;

  std::vector<Word> words_;
};

}  // namespace warpsmith::interp
