#include "formats/previous_launch.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

namespace warpsmith {
namespace {

constexpr std::string_view rewriting_kernel = R"(.version 7.8
.target sm_90
.address_size 64
.visible .entry previous(.param .align 16 .b8 buffers[{}]) {{
  .reg .b32 block, thread, value;
  .reg .b64 index, at, entry, size;
  .reg .pred inside;
  mov.u32 block, %ctaid.y;
  mov.u64 entry, buffers;
  mad.wide.u32 entry, block, 16, entry;
  ld.param.v2.u64 {{at, size}}, [entry];
  mov.u32 block, %ctaid.x;
  mov.u32 thread, %tid.x;
  cvt.u64.u32 index, thread;
  mad.wide.u32 index, block, {}, index;
  add.u64 at, at, index;
  setp.lt.u64 inside, index, size;
  @inside ld.u8 value, [at];
  @inside st.u8 [at], value;
}}
)";

}  // namespace

void launch_previous(const Stream& stream, std::span<const Buffer* const> buffers) {
  constexpr std::uint32_t threads = 256;
  std::vector<std::uint64_t> table;
  std::size_t largest = 0;
  for (const Buffer* buffer : buffers) {
    table.insert(table.end(), {reinterpret_cast<std::uintptr_t>(buffer->data()), buffer->size()});
    largest = std::max(largest, buffer->size());
  }
  const std::size_t bytes = table.size() * sizeof table[0];
  const std::string text = fmt::format(rewriting_kernel, bytes, threads);
  const Dim3 grid = {static_cast<std::uint32_t>(largest / threads + 1),
                     static_cast<std::uint32_t>(buffers.size())};
  stream.launch(stream.device().load(text, "previous.ptx").function("previous"), {grid, {threads}},
                {ParameterBytes(table.data(), bytes)});
}

}  // namespace warpsmith
