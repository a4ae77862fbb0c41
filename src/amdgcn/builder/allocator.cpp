#include "amdgcn/builder/allocator.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

int size_of(File file) {
  return file == File::scalar ? scalar::flat_scratch : 256;
}

std::string_view noun_of(File file) {
  constexpr std::array nouns = {"SGPR", "VGPR", "AGPR"};
  return nouns.at(static_cast<std::size_t>(file));
}

// A tuple starts at an even register, and a tuple of more than two SGPRs at a multiple of four.
int alignment_of(File file, int count) {
  if (count == 1) {
    return 1;
  }
  return file == File::scalar && count > 2 ? 4 : 2;
}

void require_count(File file, int count, Location where) {
  if (count < 1 || count > size_of(file)) {
    throw Error(
        FindingKind::registers,
        fmt::format("a range must have 1 to {} {}s, not {}", size_of(file), noun_of(file), count),
        where);
  }
}

}  // namespace

Gprs Gprs::slice(int start, int size, Location where) const {
  if (start < 0 || size < 1 || size > count - start) {
    throw Error(FindingKind::registers,
                fmt::format("a slice of size {} at index {} does not lie within a range of {}",
                            size, start, count),
                where);
  }
  return {file, first + start, size, id};
}

Gprs Allocator::allocate(File file, int count, std::string_view name, Location where) {
  require_count(file, count, where);
  for (int first = 0; first + count <= size_of(file); first += alignment_of(file, count)) {
    if (holder_of({file, first, count}) == nullptr) {
      return pin({file, first, count}, name, where);
    }
  }
  fail_for_room(file, count, where);
}

Gprs Allocator::allocate_mask_since(std::uint32_t reserved, std::string_view name, Location where) {
  for (int first = 0; first < size_of(File::scalar); first += 2) {
    const Registers mask = {File::scalar, first, 2};
    const bool was_used = std::max(last_used_.at(first), last_used_.at(first + 1)) > reserved;
    if (!was_used && holder_of(mask) == nullptr) {
      note_use(mask);
      live_[reserved] = {mask, std::string(name), where};
      return {File::scalar, first, 2, {owner_, reserved}};
    }
  }
  fail_for_room(File::scalar, 2, where);
}

void Allocator::note_use(const Registers& registers) {
  reach(registers.file, registers.first + registers.count);
  if (registers.file == File::scalar) {
    std::fill_n(last_used_.begin() + registers.first, registers.count, next_index_);
  }
}

void Allocator::fail_for_room(File file, int count, Location where) const {
  Diagnostic full = {
      FindingKind::registers,
      fmt::format(
          "there is no room for a contiguous range of {}; the notes list the live allocations",
          count_of(count, noun_of(file))),
      where.file, where.line};
  for (const auto& [index, allocation] : live_) {
    if (allocation.registers.file == file) {
      full.notes.push_back(describe(allocation));
    }
  }
  throw Error(full);
}

Gprs Allocator::pin(const Registers& wanted, std::string_view name, Location where) {
  require_count(wanted.file, wanted.count, where);
  if (wanted.first < 0 || wanted.first > size_of(wanted.file) - wanted.count) {
    throw Error(
        FindingKind::registers,
        fmt::format("the {}s are numbered 0 to {}", noun_of(wanted.file), size_of(wanted.file) - 1),
        where);
  }
  if (const Allocation* holder = holder_of(wanted)) {
    throw Error(FindingKind::registers,
                fmt::format("{} is not free: it overlaps {}", to_string(wanted), describe(*holder)),
                where);
  }
  note_use(wanted);
  live_[next_index_] = {wanted, std::string(name), where};
  return {wanted.file, wanted.first, wanted.count, {owner_, next_index_++}};
}

int Allocator::free_count(File file) const {
  int count = size_of(file);
  for (const auto& [index, allocation] : live_) {
    count -= allocation.registers.file == file ? allocation.registers.count : 0;
  }
  return count;
}

void Allocator::reach(File file, int extent) {
  int& known = extents_.at(static_cast<std::size_t>(file));
  known = std::max(known, extent);
}

void Allocator::require_live(Gprs registers, Location where) const {
  if (registers.file == File::scalar && registers.first >= scalar::flat_scratch) {
    return;
  }
  if (registers.id.owner != owner_) {
    throw Error(FindingKind::registers,
                "these registers were not allocated by this kernel's builder", where);
  }
  if (!live_.contains(registers.id.index)) {
    throw Error(FindingKind::registers,
                fmt::format("{} is used after it was released, or its scope ended",
                            to_string(registers_of(registers))),
                where);
  }
}

void Allocator::release(Gprs registers, Location where) {
  require_live(registers, where);
  const auto found = live_.find(registers.id.index);
  if (registers.id.owner != owner_ || found->second.registers != registers_of(registers)) {
    throw Error(FindingKind::registers,
                fmt::format("{} is not a whole allocation", to_string(registers_of(registers))),
                where);
  }
  note_use(found->second.registers);
  live_.erase(found);
}

void Allocator::release_from(std::uint32_t mark) {
  live_.erase(live_.lower_bound(mark), live_.end());
}

const Allocator::Allocation* Allocator::holder_of(const Registers& wanted) const {
  const auto found = std::ranges::find_if(
      live_, [&](const auto& entry) { return entry.second.registers.overlaps(wanted); });
  return found == live_.end() ? nullptr : &found->second;
}

std::string Allocator::describe(const Allocation& allocation) {
  return fmt::format("{}{}, from {}:{}", to_string(allocation.registers),
                     allocation.name.empty() ? "" : " (" + allocation.name + ")",
                     allocation.where.file, allocation.where.line);
}

}  // namespace warpsmith::amdgcn
