#include "interp/memory/flaws.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "interp/machine/barriers.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::string_view mind_the_strides =
    "use the tensor's strides, and check the bounds of each row";

Explanation explain_unwritten_cell(const Access& access) {
  const std::string cell =
      fmt::format("column {} of lane {} of tensor memory, which nothing has written",
                  access.address & 0xFFFFU, access.address >> 16U);
  if (access.flaw == Flaw::unwritten_accumulator) {
    return {"this adds to " + cell,
            "make the accumulate predicate false in the first tcgen05.mma of each tile"};
  }
  return {"this reads " + cell,
          "check the address and the shape, and wait for the instruction that writes it"};
}

Explanation explain_flaw(const Cluster& cluster, const Access& access,
                         const std::optional<StaleWait>& wait) {
  if (access.flaw >= Flaw::unwritten_cell) {
    return explain_unwritten_cell(access);
  }
  const std::string what = cluster.describe(access);
  if (access.flaw == Flaw::in_gap) {
    return {what + ", which is between its elements", std::string(mind_the_strides)};
  }
  if (access.flaw == Flaw::beyond_array) {
    const SharedName& array = *access.array;
    return {fmt::format("{} is outside the array that its address comes from, {}, which has {} "
                        "bytes at offset {}",
                        what, array.name.empty() ? "an unnamed one" : array.name, array.bytes,
                        array.offset),
            "check the index and its bounds check, or make the array larger"};
  }
  if (wait) {
    return {fmt::format("{} comes before its data: {}", what, describe_stale_wait(cluster, *wait)),
            std::string(stale_wait_cure)};
  }
  return {what + ", which nothing has written",
          access.space == Space::shared
              ? "write it first, and put a barrier before the read if another thread writes it"
              : "write or fill the buffer before the launch"};
}

void check_output(Grid& grid, const GlobalMemory::Loan& tensor) {
  const TouchedBytes& touched = grid.global.touched;
  const std::uint32_t element = tensor.layout.element_bytes();
  std::uint64_t total = 0;
  std::uint64_t missing = 0;
  std::uint64_t first = 0;
  tensor.layout.for_each_run([&](std::uint64_t offset, std::uint64_t bytes) {
    total += bytes / element;
    if (touched.has_written(tensor.start + offset, bytes)) {
      return;
    }
    for (std::uint64_t at = offset; at < offset + bytes; at += element) {
      if (!touched.has_written(tensor.start + at, element) && missing++ == 0) {
        first = at;
      }
    }
  });
  if (missing > 0) {
    grid.findings.report(
        {FindingKind::uninitialized,
         fmt::format("'{}' leaves {} of the {} elements of its output {} unwritten; the first is "
                     "at [{}]",
                     grid.program.name, missing, total, tensor.name,
                     fmt::join(tensor.layout.index_at(first), ", ")),
         "round the grid's size up, and check the bounds checks; if this is intended, mark the "
         "output as partly written"});
  }
}

}  // namespace

Finding out_of_bounds(const Cluster& cluster, const Access& access) {
  const GlobalMemory& memory = *cluster.program.memory;
  const std::string what = cluster.describe(access);
  if (access.space == Space::global && memory.is_freed(access.address)) {
    return {FindingKind::use_after_free, what, "free the buffer only after its last use"};
  }
  if (access.space == Space::global && memory.is_hosts_own(access.address)) {
    return {
        FindingKind::out_of_bounds, what,
        "give the kernel device, managed or pinned memory in place of a host pointer; if it has "
        "that already, check the index"};
  }
  if (access.space != Space::global || memory.find(access.address, access.size) == nullptr) {
    return {FindingKind::out_of_bounds, what,
            "check the index and its bounds check, the grid size, the size arguments, and the "
            "amount of memory allocated"};
  }
  if (memory.is_in_tensor(access.address, access.size, false)) {
    return {FindingKind::out_of_bounds, what,
            "if the kernel is meant to write this tensor, declare it as an output or inout"};
  }
  return {FindingKind::out_of_bounds, what + ", which is between its elements",
          std::string(mind_the_strides)};
}

void report_flaw(Cluster& cluster, const Access& access, std::optional<CodePoint> use) {
  if (access.spoiled_by != nullptr) {
    report_flaw(cluster, *access.spoiled_by, use.value_or(access.site.point()));
    return;
  }
  const bool is_unwritten = access.flaw != Flaw::beyond_array && access.flaw != Flaw::in_gap;
  std::optional<StaleWait> wait = cluster.warp_at(access.site).stale_wait;
  // A wait between the read and the use of its value cannot have let the read through.
  const bool follows_read =
      wait && use && access.site.step < wait->point.step && wait->point.step < use->step;
  if (!is_unwritten || access.space != Space::shared || (wait && wait->phase != 0) ||
      follows_read) {
    wait.reset();
  }
  const FindingKind kind = is_unwritten ? FindingKind::uninitialized : FindingKind::out_of_bounds;
  report(cluster, {wait ? FindingKind::barrier : kind, access.site}, [&] {
    Explanation text = explain_flaw(cluster, access, wait);
    if (use) {
      text.notes.push_back("the value is used at " + cluster.grid.findings.line_in_words(*use));
    }
    return text;
  });
}

void check_outputs(Grid& grid) {
  for (const GlobalMemory::Loan& tensor : grid.program.memory->tensors()) {
    if (tensor.must_be_written && tensor.layout.is_exact()) {
      check_output(grid, tensor);
    }
  }
}

}  // namespace warpsmith::interp
