#include "interp/ptx/calls.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "interp/ptx/convergence.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::uint64_t least_frame_bytes = 16;

using Bytes = std::vector<std::byte>;

void require_room(const Execution& execution, unsigned lane, std::uint64_t top) {
  if (top > max_stack_bytes ||
      top + state_of(execution.warp).calls_of(lane).saved_bytes > max_stack_bytes) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::out_of_bounds, "the thread's stack exceeds the limit of 512 KiB",
          "limit the recursion, or use less local memory"});
  }
}

std::byte* local_bytes(const Execution& execution, unsigned lane, Passed place) {
  return execution.cluster.access({execution.site(lane), Space::local,
                                   execution.row(place.slot)[lane], place.bytes, 1, Use::read});
}

Bytes read_passed(const Execution& execution, unsigned lane, Passed place) {
  Bytes bytes(place.bytes);
  if (place.parts == 0) {
    std::copy_n(local_bytes(execution, lane, place), bytes.size(), bytes.begin());
  }
  for (std::size_t i = 0; i < place.parts; ++i) {
    const std::size_t size = bytes.size() / place.parts;
    std::memcpy(&bytes[i * size], &execution.row(place.slot + i)[lane], size);
  }
  return bytes;
}

void write_passed(const Execution& execution, unsigned lane, Passed place, Bytes bytes) {
  if (place.parts == 0 && place.bytes == 0) {  // An unsized array takes its argument's size.
    place.bytes = static_cast<std::uint32_t>(bytes.size());
    execution.row(place.slot)[lane] =
        allocate_local(execution, lane, bytes.size(), least_frame_bytes);
  }
  bytes.resize(place.bytes);
  if (place.parts == 0) {
    std::ranges::copy(bytes, local_bytes(execution, lane, place));
  }
  for (std::size_t i = 0; i < place.parts; ++i) {
    const std::size_t size = bytes.size() / place.parts;
    std::memcpy(&execution.row(place.slot + i)[lane], &bytes[i * size], size);
  }
}

std::vector<Bytes> read_all(const Execution& execution, unsigned lane,
                            std::span<const Passed> places) {
  std::vector<Bytes> values;
  values.reserve(places.size());
  for (const Passed place : places) {
    values.push_back(read_passed(execution, lane, place));
  }
  return values;
}

// `addresses` are those of `from`, whose slots may since have changed.
void pass_undefined(const Execution& execution, unsigned lane, std::span<const Passed> to,
                    std::span<const Passed> from, std::span<const std::uint64_t> addresses) {
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    if (to[i].parts == 0 && from[i].parts == 0) {
      values_of(execution).local().copy(lane, execution.row(to[i].slot)[lane], addresses[i],
                                        std::min(to[i].bytes, from[i].bytes));
    }
  }
}

// There are none if local memory has no undefined value.
std::vector<std::uint64_t> addresses_of(const Execution& execution, unsigned lane,
                                        std::span<const Passed> places) {
  std::vector<std::uint64_t> addresses(values_of(execution).local().empty() ? 0 : places.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    addresses[i] = execution.row(places[i].slot)[lane];
  }
  return addresses;
}

void call_outside(Execution& execution, unsigned lane, const Routine& routine,
                  std::vector<Bytes> arguments, std::span<const Passed> results) {
  std::vector<std::uint64_t> words(arguments.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    arguments[i].resize(sizeof words[i]);
    std::memcpy(&words[i], arguments[i].data(), sizeof words[i]);
  }
  const auto result =
      std::bit_cast<std::array<std::byte, 8>>(call_runtime(execution, lane, routine.name, words));
  for (const Passed place : results) {
    write_passed(execution, lane, place, {result.begin(), result.end()});
  }
  ++execution.warp.next_step[lane];
}

void return_from_call(Execution& execution, unsigned lane) {
  Stack& stack = execution.warp.stack(lane);
  CallStack& calls = state_of(execution.warp).calls_of(lane);
  const Frame frame = std::move(calls.frames.back());
  calls.frames.pop_back();
  --stack.depth;
  stack.calls = frame.call.calls;
  std::vector<Bytes> values = read_all(execution, lane, frame.routine->results);
  const std::vector<std::uint64_t> addresses =
      addresses_of(execution, lane, frame.routine->results);
  for (std::size_t i = 0; i < frame.saved.size(); ++i) {
    execution.row(frame.routine->first_slot + i)[lane] = frame.saved[i];
  }
  calls.saved_bytes -= frame.saved.size() * sizeof(std::uint64_t);
  stack.bytes.resize(frame.outer_top);
  for (std::size_t i = 0; i < values.size(); ++i) {
    write_passed(execution, lane, (*frame.results)[i], std::move(values[i]));
  }
  pass_undefined(execution, lane, *frame.results, frame.routine->results, addresses);
  values_of(execution).local().store(lane, frame.outer_top, max_stack_bytes, {});
  execution.warp.next_step[lane] = frame.call.step + 1;
}

}  // namespace

std::uint64_t allocate_local(const Execution& execution, unsigned lane, std::uint64_t bytes,
                             std::uint64_t alignment) {
  Bytes& stack = execution.warp.stack(lane).bytes;
  require_room(execution, lane, std::max(bytes, alignment));
  const std::uint64_t start = align_up(std::max(stack.size(), least_frame_bytes), alignment);
  require_room(execution, lane, start + bytes);
  stack.resize(start + bytes, std::byte{0xFF});
  return start;
}

void open_frame(const Execution& execution, unsigned lane, const Routine& routine) {
  const std::uint64_t base = allocate_local(
      execution, lane, std::max<std::uint64_t>(routine.frame_bytes, 1), routine.frame_alignment);
  for (const auto& [slot, offset] : routine.frame_variables) {
    execution.row(slot)[lane] = base + offset;
  }
}

void call(Execution& execution, unsigned lane, std::uint64_t address,
          std::span<const Passed> arguments, const std::vector<Passed>& results) {
  const auto found = program_of(execution).functions.find(address);
  if (found == program_of(execution).functions.end()) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::out_of_bounds,
          fmt::format("this calls {:#x}, which is not the address of a function", address),
          "check the function pointer, or the index into the table that it came from"});
  }
  const Routine& routine = found->second;
  std::vector<Bytes> values = read_all(execution, lane, arguments);
  if (!routine.entry) {
    for (const Passed argument : arguments) {
      if (argument.parts == 0) {
        values_of(execution).use_local_memory(execution, lane, execution.row(argument.slot)[lane],
                                              argument.bytes);
      }
    }
    call_outside(execution, lane, routine, std::move(values), results);
    return;
  }
  if (values.size() != routine.parameters.size() || results.size() != routine.results.size()) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::operand,
          fmt::format("this call does not match the parameters and results of '{}'", routine.name),
          "make the call match the callee's prototype"});
  }
  Stack& stack = execution.warp.stack(lane);
  CallStack& calls = state_of(execution.warp).calls_of(lane);
  const std::vector<std::uint64_t> addresses = addresses_of(execution, lane, arguments);
  Frame frame = {&routine, {execution.step, stack.calls}, &results, stack.bytes.size(), {}};
  const bool is_running =
      std::ranges::find(calls.frames, &routine, &Frame::routine) != calls.frames.end();
  for (Slot slot = routine.first_slot; is_running && slot != routine.end_slot; slot = slot + 1) {
    frame.saved.push_back(execution.row(slot)[lane]);
  }
  calls.saved_bytes += frame.saved.size() * sizeof(std::uint64_t);
  stack.calls = execution.cluster.program.call_tree.after(frame.call);
  calls.frames.push_back(std::move(frame));
  ++stack.depth;
  open_frame(execution, lane, routine);
  for (std::size_t i = 0; i < values.size(); ++i) {
    write_passed(execution, lane, routine.parameters[i], std::move(values[i]));
  }
  pass_undefined(execution, lane, routine.parameters, arguments, addresses);
  execution.warp.next_step[lane] = *routine.entry;
}

void return_or_exit(Execution& execution) {
  Warp& warp = execution.warp;
  const LaneMask called = warp.stacks.empty() ? 0 : lanes_with(execution.lanes, [&](unsigned lane) {
    return warp.stack(lane).depth > 0;
  });
  for_each_lane(called, [&](unsigned lane) { return_from_call(execution, lane); });
  execution.lanes &= ~called;
  if (execution.lanes != 0) {
    exit_threads(execution);
  }
}

}  // namespace warpsmith::interp
