#include "sanitize/driver/memory/transfers.hpp"

#include <bit>

#include <fmt/core.h>

#include "sanitize/driver/session.hpp"

namespace warpsmith::sanitize {
namespace {

bool is_empty(TransferSize size) {
  return size.row_bytes == 0 || size.rows == 0 || size.slices == 0;
}

// A GPU's driver looks at the addresses, and so accepts device memory on a copy's host side.
void check_side(Pitched side, TransferSize size, bool is_on_device, std::string_view name) {
  if (side.start == nullptr) {
    fail_misuse(error::invalid_value, fmt::format("{} is null", name));
  }
  if (is_on_device && !session().cpu.memory_at(side.start)) {
    fail_misuse(error::invalid_value,
                fmt::format("{} must be device memory, but no allocation has its address", name));
  }
  if (size.rows > 1 && side.row_pitch < size.row_bytes) {
    fail_misuse(error::invalid_pitch,
                fmt::format("{} has a pitch of {} bytes, but its rows have {}", name,
                            side.row_pitch, size.row_bytes));
  }
}

}  // namespace

Fill fill_of(const ElementFill& fill) {
  std::size_t row_bytes = 0;
  if (__builtin_mul_overflow(fill.columns, fill.element_bytes, &row_bytes)) {
    fail_misuse(error::invalid_value, fmt::format("no memory has {} elements", fill.columns));
  }
  return {{fill.to, fill.pitch}, fill.value, fill.element_bytes, {row_bytes, fill.rows}};
}

Pitched part_of(const Volume& volume, TransferSize part) {
  const auto exceeds = [](std::size_t start, std::size_t count, std::size_t size) {
    return start > size || count > size - start;
  };
  if (part.rows > 1 && exceeds(volume.x_bytes, part.row_bytes, volume.pitch)) {
    fail_misuse(error::invalid_pitch,
                fmt::format("{} bytes from byte {} of a row do not fit in a pitch of {}",
                            part.row_bytes, volume.x_bytes, volume.pitch));
  }
  if (part.slices > 1 && exceeds(volume.y, part.rows, volume.rows)) {
    fail_misuse(error::invalid_value, fmt::format("{} rows from row {} do not fit in a slice of {}",
                                                  part.rows, volume.y, volume.rows));
  }
  const std::size_t slice_pitch = volume.pitch * volume.rows;
  const std::size_t offset = volume.x_bytes + volume.y * volume.pitch + volume.z * slice_pitch;
  const auto base = std::bit_cast<std::uintptr_t>(volume.base);
  return {std::bit_cast<const void*>(base == 0 ? 0 : base + offset), volume.pitch, slice_pitch};
}

Work work_of(const Copy& copy, TransferMode mode) {
  const int direction = copy.direction;
  if (direction < host_to_host || direction > inferred) {
    fail_misuse(error::invalid_direction, fmt::format("a copy has no direction {}", direction));
  }
  if (is_empty(copy.size)) {
    return {};
  }
  const bool is_within_device = direction == device_to_device;
  check_side(copy.to, copy.size, is_within_device || direction == host_to_device,
             "the copy's destination");
  check_side(copy.from, copy.size, is_within_device || direction == device_to_host,
             "the copy's source");
  return [=](const Stream& stream) {
    conclude(session().cpu.copy(stream, copy.to, copy.from, copy.size, mode));
  };
}

Work work_of(const Fill& fill, TransferMode mode) {
  refuse_unless(fill.element_bytes == 1 || fill.element_bytes == 2 || fill.element_bytes == 4);
  if (is_empty(fill.size)) {
    return {};
  }
  check_side(fill.to, fill.size, true, "the memory to be set");
  if (std::bit_cast<std::uintptr_t>(fill.to.start) % fill.element_bytes != 0) {
    fail_misuse(error::invalid_value,
                fmt::format("the memory to be set is not aligned to its elements of {} bytes",
                            fill.element_bytes),
                FindingKind::misaligned);
  }
  return [=](const Stream& stream) {
    const auto pattern = std::as_bytes(std::span(&fill.value, 1)).first(fill.element_bytes);
    conclude(session().cpu.fill(stream, fill.to, pattern, fill.size, mode));
  };
}

}  // namespace warpsmith::sanitize
