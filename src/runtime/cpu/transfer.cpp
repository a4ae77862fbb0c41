#include "runtime/cpu/transfer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "interp/memory/poison.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::uint64_t address_of(const Pitched& side) {
  return std::bit_cast<std::uintptr_t>(side.start);
}

bool is_empty(const TransferSize& size) {
  return size.row_bytes == 0 || size.rows == 0 || size.slices == 0;
}

// From the first byte to the last, or nothing if that overflows.
std::optional<std::uint64_t> span_of(const Pitched& side, const TransferSize& size) {
  std::uint64_t rows = 0;
  std::uint64_t total = 0;
  const bool overflows = __builtin_mul_overflow(size.rows - 1, side.row_pitch, &rows) ||
                         __builtin_mul_overflow(size.slices - 1, side.slice_pitch, &total) ||
                         __builtin_add_overflow(total, rows, &total) ||
                         __builtin_add_overflow(total, size.row_bytes, &total);
  return overflows ? std::nullopt : std::optional(total);
}

bool is_on_device(const interp::GlobalAllocation* allocation) {
  return allocation != nullptr && allocation->residence <= interp::Residence::device;
}

// One row of a transfer that is valid.
struct TransferRow {
  TransferRow(const interp::GlobalMemory& memory, const Pitched& side, std::size_t slice,
              std::size_t row)
      : address(address_of(side) + slice * side.slice_pitch + row * side.row_pitch),
        bytes(std::bit_cast<std::byte*>(address)) {
    const interp::GlobalMemory::Region region = memory.region_at(address);
    is_ordinary = !region.holds(address, 1);
    if (!is_ordinary) {
      bytes = region.bytes + (address - region.start);
      written = region.written;
    }
  }

  std::uint64_t address;
  std::byte* bytes;
  bool is_ordinary = true;
  interp::WrittenBytes* written = nullptr;
};

void fill_row(const TransferRow& to, std::size_t size, std::span<const std::byte> pattern) {
  std::size_t done = std::min(pattern.size(), size);
  std::copy_n(pattern.begin(), done, to.bytes);
  for (; done < size; done *= 2) {
    std::memcpy(to.bytes + done, to.bytes, std::min(done, size - done));
  }
  if (to.written != nullptr) {
    to.written->set(to.address, size, true);
  }
}

// Memory that the host can write is unwritten where it still holds the poison.
void copy_row(const TransferRow& to, const TransferRow& from, std::size_t size) {
  std::memmove(to.bytes, from.bytes, size);
  if (to.written == nullptr) {
    return;
  }
  if (from.written != nullptr) {
    to.written->copy(to.address, *from.written, from.address, size);
    return;
  }
  to.written->set(to.address, size, true);
  const std::span<const std::byte> source(from.bytes, size);
  if (!interp::has_poison(source, 0, size)) {
    return;
  }
  constexpr std::size_t word = interp::poison_bytes;
  for (std::size_t at = (word - from.address % word) % word; at + word <= size; at += word) {
    if (interp::is_poisoned(source, at)) {
      to.written->set(to.address + at, word, false);
    }
  }
}

}  // namespace

std::string Transfer::in_words() const {
  return fmt::format("a {} of {}", from ? "copy" : "fill",
                     count_of(size.row_bytes * size.rows * size.slices, "byte"));
}

std::optional<Diagnostic> Transfer::refusal(const interp::GlobalMemory& memory) const {
  const auto refusal_of = [&](const Pitched& side, std::string_view verb) {
    const std::uint64_t address = address_of(side);
    const std::optional<std::uint64_t> span = span_of(side, size);
    const bool is_ordinary = from && address != 0 && memory.allocation_near(address) == nullptr;
    if (span && (is_ordinary || memory.find(address, *span) != nullptr)) {
      return std::optional<Diagnostic>();
    }
    const bool is_freed = memory.is_freed(address);
    return std::optional(Diagnostic{
        .kind = is_freed ? FindingKind::use_after_free : FindingKind::out_of_bounds,
        .message = fmt::format("{} {} {}", in_words(), verb, memory.describe(address)),
        .notes = {is_freed ? "likely cure: free the buffer only after its last use"
                           : "likely cure: check the pointer, the size and the pitches, which are "
                             "in bytes"}});
  };
  if (is_empty(size)) {
    return std::nullopt;
  }
  const std::optional<Diagnostic> of_source = from ? refusal_of(*from, "from") : std::nullopt;
  return of_source ? of_source : refusal_of(to, "to");
}

interp::TouchedBytes Transfer::run(interp::GlobalMemory& memory) const {
  interp::TouchedBytes touched;
  const auto touch = [&](const TransferRow& row, interp::Use use) {
    touched.add(row.address, row.is_ordinary ? 0 : size.row_bytes, use, interp::Strength::weak);
  };
  for (std::size_t slice = 0; slice < size.slices && !is_empty(size); ++slice) {
    for (std::size_t row = 0; row < size.rows; ++row) {
      const TransferRow target(memory, to, slice, row);
      touch(target, interp::Use::write);
      if (from) {
        const TransferRow source(memory, *from, slice, row);
        touch(source, interp::Use::read);
        copy_row(target, source, size.row_bytes);
      } else {
        fill_row(target, size.row_bytes, pattern);
      }
    }
  }
  return touched;
}

// These are the rules of "API synchronization behavior" in CUDA's runtime manual.
Transfer::Wait Transfer::host_wait(const interp::GlobalMemory& memory) const {
  const interp::GlobalAllocation* target = memory.allocation_near(address_of(to));
  const bool is_synchronous = mode == TransferMode::synchronous;
  if (!from) {
    return is_synchronous && !is_on_device(target) ? Wait::the_transfer : Wait::nothing;
  }
  const interp::GlobalAllocation* source = memory.allocation_near(address_of(*from));
  if (is_on_device(target) && is_on_device(source)) {
    return Wait::nothing;
  }
  if (is_synchronous) {
    return source == nullptr && is_on_device(target) ? Wait::earlier_work : Wait::the_transfer;
  }
  const auto is_on_host = [](const interp::GlobalAllocation* allocation) {
    return allocation == nullptr || allocation->residence >= interp::Residence::pinned;
  };
  return target == nullptr || (is_on_host(target) && is_on_host(source)) ? Wait::the_transfer
                                                                         : Wait::nothing;
}

}  // namespace warpsmith
