// The functions that a GPU's driver links into a module.
#include <fmt/core.h>

#include "interp/machine/printing.hpp"
#include "interp/ptx/calls.hpp"
#include "interp/ptx/state.hpp"

namespace warpsmith::interp {
namespace {

void free_block(Execution& execution, unsigned lane, std::uint64_t address) {
  GlobalMemory& memory = *execution.cluster.program.memory;
  const std::uint64_t size = memory.region_at(address).size;
  if (!memory.heap_free(address)) {
    const bool is_freed = memory.is_freed(address);
    stop(execution.cluster, execution.site(lane),
         {is_freed ? FindingKind::use_after_free : FindingKind::out_of_bounds,
          is_freed ? "this frees a pointer that was already freed"
                   : "this frees a pointer that malloc did not return",
          "free only pointers from malloc, and each of them only once"});
  }
  execution.cluster.forget(address, size);
}

}  // namespace

std::uint64_t call_runtime(Execution& execution, unsigned lane, std::string_view name,
                           std::span<const std::uint64_t> arguments) {
  execution.cluster.require_turn();
  const Reader reader(execution, lane);
  if (name == "vprintf" && arguments.size() == 2) {
    return print(execution, lane, arguments[0], [&](std::uint64_t offset, std::size_t size) {
      values_of(execution).use_local_memory(execution, lane, arguments[1] + offset, size);
      return size == 8 ? reader.at<std::uint64_t>(arguments[1] + offset)
                       : reader.at<std::uint32_t>(arguments[1] + offset);
    });
  }
  if (name == "__assertfail" && arguments.size() >= 3) {
    stop(execution.cluster, execution.site(lane),
         {.kind = FindingKind::trap,
          .message =
              fmt::format("the assertion '{}' failed, at {}:{}", reader.text(arguments[0]),
                          reader.text(arguments[1]), static_cast<std::uint32_t>(arguments[2])),
          .cure = "trace this thread (--trace) to see what led here",
          .is_assertion = true});
  }
  if (name == "malloc" && arguments.size() == 1) {
    return execution.cluster.program.memory->heap_allocate(arguments[0]);
  }
  if (name.starts_with("__cudaCDP")) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::unsupported,
          fmt::format("dynamic parallelism is not supported, and '{}' is a part of it", name),
          "launch the kernels, and make the other CUDA calls, from the host"});
  }
  if (name != "free" || arguments.size() != 1) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::unsupported, fmt::format("'{}' has no body in this module", name),
          "compile the function into the same module"});
  }
  if (arguments[0] != 0) {
    free_block(execution, lane, arguments[0]);
  }
  return 0;
}

}  // namespace warpsmith::interp
