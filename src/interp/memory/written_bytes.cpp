#include "interp/memory/written_bytes.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

void WrittenBytes::set(std::uint64_t address, std::uint64_t size, bool is_written) {
  for_each_page(address - start_, size, word_bits, [&](std::uint64_t at, std::uint64_t count) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (word_bits - count) << at % word_bits;
    std::uint64_t& word = words_[at / word_bits];
    word = is_written ? word | mask : word & ~mask;
  });
}

void WrittenBytes::copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from,
                        std::uint64_t size) {
  const std::uint64_t end = from + size;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> holes;
  for (std::uint64_t at = source.find(from, end, false); at < end;) {
    const std::uint64_t next = source.find(at, end, true);
    holes.emplace_back(at - from, next - at);
    at = source.find(next, end, false);
  }
  set(to, size, true);
  for (const auto& [offset, bytes] : holes) {
    set(to + offset, bytes, false);
  }
}

bool WrittenBytes::has_all(std::uint64_t address, std::uint64_t size) const {
  return find(address, address + size, false) == address + size;
}

bool WrittenBytes::has_any(std::uint64_t address, std::uint64_t size) const {
  return find(address, address + size, true) < address + size;
}

std::uint64_t WrittenBytes::find(std::uint64_t address, std::uint64_t end, bool is_written) const {
  for (std::uint64_t at = address - start_; start_ + at < end; at += word_bits - at % word_bits) {
    const std::uint64_t word = words_[at / word_bits];
    if (const std::uint64_t bits = (is_written ? word : ~word) >> at % word_bits; bits != 0) {
      return std::min(start_ + at + std::countr_zero(bits), end);
    }
  }
  return end;
}

}  // namespace warpsmith::interp
