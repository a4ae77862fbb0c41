#include "warpsmith/tile/fragment.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::tile {
namespace {

using Digits = std::vector<Digit>;

// Merges adjacent digits where possible, so that equivalent fragments compare equal.
Digits merged(const Digits& digits) {
  Digits fewest;
  for (const Digit& digit : digits) {
    Digit* last = fewest.empty() ? nullptr : &fewest.back();
    if (last != nullptr && last->size * last->down == digit.down &&
        last->size * last->across == digit.across) {
      last->size *= digit.size;
    } else if (digit.size != 1) {
      fewest.push_back(digit);
    }
  }
  return fewest;
}

Digits with(Digits digits, const Digits& more) {
  digits.insert(digits.end(), more.begin(), more.end());
  return digits;
}

Modes modes_of(const Digits& digits, int Digit::* step) {
  Modes modes(digits.size());
  std::ranges::transform(digits, modes.begin(),
                         [&](const Digit& digit) { return Mode{digit.size, digit.*step}; });
  return modes;
}

int combinations_of(const Digits& digits) {
  return Layout::of({modes_of(digits, &Digit::down)}).size();
}

int extent_of(const Digits& digits, int Digit::* step, Location where) {
  Modes modes = modes_of(digits, step);
  Layout::of({modes}, where);
  std::erase_if(modes, [](const Mode& mode) { return mode.stride == 0 || mode.size == 1; });
  return inverse(Layout::of({modes}), where).size();
}

Digits side_by_side(Shape shape, Shape times) {
  return {{times.columns, 0, shape.columns}, {times.rows, shape.rows, 0}};
}

int in_a_register(Type dtype, Location where) {
  if (size_of(dtype) < 1 || size_of(dtype) > 4) {
    throw Error(FindingKind::layout,
                fmt::format("a tensor core operand needs elements of 1, 2 or 4 bytes, not {}",
                            to_string(dtype)),
                where);
  }
  return 4 / size_of(dtype);
}

void require_mfma_lines(int lines, Location where) {
  if (lines != 16 && lines != 32) {
    throw Error(FindingKind::layout,
                fmt::format("an MFMA's M and N must be 16 or 32, not {}", lines), where);
  }
}

}  // namespace

Fragment::Fragment(const Digits& threads, const Digits& values, Location where)
    : shape_{extent_of(with(threads, values), &Digit::down, where),
             extent_of(with(threads, values), &Digit::across, where)} {
  threads_ = merged(threads);
  values_ = merged(values);
  const auto is_diagonal = [](const Digit& digit) {
    return digit.down != 0 && digit.across != 0;
  };
  const auto stays = [](const Digit& digit) {
    return digit.down == 0 && digit.across == 0;
  };
  if (std::ranges::any_of(with(threads_, values_), is_diagonal) ||
      std::ranges::any_of(values_, stays)) {
    throw Error(FindingKind::layout,
                "a fragment's digit must step either down or across, not both; only a thread digit "
                "may step in neither direction",
                where);
  }
}

Fragment Fragment::dealt(Shape shape, int threads, int run, Location where) {
  const bool has_runs = run > 0 && threads > 0 && shape.columns > 0 && shape.columns % run == 0;
  const int across = has_runs ? std::gcd(shape.columns / run, threads) : 1;
  if (!has_runs || shape.rows % (threads / across) != 0) {
    throw Error(FindingKind::layout,
                fmt::format("a matrix of {} cannot be divided evenly among {} threads in groups of "
                            "{} contiguous elements",
                            to_string(shape), threads, run),
                where);
  }
  const int down = threads / across;
  return Fragment({}, {{run, 0, 1}})
      .spread({down, across})
      .repeated({shape.rows / down, shape.columns / (across * run)}, where);
}

Fragment Fragment::repeated(Shape times, Location where) const {
  return {threads_, with(values_, side_by_side(shape_, times)), where};
}

Fragment Fragment::spread(Shape times, Location where) const {
  return {with(threads_, side_by_side(shape_, times)), values_, where};
}

Fragment Fragment::transposed() const {
  Fragment other = *this;
  for (Digits* digits : {&other.threads_, &other.values_}) {
    for (Digit& digit : *digits) {
      std::swap(digit.down, digit.across);
    }
  }
  std::swap(other.shape_.rows, other.shape_.columns);
  return other;
}

int Fragment::threads() const {
  return combinations_of(threads_);
}

int Fragment::values() const {
  return combinations_of(values_);
}

Cell Fragment::cell(int thread, int value) const {
  Cell cell;
  for (auto [digits, number] : {std::pair(&threads_, thread), std::pair(&values_, value)}) {
    for (const Digit& digit : *digits) {
      cell.row += number % digit.size * digit.down;
      cell.column += number % digit.size * digit.across;
      number /= digit.size;
    }
    if (number != 0 || thread < 0 || value < 0) {
      throw Error(FindingKind::layout,
                  fmt::format("the fragment has no value {} in thread {}", value, thread));
    }
  }
  return cell;
}

Layout Fragment::rows() const {
  return Layout::of({modes_of(threads_, &Digit::down), modes_of(values_, &Digit::down)});
}

Layout Fragment::columns() const {
  return transposed().rows();
}

Fragment mma_a(Type dtype, Location where) {
  const int packed = in_a_register(dtype, where);
  return {{{4, 0, packed}, {8, 1, 0}}, {{packed, 0, 1}, {2, 8, 0}, {2, 0, 4 * packed}}};
}

Fragment mma_b(Type dtype, Location where) {
  const int packed = in_a_register(dtype, where);
  return {{{4, 0, packed}, {8, 1, 0}}, {{packed, 0, 1}, {2, 0, 4 * packed}}};
}

Fragment mma_accumulator() {
  return {{{4, 0, 2}, {8, 1, 0}}, {{2, 0, 1}, {2, 8, 0}}};
}

Fragment wgmma_a(Type dtype, Location where) {
  return mma_a(dtype, where).spread({4, 1});
}

Fragment wgmma_a(Type dtype, Shape shape, Location where) {
  const Fragment one = wgmma_a(dtype, where);
  if (shape.rows < 1 || shape.columns < 1 || shape.rows % one.shape().rows != 0 ||
      shape.columns % one.shape().columns != 0) {
    throw Error(FindingKind::layout,
                fmt::format("wgmma's A must be a multiple of {}, not {}", to_string(one.shape()),
                            to_string(shape)),
                where);
  }
  return one.repeated({shape.rows / one.shape().rows, shape.columns / one.shape().columns});
}

Fragment wgmma_accumulator(int n, Location where) {
  if (n < 8 || n > 256 || n % 8 != 0) {
    throw Error(FindingKind::layout,
                fmt::format("wgmma's N must be a multiple of 8 up to 256, not {}", n), where);
  }
  return mma_accumulator().repeated({1, n / 8}).spread({4, 1});
}

Fragment mfma_operand(int lines, int k, Location where) {
  require_mfma_lines(lines, where);
  const int groups = 64 / lines;
  if (k < groups || k % groups != 0) {
    throw Error(FindingKind::layout,
                fmt::format("this MFMA's K must be a multiple of {}, not {}", groups, k), where);
  }
  return {{{lines, 1, 0}, {groups, 0, k / groups}}, {{k / groups, 0, 1}}};
}

Fragment mfma_accumulator(int lines, Location where) {
  require_mfma_lines(lines, where);
  const int groups = 64 / lines;
  return {{{lines, 0, 1}, {groups, 4, 0}}, {{4, 1, 0}, {lines / (4 * groups), 4 * groups, 0}}};
}

std::string to_string(Shape shape) {
  return fmt::format("{}x{}", shape.rows, shape.columns);
}

}  // namespace warpsmith::tile
