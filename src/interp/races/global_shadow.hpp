// Finds races between blocks in global memory. For each word, it keeps the last write and the reads
// of two blocks, which takes at most 12 times the memory that a launch touches. It can miss a race
// among three or more blocks, but never reports a false one.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

class Cluster;

class GlobalShadow {
 public:
  /// Reports the access's conflicts, and records it. `changes` is false for a write that stores the
  /// value already in memory.
  void check(Cluster& cluster, const Access& access, bool changes);

  /// Clears the records of memory that has been freed, since it may be allocated again.
  void forget(std::uint64_t address, std::uint64_t size);

  std::size_t bytes() const { return bytes_; }

 private:
  struct Record {
    std::uint32_t block;
    std::uint32_t time;
    std::uint32_t step;
    std::uint16_t thread;
    Agent agent;
    std::uint8_t bytes : 4;  // 0 for no access.
    std::uint8_t is_strong : 1;
  };
  static_assert(sizeof(Record) == 16);

  static constexpr std::size_t words_in_page = 1024;
  using Records = std::array<Record, words_in_page>;

  // Each array is allocated on first use.
  struct Page {
    std::unique_ptr<Records> writes;
    std::array<std::unique_ptr<Records>, 2> reads;
  };

  Page& page_of(std::uint64_t word);
  Record& record_in(std::unique_ptr<Records>& records, std::uint64_t word);
  static void compare(Cluster& cluster, const Access& access, const Record& own,
                      const Record& earlier, bool is_write);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_number_ = 0;
  Page* last_page_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace warpsmith::interp
