#pragma once

#include <cstdint>
#include <span>

namespace warpsmith::interp {

/// A bit for each byte of an allocation, which says whether anything has written it.
class WrittenBytes {
 public:
  /// The words that an allocation of this size needs. They must start as zeros.
  static std::uint64_t words_for(std::uint64_t size) { return size / word_bits + 1; }

  WrittenBytes(std::uint64_t start, std::span<std::uint64_t> words)
      : start_(start), words_(words) {}

  void set(std::uint64_t address, std::uint64_t size, bool is_written);
  /// Takes the bits of a range from `source`, which may be this object.
  void copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from, std::uint64_t size);

  bool has_all(std::uint64_t address, std::uint64_t size) const;
  bool has_any(std::uint64_t address, std::uint64_t size) const;

 private:
  static constexpr std::uint64_t word_bits = 64;

  /// The first address from `address` on whose bit has this value, or else `end`.
  std::uint64_t find(std::uint64_t address, std::uint64_t end, bool is_written) const;

  std::uint64_t start_;
  std::span<std::uint64_t> words_;
};

}  // namespace warpsmith::interp
