// Copies and fills of up to three dimensions. The device checks each against its allocation.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/streams/streams.hpp"

namespace warpsmith::sanitize {

/// The values of cudaMemcpyKind.
enum CopyDirection : std::uint8_t {
  host_to_host,
  host_to_device,
  device_to_host,
  device_to_device,
  inferred
};

struct Copy {
  Pitched to;
  Pitched from;
  TransferSize size;
  int direction;
};

struct Fill {
  Pitched to;
  unsigned value;
  unsigned element_bytes;
  TransferSize size;
};

/// CUDA_MEMSET_NODE_PARAMS and cudaMemsetParams.
struct ElementFill {
  void* to;
  std::size_t pitch;
  unsigned value;
  unsigned element_bytes;
  std::size_t columns;
  std::size_t rows;
};

Fill fill_of(const ElementFill& fill);

/// One side of a copy, as both APIs' structures of three dimensions describe it.
struct Volume {
  const void* base;
  std::size_t pitch;
  std::size_t rows;  ///< In each slice.
  std::size_t x_bytes = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

/// Finds the first byte of the part, and checks that the part lies within its rows and slices.
Pitched part_of(const Volume& volume, TransferSize part);

Work work_of(const Copy& copy, TransferMode mode);
Work work_of(const Fill& fill, TransferMode mode);

/// Makes the bodies of a call and of its `Async` sibling, from a function that takes their common
/// parameters and returns a `Copy` or a `Fill`.
template <auto describe>
struct Transfer;

template <class Described, class... Parameters, Described (*describe)(Parameters...)>
struct Transfer<describe> {
  static void now(Parameters... arguments) {
    use_device();
    submit(nullptr, work_of(describe(arguments...), TransferMode::synchronous));
  }

  static void async(Parameters... arguments, void* stream) {
    use_device();
    submit(stream, work_of(describe(arguments...), TransferMode::asynchronous));
  }
};

}  // namespace warpsmith::sanitize
