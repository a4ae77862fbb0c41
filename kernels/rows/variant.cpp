#include "variant.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "warpsmith/support/expr.hpp"

namespace warpsmith::kernels::rows {
namespace {

constexpr int usual_block_threads = 256;
constexpr int sector_bytes = 32;

std::int64_t power_of_two_from(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

// 1, 2, 3, 4, 6, 8, 12 and so on, so that few variants serve all widths.
int round_accesses(std::int64_t needed) {
  const auto power = static_cast<int>(power_of_two_from(needed));
  const int three_quarters = power / 4 * 3;
  return needed <= three_quarters && needed > 0 ? three_quarters : power;
}

// 32 bytes a thread until there are 256 threads, then up to the usual share, then more threads.
std::int64_t threads_wanted(const RowProblem& problem, Share share, int access_bytes) {
  const std::int64_t width = power_of_two_from(problem.width);
  const std::int64_t bytes = width * size_of(problem.dtype);
  const std::int64_t for_a_whole_sector =
      std::min<std::int64_t>(bytes, sector_bytes) / access_bytes;
  return std::max({std::min<std::int64_t>(bytes / (2 * widest_access), usual_block_threads),
                   width / share.usual, for_a_whole_sector, std::int64_t{1}});
}

int access_bytes_of(const RowProblem& problem) {
  const std::int64_t row_bytes = problem.width * size_of(problem.dtype);
  return static_cast<int>(std::gcd(row_bytes, std::min(problem.alignment, widest_access)));
}

}  // namespace

Variant choose_variant(const RowProblem& problem, Share share, ptx::Target target) {
  const std::int64_t row_bytes = problem.width * size_of(problem.dtype);
  const int access_bytes = access_bytes_of(problem);
  const std::int64_t threads = threads_wanted(problem, share, access_bytes);
  const int most_threads = share.reduces ? most_block_threads : usual_block_threads;
  const int most_blocks = share.reduces && target.sm() >= 90 ? most_cluster_blocks : 1;

  Variant variant = {.dtype = problem.dtype, .access_bytes = access_bytes};
  variant.row_threads = static_cast<int>(std::min<std::int64_t>(threads, most_threads));
  variant.cluster_blocks =
      static_cast<int>(std::min<std::int64_t>(threads / variant.row_threads, most_blocks));
  const int most_elements = std::min(share.most, share.most_accesses * variant.access_elements());
  if (problem.width <= variant.team_threads() * most_elements) {
    variant.accesses = round_accesses(ceil_div(row_bytes / access_bytes, variant.team_threads()));
  } else {
    variant.accesses = share.usual / variant.access_elements();
    variant.coverage = share.reduces ? Coverage::two_passes : Coverage::split;
  }
  return variant;
}

Variant choose_gfx_variant(const RowProblem& problem) {
  constexpr int wave_size = 64;
  constexpr int most_accesses = 8;
  Variant variant = {.dtype = problem.dtype, .access_bytes = access_bytes_of(problem)};
  const std::int64_t row_accesses = problem.width / variant.access_elements();
  variant.row_threads = row_accesses <= 2 * wave_size ? wave_size : 4 * wave_size;
  const std::int64_t needed = ceil_div(row_accesses, variant.row_threads);
  variant.accesses = round_accesses(std::min<std::int64_t>(needed, most_accesses));
  variant.coverage = needed <= most_accesses ? Coverage::resident : Coverage::two_passes;
  return variant;
}

std::string to_string(const Variant& variant) {
  constexpr std::array coverages = {"resident", "two_passes", "split"};
  return fmt::format("{}.{}x{}x{}x{}B.{}", warpsmith::to_string(variant.dtype),
                     variant.cluster_blocks, variant.row_threads, variant.accesses,
                     variant.access_bytes,
                     coverages.at(static_cast<std::size_t>(variant.coverage)));
}

}  // namespace warpsmith::kernels::rows
