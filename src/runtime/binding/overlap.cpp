// An element's address is a sum of strides times indices. So an overlap is a solution of
//
//   step[0] * x[0] + step[1] * x[1] + ... = target,   with 0 <= x[i] <= most[i].
#include "runtime/binding/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <span>

#include "runtime/binding/footprint.hpp"

namespace warpsmith {
namespace {

struct Term {
  std::int64_t step;
  std::int64_t most;

  std::int64_t reach() const { return step * most; }
};

// No memory is this large, and below this limit no sum of terms overflows.
constexpr std::int64_t longest_reach = std::int64_t{1} << 56;

class BoundedSum {
 public:
  void add(Term term) {
    if (term.step == 0 || term.most == 0) {
      return;
    }
    std::size_t place = count_++;
    for (; place > 0 && terms_[place - 1].step > term.step; --place) {
      terms_[place] = terms_[place - 1];
    }
    terms_[place] = term;
  }

  /// Sorted by increasing step.
  std::span<const Term> terms() const { return std::span(terms_).first(count_); }

  Overlap solve(std::int64_t target) {
    merge_terms();
    for (std::size_t i = 0; i < count_; ++i) {
      reach_below_[i + 1] = reach_below_[i] + terms_[i].reach();
    }
    if (search(count_, target)) {
      return Overlap::certain;
    }
    return tries_left_ < 0 ? Overlap::undecided : Overlap::none;
  }

 private:
  // If a term's step is a multiple of the previous step and leaves no gap after that term's range,
  // the two are equivalent to one longer term.
  void merge_terms() {
    std::size_t kept = 0;
    for (const Term term : terms()) {
      Term* inner = kept == 0 ? nullptr : &terms_[kept - 1];
      if (inner != nullptr && term.step <= inner->reach() + inner->step &&
          term.step % inner->step == 0) {
        inner->most += term.most * (term.step / inner->step);
      } else {
        terms_[kept++] = term;
      }
    }
    count_ = kept;
  }

  // The larger terms sum to a multiple of their common divisor, so the smaller terms must be able
  // to make up the remainder.
  bool has_reachable_remainders(std::size_t count, std::int64_t target) const {
    std::int64_t divisor = 0;
    for (std::size_t i = count; i-- > 0;) {
      divisor = std::gcd(divisor, terms_[i].step);
      if (target % divisor > reach_below_[i]) {
        return false;
      }
    }
    return true;
  }

  // Searches for a solution that uses only the first `count` terms.
  bool search(std::size_t count, std::int64_t target) {
    if (target < 0 || target > reach_below_[count] || !has_reachable_remainders(count, target)) {
      return false;
    }
    if (count <= 1) {
      return true;
    }
    const Term& largest = terms_[count - 1];
    for (std::int64_t x = std::min(largest.most, target / largest.step);
         x >= 0 && target - x * largest.step <= reach_below_[count - 1] && --tries_left_ >= 0;
         --x) {
      if (search(count - 1, target - x * largest.step)) {
        return true;
      }
    }
    return false;
  }

  static constexpr std::size_t most_terms = 2 * (Extents::max_rank + 1);

  std::array<Term, most_terms> terms_ = {};
  std::array<std::int64_t, most_terms + 1> reach_below_ = {};
  std::size_t count_ = 0;
  int tries_left_ = 1 << 16;
};

// How far a tensor's elements extend below and above its first element.
struct Extent {
  std::int64_t below = 0;
  std::int64_t above = 0;
};

// Returns nothing if the tensor is larger than any memory.
std::optional<Extent> add_dimensions(BoundedSum& sum, const Tensor& tensor, int unit) {
  Extent extent;
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    const std::int64_t most = tensor.shape[d] - 1;
    std::int64_t reach = 0;
    if (most < 0 || __builtin_mul_overflow(tensor.stride(d), most, &reach) ||
        reach > longest_reach / unit || reach < -longest_reach / unit) {
      return std::nullopt;
    }
    if (reach != 0) {
      sum.add({std::abs(tensor.stride(d)) * unit, most});
      (reach < 0 ? extent.below : extent.above) += std::abs(reach) * unit;
    }
  }
  return extent;
}

// Whether each stride exceeds the extent of the later dimensions, as in a row-major tensor with or
// without padding.
bool has_nested_strides(const Tensor& tensor) {
  std::int64_t reach = 0;
  for (std::size_t d = tensor.shape.size(); d-- > 0;) {
    if (tensor.shape[d] > 1 && tensor.stride(d) <= reach) {
      return false;
    }
    reach += tensor.stride(d) * (tensor.shape[d] - 1);
  }
  return true;
}

}  // namespace

// The offsets count up from the lowest byte of `a`, and down from the highest byte of `b`.
Overlap overlap(const Tensor& a, const Tensor& b) {
  if (is_empty(a) || is_empty(b)) {
    return Overlap::none;
  }
  const int a_bytes = std::max(size_of(a.dtype), 1);
  const int b_bytes = std::max(size_of(b.dtype), 1);
  BoundedSum sum;
  sum.add({1, a_bytes + b_bytes - 2});
  const std::optional<Extent> of_a = add_dimensions(sum, a, a_bytes);
  const std::optional<Extent> of_b = add_dimensions(sum, b, b_bytes);
  if (!of_a || !of_b) {
    return Overlap::undecided;
  }
  const auto lowest = reinterpret_cast<std::uintptr_t>(a.data) - of_a->below;
  const auto highest = reinterpret_cast<std::uintptr_t>(b.data) + of_b->above + b_bytes - 1;
  return sum.solve(static_cast<std::int64_t>(highest - lowest));
}

// Two distinct indices differ by at least 1 in some dimension with the largest stride. To give the
// same address, the dimensions with smaller strides must cancel that difference.
Overlap self_overlap(const Tensor& tensor) {
  if (is_empty(tensor) || has_nested_strides(tensor)) {
    return Overlap::none;
  }
  BoundedSum dimensions;
  if (!add_dimensions(dimensions, tensor, 1)) {
    return Overlap::undecided;
  }
  BoundedSum smaller;
  std::int64_t reach = 0;
  for (const Term& term : dimensions.terms()) {
    BoundedSum sum = smaller;
    sum.add({term.step, term.most - 1});
    if (const Overlap found = sum.solve(reach - term.step); found != Overlap::none) {
      return found;
    }
    smaller.add({term.step, 2 * term.most});
    reach += term.reach();
  }
  return Overlap::none;
}

bool may_overlap(const Tensor& a, const Tensor& b) {
  return a.device == b.device && overlap(a, b) != Overlap::none;
}

}  // namespace warpsmith
