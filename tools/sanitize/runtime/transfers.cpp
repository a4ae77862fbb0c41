// The runtime's copies and fills, in streams and as the nodes of graphs.
#include "sanitize/driver/memory/transfers.hpp"

#include <string>

#include "sanitize/driver/kernels/modules.hpp"
#include "sanitize/driver/streams/graphs.hpp"
#include "sanitize/runtime/structures.hpp"

namespace warpsmith::sanitize::runtime {
namespace {

Copy copy_1d(void* to, const void* from, std::size_t bytes, int direction) {
  return {{to}, {from}, {bytes}, direction};
}

Copy copy_2d(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
             std::size_t row_bytes, std::size_t rows, int direction) {
  return {{to, to_pitch}, {from, from_pitch}, {row_bytes, rows}, direction};
}

Copy copy_3d(const Copy3d* copy) {
  refuse_unless(copy != nullptr);
  const auto part = [&](const Copy3d::Side& side) {
    if (side.array != nullptr) {
      fail_unsupported("CUDA arrays");
    }
    const PitchedPointer& memory = side.memory;
    return part_of({memory.base, memory.pitch, memory.rows, side.x_bytes, side.y, side.z},
                   copy->size);
  };
  return {part(copy->to), part(copy->from), copy->size, copy->direction};
}

Copy copy_to_peer(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  require_device(to_device);
  require_device(from_device);
  return copy_1d(to, from, bytes, device_to_device);
}

void* part_of_symbol(const void* symbol, std::size_t bytes, std::size_t offset) {
  const std::span<std::byte> variable = variable_at(symbol);
  if (offset > variable.size() || bytes > variable.size() - offset) {
    fail_misuse(error::invalid_value,
                "a copy of " + std::to_string(bytes) + " bytes at offset " +
                    std::to_string(offset) + " does not fit in a variable of " +
                    std::to_string(variable.size()) + " bytes",
                FindingKind::out_of_bounds);
  }
  return variable.data() + offset;
}

void require_direction(int direction, CopyDirection across) {
  if (direction != across && direction != device_to_device && direction != inferred) {
    fail_misuse(error::invalid_direction, "the copy's direction has the symbol on the host's side");
  }
}

Copy copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                    int direction) {
  require_direction(direction, host_to_device);
  return copy_1d(part_of_symbol(symbol, bytes, offset), from, bytes, direction);
}

Copy copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                      int direction) {
  require_direction(direction, device_to_host);
  return copy_1d(to, part_of_symbol(symbol, bytes, offset), bytes, direction);
}

Fill fill_3d(PitchedPointer to, int value, TransferSize size) {
  return {part_of({to.base, to.pitch, to.rows}, size), static_cast<unsigned>(value), 1, size};
}

Fill fill_2d(void* to, std::size_t pitch, int value, std::size_t row_bytes, std::size_t rows) {
  return fill_3d({to, pitch, row_bytes, rows}, value, {row_bytes, rows});
}

Fill fill_1d(void* to, int value, std::size_t bytes) {
  return fill_2d(to, bytes, value, bytes, 1);
}

void add_copy_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                   const Copy3d* copy) {
  add_node(node, graph, dependencies, count, work_of(copy_3d(copy), TransferMode::asynchronous));
}

void add_1d_copy_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                      void* to, const void* from, std::size_t bytes, int direction) {
  add_node(node, graph, dependencies, count,
           work_of(copy_1d(to, from, bytes, direction), TransferMode::asynchronous));
}

void add_fill_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                   const ElementFill* fill) {
  refuse_unless(fill != nullptr);
  add_node(node, graph, dependencies, count, work_of(fill_of(*fill), TransferMode::asynchronous));
}

}  // namespace

WARPSMITH_EXPORT_TWINS(cudaMemcpy, ptds, Transfer<copy_1d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemcpyAsync, ptsz, Transfer<copy_1d>::async);
WARPSMITH_EXPORT_TWINS(cudaMemcpy2D, ptds, Transfer<copy_2d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemcpy2DAsync, ptsz, Transfer<copy_2d>::async);
WARPSMITH_EXPORT_TWINS(cudaMemcpy3D, ptds, Transfer<copy_3d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemcpy3DAsync, ptsz, Transfer<copy_3d>::async);
WARPSMITH_EXPORT_TWINS(cudaMemcpyToSymbol, ptds, Transfer<copy_to_symbol>::now);
WARPSMITH_EXPORT_TWINS(cudaMemcpyToSymbolAsync, ptsz, Transfer<copy_to_symbol>::async);
WARPSMITH_EXPORT_TWINS(cudaMemcpyFromSymbol, ptds, Transfer<copy_from_symbol>::now);
WARPSMITH_EXPORT_TWINS(cudaMemcpyFromSymbolAsync, ptsz, Transfer<copy_from_symbol>::async);
WARPSMITH_EXPORT_TWINS(cudaMemset, ptds, Transfer<fill_1d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemsetAsync, ptsz, Transfer<fill_1d>::async);
WARPSMITH_EXPORT_TWINS(cudaMemset2D, ptds, Transfer<fill_2d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemset2DAsync, ptsz, Transfer<fill_2d>::async);
WARPSMITH_EXPORT_TWINS(cudaMemset3D, ptds, Transfer<fill_3d>::now);
WARPSMITH_EXPORT_TWINS(cudaMemset3DAsync, ptsz, Transfer<fill_3d>::async);
WARPSMITH_EXPORT(cudaMemcpyPeer, Transfer<copy_to_peer>::now);
WARPSMITH_EXPORT(cudaMemcpyPeerAsync, Transfer<copy_to_peer>::async);

WARPSMITH_EXPORT(cudaGraphAddMemcpyNode, add_copy_node);
WARPSMITH_EXPORT(cudaGraphAddMemcpyNode1D, add_1d_copy_node);
WARPSMITH_EXPORT(cudaGraphAddMemsetNode, add_fill_node);

}  // namespace warpsmith::sanitize::runtime
