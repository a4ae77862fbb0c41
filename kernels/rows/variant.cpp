#include "rows/variant.hpp"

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

// Rounds up to 1, 2, 3, 4, 6, 8, 12 and so on, so that a few variants cover all widths.
int round_accesses(std::int64_t needed) {
  const auto power = static_cast<int>(power_of_two_from(needed));
  const int three_quarters = power / 4 * 3;
  return needed <= three_quarters && needed > 0 ? three_quarters : power;
}

// Each thread takes 32 bytes until there are 256 threads. Wider rows first raise each thread's
// elements to `share.usual`, and then add more threads.
std::int64_t threads_wanted(const RowProblem& problem, Share share, int access_bytes) {
  const std::int64_t width = power_of_two_from(problem.width);
  const std::int64_t bytes = width * size_of(problem.dtype);
  const std::int64_t for_a_whole_sector =
      std::min<std::int64_t>(bytes, sector_bytes) / access_bytes;
  const std::int64_t threads =
      std::min<std::int64_t>(bytes / (2 * widest_access), usual_block_threads);
  // A team of two warps is a whole block. With only 2 KiB each, such blocks reached 0.82 of a copy
  // on an H200, and blocks of several single warps 1.00 on narrower rows.
  const bool takes_one_warp = threads == 2 * warp_size && !share.sums_over_rows;
  return std::max({takes_one_warp ? warp_size : threads, width / share.usual, for_a_whole_sector,
                   std::int64_t{1}});
}

// Peeling needs a full warp, to have a lane for each element of the head and tail. Peeled teams
// that sum over rows work in sets of 8, which would leave too many large clusters idle.
bool can_peel(const Variant& variant, Share share, std::int64_t width) {
  const bool suits_sums =
      variant.cluster_blocks <= 2 && width <= variant.team_threads() * share.most;
  return variant.row_threads >= warp_size && share.group_columns == 0 &&
         (suits_sums || !share.sums_over_rows);
}

// A warp holds a group either in one access of several lanes, or in several accesses of a team that
// is no larger than the warp.
int most_team_threads(const Variant& variant, Share share, Target target) {
  if (share.group_columns > warp_size * variant.access_elements()) {
    return warp_size;
  }
  if (!share.reduces) {
    return usual_block_threads;
  }
  return most_block_threads * (target.sm() >= 90 ? most_cluster_blocks : 1);
}

Variant start_of_variant(const RowProblem& problem) {
  return {.dtype = problem.dtype,
          .access_bytes = natural_access_bytes(problem),
          .weight = problem.weight,
          .bias = problem.bias,
          .has_nested_rows = problem.has_nested_rows};
}

std::string suffix_of(const Variant& variant, const RowVector& vector, std::string_view name) {
  if (!vector.is_present) {
    return fmt::format(".no_{}", name);
  }
  const Type dtype = variant.type_of(vector);
  return dtype == variant.dtype ? "" : fmt::format(".{}_{}", warpsmith::to_string(dtype), name);
}

void peel_if_narrow(Variant& variant) {
  variant.is_peeled = variant.access_bytes < widest_access;
  variant.access_bytes = widest_access;
}

}  // namespace

std::int64_t Variant::row_accesses(std::int64_t width) const {
  return std::max<std::int64_t>(width / access_elements() - (is_peeled ? 2 : 0), 0);
}

int Variant::alignment(Type other) const {
  return std::min(alignment() / size_of(dtype) * size_of(other), widest_access);
}

int Variant::most_resident_width() const {
  return chunk_elements() + (is_peeled ? 3 * access_elements() - 1 : 0);
}

int natural_access_bytes(const RowProblem& problem) {
  const std::int64_t row_bytes = problem.width * size_of(problem.dtype);
  return static_cast<int>(std::gcd(row_bytes, std::min(problem.alignment, widest_access)));
}

Variant choose_variant(const RowProblem& problem, Share share, Target target,
                       std::optional<int> team_threads) {
  Variant variant = start_of_variant(problem);
  variant.dependent_launch = problem.dependent_launch;
  const std::int64_t wanted =
      team_threads ? *team_threads : threads_wanted(problem, share, variant.access_bytes);
  const auto threads =
      static_cast<int>(std::min<std::int64_t>(wanted, most_team_threads(variant, share, target)));
  variant.row_threads = std::min(threads, most_block_threads);
  variant.cluster_blocks = threads / variant.row_threads;
  if (can_peel(variant, share, problem.width)) {
    peel_if_narrow(variant);
  }

  const std::int64_t needed = ceil_div(variant.row_accesses(problem.width), variant.team_threads());
  if (needed * variant.access_elements() <= share.most &&
      (!variant.is_peeled || needed <= share.most_peeled_accesses)) {
    variant.accesses = round_accesses(needed);
  } else {
    variant.accesses = share.usual / variant.access_elements();
    variant.coverage = share.reduces ? Coverage::two_passes : Coverage::split;
  }
  return variant;
}

Variant choose_gfx_variant(const RowProblem& problem) {
  constexpr int wave_size = 64;
  constexpr int most_accesses = 8;
  Variant variant = start_of_variant(problem);
  if (problem.width / variant.access_elements() > 2 * wave_size) {
    peel_if_narrow(variant);
  }
  const std::int64_t row_accesses = variant.row_accesses(problem.width);
  variant.row_threads = row_accesses <= 2 * wave_size ? wave_size : 4 * wave_size;
  const std::int64_t needed = ceil_div(row_accesses, variant.row_threads);
  variant.accesses = round_accesses(std::min<std::int64_t>(needed, most_accesses));
  variant.coverage = needed <= most_accesses ? Coverage::resident : Coverage::two_passes;
  return variant;
}

std::string to_string(const Variant& variant) {
  constexpr std::array coverages = {"resident", "two_passes", "split"};
  return fmt::format(
      "{}.{}x{}x{}x{}B.{}{}{}{}{}{}", warpsmith::to_string(variant.dtype), variant.cluster_blocks,
      variant.row_threads, variant.accesses, variant.access_bytes,
      coverages.at(static_cast<std::size_t>(variant.coverage)), variant.is_peeled ? ".peeled" : "",
      variant.dependent_launch ? "" : ".serial", variant.has_nested_rows ? ".nested" : "",
      suffix_of(variant, variant.weight, "weight"), suffix_of(variant, variant.bias, "bias"));
}

}  // namespace warpsmith::kernels::rows
