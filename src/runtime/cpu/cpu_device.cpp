#include "warpsmith/runtime/cpu_device.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "interp/machine/program.hpp"
#include "runtime/cpu/cpu_backend.hpp"

namespace warpsmith {
namespace {

interp::Residence residence_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::device:
      return interp::Residence::device_only;
    case MemoryKind::managed:
      return interp::Residence::managed;
    case MemoryKind::pinned:
      return interp::Residence::pinned;
    default:
      throw Error(FindingKind::argument, "lent memory is the host's own, and is not allocated");
  }
}

MemoryKind kind_of(interp::Residence residence) {
  switch (residence) {
    case interp::Residence::managed:
      return MemoryKind::managed;
    case interp::Residence::pinned:
      return MemoryKind::pinned;
    case interp::Residence::lent:
      return MemoryKind::lent;
    default:
      return MemoryKind::device;
  }
}

}  // namespace

CpuDevice::CpuDevice(const CpuOptions& options, const ModuleOptions& modules)
    : backend_(std::make_shared<CpuBackend>(options, modules, true)), device_(backend_, modules) {}

void* CpuDevice::allocate(std::size_t bytes, MemoryKind kind) const {
  return backend_->worker().allocate(nullptr, bytes, residence_of(kind));
}

void* CpuDevice::allocate(const Stream& stream, std::size_t bytes) const {
  stream.backend_of(backend_, "device");
  return backend_->worker().allocate(&backend_->queue_of(stream.native()), bytes,
                                     interp::Residence::device_only);
}

void CpuDevice::lend(std::span<std::byte> bytes) const {
  if (!backend_->worker().with_memory(
          [&](interp::GlobalMemory& memory) { return memory.borrow(bytes); })) {
    throw Error(
        FindingKind::argument,
        fmt::format(
            "cannot lend {} bytes at {}: the range is empty, or the device has some of it already",
            bytes.size(), static_cast<void*>(bytes.data())));
  }
}

WorkReport CpuDevice::release(void* start) const {
  return backend_->worker().release(nullptr, start);
}

WorkReport CpuDevice::release(const Stream& stream, void* start) const {
  stream.backend_of(backend_, "device");
  return backend_->worker().release(&backend_->queue_of(stream.native()), start);
}

std::optional<MemoryRange> CpuDevice::memory_at(const void* address) const {
  const auto number = std::bit_cast<std::uintptr_t>(address);
  return backend_->worker().with_memory(
      [&](const interp::GlobalMemory& memory) -> std::optional<MemoryRange> {
        const interp::GlobalAllocation* found = memory.allocation_near(number);
        if (found == nullptr || number - found->start >= std::max<std::uint64_t>(found->size, 1)) {
          return std::nullopt;
        }
        return MemoryRange{std::bit_cast<void*>(found->start), found->size,
                           kind_of(found->residence), found->bytes == nullptr};
      });
}

void CpuDevice::set_heap_bytes(std::size_t bytes) const {
  backend_->worker().with_memory([&](interp::GlobalMemory& memory) { memory.heap_limit = bytes; });
}

Stream CpuDevice::create_stream(StreamKind kind) const {
  return {device_, backend_->create_stream(kind)};
}

void CpuDevice::synchronize() const {
  backend_->worker().order().finish_all();
}

WorkReport CpuDevice::launch(const Stream& stream, const Function& function,
                             const LaunchConfig& config, std::span<const ParameterBytes> parameters,
                             Checks checks) const {
  stream.backend_of(backend_, "device");
  stream.backend_of(function.backend_, "function");
  const LaunchConfig checked = checked_launch(*function.entry_, device_.info(), config, parameters);
  std::vector<const void*> pointers(parameters.size());
  std::ranges::transform(parameters, pointers.begin(), &ParameterBytes::data);
  CpuLaunch launch = CpuBackend::launch_of(function.handle_, checked, pointers.data());
  launch.checks = checks;
  return backend_->worker().run(backend_->queue_of(stream.native()), launch);
}

WorkReport CpuDevice::copy(const Stream& stream, Pitched to, Pitched from, TransferSize size,
                           TransferMode mode) const {
  stream.backend_of(backend_, "device");
  return backend_->worker().run(backend_->queue_of(stream.native()),
                                Transfer{.to = to, .from = from, .size = size, .mode = mode});
}

WorkReport CpuDevice::fill(const Stream& stream, Pitched to, std::span<const std::byte> pattern,
                           TransferSize size, TransferMode mode) const {
  stream.backend_of(backend_, "device");
  if (pattern.empty()) {
    throw Error(FindingKind::argument, "the pattern of a fill needs at least one byte");
  }
  return backend_->worker().run(backend_->queue_of(stream.native()),
                                Transfer{.to = to, .pattern = pattern, .size = size, .mode = mode});
}

KernelResources CpuDevice::resources(const Function& function) const {
  const interp::Program& program = *backend_->own(function.backend_, function.handle_).program;
  return {program.registers, program.local_bytes,
          static_cast<std::uint32_t>(
              program.constants == nullptr ? 0 : program.constants->declared_bytes)};
}

int CpuDevice::resident_blocks(const Function& function, std::uint32_t threads,
                               std::size_t dynamic_shared_bytes) const {
  const CpuFunction& kernel = backend_->own(function.backend_, function.handle_);
  const std::size_t most_shared = device_.info().max_shared_bytes;
  if (threads == 0 || threads > max_block_threads || dynamic_shared_bytes > most_shared ||
      dynamic_shared_bytes + function.entry_->static_shared_bytes > most_shared) {
    return 0;
  }
  return static_cast<int>(
      interp::resident_blocks(*kernel.program, kernel.target, threads, dynamic_shared_bytes));
}

}  // namespace warpsmith
