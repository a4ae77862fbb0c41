// Which bytes of global memory a launch has read and written. This outlives the launch, so that
// later work that is not ordered after it can be checked.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

/// A set of addresses.
class ByteSet {
 public:
  void add(std::uint64_t address, std::uint64_t size);
  void add(const ByteSet& other);
  bool intersects(const ByteSet& other) const;
  bool intersects(std::uint64_t address, std::uint64_t size) const;
  bool contains(std::uint64_t address, std::uint64_t size) const;

  /// Calls `act(address, size)` for each range.
  template <class F>
  void for_each(const F& act) const {
    for (const auto& [end, start] : starts_) {
      act(start, end - start);
    }
  }

 private:
  // The start of each range, by its end. No two of them touch.
  std::map<std::uint64_t, std::uint64_t> starts_;
};

class TouchedBytes {
 public:
  void add(std::uint64_t address, std::uint64_t size, Use use, Strength strength);
  void add(const TouchedBytes& other);

  /// Returns what was done to the range, if it would race with this use of it.
  std::optional<Use> conflict(std::uint64_t address, std::uint64_t size, Use use,
                              Strength strength) const;
  /// Whether one of the two has written a byte that the other has accessed.
  bool interferes_with(const TouchedBytes& other) const;
  /// Whether every byte of the range was written, either all plainly or all atomically.
  bool has_written(std::uint64_t address, std::uint64_t size) const;
  bool has_written_any(std::uint64_t address, std::uint64_t size) const;

  /// The bytes that were read, or else written, either atomically or not.
  const ByteSet& bytes(Use use, Strength strength) const;

 private:
  struct Uses {
    ByteSet read;
    ByteSet written;
  };

  Uses weak_;
  Uses atomic_;
};

}  // namespace warpsmith::interp
