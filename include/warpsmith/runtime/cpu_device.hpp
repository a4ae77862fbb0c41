// The CPU device as a driver sees it: CUDA's kinds of memory and of streams, and work that returns
// its findings instead of throwing them.
//
//   const CpuDevice cpu;
//   const Stream stream = cpu.create_stream(StreamKind::blocking);
//   void* data = cpu.allocate(1024, MemoryKind::device);
//   const Function fill = cpu.device().load(text).function("fill");
//   const std::array<ParameterBytes, 1> arguments = {data};
//   const WorkReport report = cpu.launch(stream, fill, {.block = {256}}, arguments);
//
// All work runs at once. The device remembers what it touched until the host waits for it, and
// reports later work that nothing orders after it. Any thread may call any function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith {

class CpuBackend;

enum class MemoryKind : std::uint8_t {
  device,   ///< As on a GPU, the host reaches it only by copies. Its own accesses crash.
  managed,  ///< Both sides can access this kind and the following ones.
  pinned,
  lent,  ///< The host's own memory, given to `CpuDevice::lend`.
};

struct MemoryRange {
  void* start;
  std::size_t size;
  MemoryKind kind;
  bool is_freed;
};

enum class StreamKind : std::uint8_t {
  non_blocking,  ///< Only events and the host's waits order it with other streams.
  blocking,      ///< It is also ordered with the legacy stream, as a per-thread default stream is.
  legacy,        ///< CUDA's legacy default stream. A device has only one.
};

/// Memory in rows, which are in slices. The pitches are the bytes from one to the next.
struct Pitched {
  const void* start;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

struct TransferSize {
  std::size_t row_bytes;
  std::size_t rows = 1;
  std::size_t slices = 1;
};

/// Whether a transfer is like `cudaMemcpy` or like `cudaMemcpyAsync`. As in CUDA, it also depends
/// on the kinds of memory whether the host waits for it.
enum class TransferMode : std::uint8_t { synchronous, asynchronous };

/// An unchecked launch is faster, and reports only a finding that stops it.
enum class Checks : std::uint8_t { all, none };

/// How a piece of work ended.
enum class Ending : std::uint8_t {
  completed,
  refused,  ///< A transfer or a release did nothing, because of a bad address.
  illegal_address,
  misaligned_address,
  illegal_instruction,  ///< An instruction broke a rule, such as that of a barrier's count.
  trap,
  failed_assertion,
  hang,
  unsupported,
};

struct WorkReport {
  /// Every error and warning that the rules keep. Unless the work completed, the last one ended it.
  std::vector<Diagnostic> findings = {};
  std::vector<Diagnostic> allowed = {};  ///< Those that the rules dropped.
  Ending ending = Ending::completed;
};

struct KernelResources {
  /// For each thread. No assembler has run, so this is a typical count within the launch bounds.
  std::uint32_t registers;
  std::uint32_t local_bytes;     ///< What the kernel itself declares, for each thread.
  std::uint32_t constant_bytes;  ///< Of its module.
};

/// A shared handle. It differs from `Device::cpu` in two ways: a finding's location is the user's
/// source line, if the module has line information, and clusters can have the non-portable size.
class CpuDevice {
 public:
  explicit CpuDevice(const CpuOptions& options = {}, const ModuleOptions& modules = {});

  /// Loads modules, encodes tensor maps and creates events.
  const Device& device() const { return device_; }

  /// Returns memory that nothing has written, or throws `Unavailable`.
  void* allocate(std::size_t bytes, MemoryKind kind) const;
  /// The same in stream order, so that other streams must wait before they use the memory.
  void* allocate(const Stream& stream, std::size_t bytes) const;
  /// Makes the host's memory accessible to kernels. Throws if some of it already is.
  void lend(std::span<std::byte> bytes) const;
  /// Waits for all work, and then frees an allocation or ends a loan.
  WorkReport release(void* start) const;
  /// The same in stream order, with no wait.
  WorkReport release(const Stream& stream, void* start) const;
  /// Finds the allocation, loan or module variable that has the address. It may be one of the most
  /// recently freed. Returns nothing for the host's ordinary memory.
  std::optional<MemoryRange> memory_at(const void* address) const;
  /// Sets how much all kernels together can get from `malloc`. The default is 8 MiB.
  void set_heap_bytes(std::size_t bytes) const;

  /// Unlike `Device::create_stream`, closing the stream does not wait for it.
  Stream create_stream(StreamKind kind) const;
  /// Waits for the work of all streams.
  void synchronize() const;

  /// Throws only for a launch that is not valid, as `Stream::launch` does.
  WorkReport launch(const Stream& stream, const Function& function, const LaunchConfig& config,
                    std::span<const ParameterBytes> parameters, Checks checks = Checks::all) const;
  /// Either side can be memory of any kind, or the host's ordinary memory.
  WorkReport copy(const Stream& stream, Pitched to, Pitched from, TransferSize size,
                  TransferMode mode) const;
  /// Fills each row with repetitions of `pattern`.
  WorkReport fill(const Stream& stream, Pitched to, std::span<const std::byte> pattern,
                  TransferSize size, TransferMode mode) const;

  KernelResources resources(const Function& function) const;
  /// How many such blocks a multiprocessor holds at once, or 0. Registers are not counted.
  int resident_blocks(const Function& function, std::uint32_t threads,
                      std::size_t dynamic_shared_bytes) const;

 private:
  std::shared_ptr<CpuBackend> backend_;
  Device device_;
};

}  // namespace warpsmith
