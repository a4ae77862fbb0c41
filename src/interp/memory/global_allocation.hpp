// One allocation of global memory, with the unused addresses around it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>

#include "interp/memory/written_bytes.hpp"

namespace warpsmith::interp {

enum class Residence : std::uint8_t {
  /// Its addresses are closed to the host, so every write is seen and is recorded for each byte.
  device_only,
  device,  ///< With this and the following, a device address is the host address itself.
  managed,
  pinned,
  lent,  ///< The host owns the memory.
};

class GlobalAllocation {
 public:
  /// Returns memory that is aligned as on a GPU and poisoned, or null if the host has no room.
  static std::unique_ptr<GlobalAllocation> make(std::size_t size, Residence residence);
  static std::unique_ptr<GlobalAllocation> borrow(std::span<std::byte> bytes);

  GlobalAllocation(const GlobalAllocation&) = delete;
  GlobalAllocation& operator=(const GlobalAllocation&) = delete;
  ~GlobalAllocation();

  /// Gives the memory back to the host, but keeps its addresses from being used again.
  void free();
  /// Whether the address is in it, or so near that it cannot be of any other memory.
  bool is_near(std::uint64_t address) const { return address - (start - gap_) < size + 2 * gap_; }

  std::uint64_t start = 0;
  std::uint64_t size = 0;
  Residence residence = Residence::lent;
  std::byte* bytes = nullptr;  ///< Null once it has been freed.
  std::optional<WrittenBytes> written;

 private:
  GlobalAllocation() = default;

  std::uint64_t gap_ = 0;
  std::unique_ptr<void, decltype(&std::free)> hidden_ = {nullptr, &std::free};
};

}  // namespace warpsmith::interp
