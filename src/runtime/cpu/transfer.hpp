// The CPU device's copies and fills.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "interp/memory/global_memory.hpp"
#include "interp/memory/touched_bytes.hpp"
#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith {

struct Transfer {
  /// Such as "a copy of 64 bytes".
  std::string in_words() const;

  /// Says why one side is not valid, if that is so.
  std::optional<Diagnostic> refusal(const interp::GlobalMemory& memory) const;
  /// Moves the data, along with what is known to be unwritten. Returns the bytes that it touched,
  /// apart from the host's ordinary memory.
  interp::TouchedBytes run(interp::GlobalMemory& memory) const;

  /// What the call that starts the transfer waits for.
  enum class Wait : std::uint8_t { nothing, earlier_work, the_transfer };
  Wait host_wait(const interp::GlobalMemory& memory) const;

  Pitched to;
  std::optional<Pitched> from = {};
  std::span<const std::byte> pattern = {};  ///< Of a fill, which has no `from`.
  TransferSize size;
  TransferMode mode = TransferMode::asynchronous;
};

}  // namespace warpsmith
