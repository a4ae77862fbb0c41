// Finds the pieces of an access whose bytes are not what the program means to read.
#include <algorithm>

#include "interp/memory/flaws.hpp"
#include "interp/memory/poison.hpp"

namespace warpsmith::interp {

// A quick test of a whole access to global memory.
bool Cluster::may_be_unwritten(const Access& access) const {
  const GlobalMemory::Region& region = recent_regions_[0];
  if (region.written == nullptr) {
    return has_poison({region.bytes, region.size}, access.address - region.start, access.size);
  }
  return !region.written->has_all(access.address, access.size) &&
         !global->touched.has_written(access.address, access.size) &&
         !grid.global.touched.has_written(access.address, access.size);
}

// A vector may take in padding, so one written byte is enough.
bool Cluster::is_unwritten(const Access& piece) const {
  if (piece.space == Space::global) {
    const GlobalMemory::Region& region = recent_regions_[0];
    if (region.written == nullptr) {
      return is_poisoned({region.bytes, region.size}, piece.address - region.start);
    }
    return !region.written->has_any(piece.address, piece.size) &&
           !global->touched.has_written_any(piece.address, piece.size) &&
           !grid.global.touched.has_written_any(piece.address, piece.size);
  }
  const std::vector<History>& shadow = blocks[piece.address >> 24U].shadow;
  const std::uint64_t start = shared_address(0, piece.address);
  const std::uint64_t end = std::min(start + piece.size, 4 * shadow.size());
  unsigned written = 0;
  for (std::uint64_t word = start / 4; 4 * word < end; ++word) {
    written |= histories.written_bytes(shadow[word]) & bytes_in_word(word, start, end);
  }
  return written == 0 && piece.use != Use::write && start >= shared_base;
}

Flaw Cluster::flaw_in(const Access& piece) const {
  if (piece.space == Space::global && piece.flawed != nullptr && recent_regions_[0].has_gaps &&
      !program.memory->is_in_tensor(piece.address, 1, false)) {
    return Flaw::in_gap;
  }
  if (piece.space == Space::shared && overruns_array(piece)) {
    return Flaw::beyond_array;
  }
  return is_unwritten(piece) ? Flaw::unwritten : Flaw::none;
}

// Only some bytes of the piece may be unwritten.
void Cluster::check_elements(const Access& piece) const {
  if (piece.element_bytes == 0 || piece.element_bytes == piece.size ||
      piece.space != Space::global || recent_regions_[0].written == nullptr) {
    return;
  }
  Access element = piece;
  element.size = piece.element_bytes;
  element.flaw = Flaw::unwritten;
  element.is_beside_written = true;
  for (; element.address < piece.address + piece.size; element.address += element.size) {
    if (is_unwritten(element)) {
      piece.flawed->push_back(element);
    }
  }
}

void Cluster::check_values(const Access& access) {
  for_each_piece(access, [&](Access piece) {
    piece.flaw = flaw_in(piece);
    if (piece.flaw == Flaw::none && piece.space == Space::shared && piece.use != Use::write) {
      piece.spoiled_by = spoiled.cause_in(piece.address, piece.size);
      piece.flaw = piece.spoiled_by != nullptr ? Flaw::unwritten : Flaw::none;
    }
    if (piece.flaw == Flaw::none) {
      check_elements(piece);
      return;
    }
    const bool is_exact = piece.space == Space::shared ? piece.spoiled_by == nullptr
                                                       : recent_regions_[0].written != nullptr;
    if (piece.flaw == Flaw::unwritten && piece.use == Use::read && is_exact) {
      Access unit = piece;
      unit.address -= unit.address % unit_bytes;
      unit.size = unit_bytes;
      piece.is_beside_written = !is_unwritten(unit);
    }
    if (access.flawed != nullptr && (piece.use == Use::read || piece.flaw == Flaw::unwritten)) {
      access.flawed->push_back(piece);
    } else if (!piece.is_beside_written || piece.space == Space::shared) {
      // The exception is for an asynchronous copy of a struct, which also takes its padding.
      report_flaw(*this, piece);
    }
  });
}

}  // namespace warpsmith::interp
