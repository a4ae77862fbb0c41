// Pieces of PTX for the tests of `tcgen05`. They need the declarations in `tensor_variables`.
#pragma once

#include <cstdint>
#include <string>

#include <fmt/core.h>

namespace warpsmith::test {

inline constexpr std::uint32_t tile_bytes = 32768;

inline constexpr const char* tensor_variables =
    ".shared .align 1024 .b8 tile[32768]; .shared .align 8 .b64 done[4]; .shared .b32 slot;";

/// The fields of a shared-memory descriptor. The default is K-major with no swizzle, and keeps the
/// 32 bytes of every eight lines together.
struct Tile {
  /// Sets a 64-bit register to the descriptor.
  std::string into(const std::string& name) const {
    const std::uint64_t fields =
        offset / 16 | leading / 16 << 16U | stride / 16 << 32U | version << 46U | mode << 61U;
    return fmt::format("mov.u64 {0}, tile; shr.u64 {0}, {0}, 4; add.u64 {0}, {0}, {1:#x};", name,
                       fields);
  }

  std::uint64_t offset = 0;
  std::uint64_t leading = 128;
  std::uint64_t stride = 256;
  std::uint64_t mode = 0;
  std::uint64_t version = 1;
};

/// Where the default `Tile` has a byte of a line.
constexpr std::uint32_t plain_offset(std::uint32_t line, std::uint32_t byte) {
  return line / 8 * 256 + byte / 16 * 128 + line % 8 * 16 + byte % 16;
}

// The fields of an instruction descriptor.
constexpr std::uint32_t shape(std::uint32_t m, std::uint32_t n) {
  return m / 16 << 24U | n / 8 << 17U;
}
constexpr std::uint32_t inputs(std::uint32_t a, std::uint32_t b) {
  return a << 7U | b << 10U;
}
inline constexpr std::uint32_t f32_sums = 1U << 4U;
inline constexpr std::uint32_t s32_sums = 2U << 4U;
inline constexpr std::uint32_t transposed_a = 1U << 15U;
inline constexpr std::uint32_t transposed_b = 1U << 16U;
inline constexpr std::uint32_t ue8m0_scales = 1U << 23U;

inline std::string commit_to(int mbarrier, int blocks = 1) {
  return blocks == 1 ? fmt::format(
                           "tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 "
                           "[done+{}];",
                           8 * mbarrier)
                     : fmt::format(
                           "tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster."
                           "multicast::cluster.b64 [done+{}], 3;",
                           8 * mbarrier);
}

inline std::string wait_on(int mbarrier) {
  return fmt::format(
      "{{ again: mbarrier.try_wait.parity.shared.b64 q, [done+{}], 0; @!q bra again; }}",
      8 * mbarrier);
}

/// Runs the text only where `value` is at least `first` and less than `end`.
inline std::string where(const std::string& value, int first, int end, const std::string& text) {
  return fmt::format(
      "{{ setp.lt.u32 q, {0}, {1}; @q bra skip; setp.ge.u32 q, {0}, {2}; @q bra skip;\n{3}\nskip: "
      "}}\n",
      value, first, end, text);
}

inline std::string in_thread(int thread, const std::string& text) {
  return where("t", thread, thread + 1, text);
}

inline std::string in_warp(int warp, const std::string& text) {
  return where("t", 32 * warp, 32 * warp + 32, text);
}

inline std::string in_block(int block, const std::string& text) {
  return where("b", block, block + 1, text);
}

inline std::string cluster_sync() {
  return "barrier.cluster.arrive; barrier.cluster.wait;";
}

inline std::string alloc_of(int columns, int blocks = 1) {
  return fmt::format("tcgen05.alloc.cta_group::{}.sync.aligned.shared::cta.b32 [slot], {};", blocks,
                     columns);
}

/// The first allocation is at column 0.
inline std::string dealloc_of(int columns, int blocks = 1, int column = 0) {
  return fmt::format("tcgen05.dealloc.cta_group::{}.sync.aligned.b32 {}, {};", blocks, column,
                     columns);
}

}  // namespace warpsmith::test
