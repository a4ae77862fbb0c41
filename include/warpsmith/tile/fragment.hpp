// A fragment describes which thread holds each element of a matrix in its registers.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/tile/layout.hpp"

namespace warpsmith::tile {

struct Shape {
  int rows = 1;
  int columns = 1;

  friend bool operator==(const Shape&, const Shape&) = default;
};

struct Cell {
  int row = 0;
  int column = 0;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

/// A thread index or a value index is split into mixed-radix digits. This digit counts from 0 to
/// `size - 1`, and each count moves `down` rows or `across` columns in the matrix. If both are 0,
/// threads that differ only in this digit hold the same elements.
struct Digit {
  int size = 1;
  int down = 0;
  int across = 0;

  friend bool operator==(const Digit&, const Digit&) = default;
};

class Fragment {
 public:
  /// Digits are listed least significant first. Together they must cover a matrix with no gap or
  /// overlap.
  Fragment(const std::vector<Digit>& threads, const std::vector<Digit>& values,
           Location where = Location::here());

  /// Gives consecutive threads consecutive groups of `run` elements along a row, so that their
  /// accesses coalesce.
  static Fragment dealt(Shape shape, int threads, int run, Location where = Location::here());

  /// Both cover a larger matrix with a grid of copies of this fragment. `repeated` gives each
  /// thread more values, and `spread` adds more threads.
  Fragment repeated(Shape times, Location where = Location::here()) const;
  Fragment spread(Shape times, Location where = Location::here()) const;
  Fragment transposed() const;

  Shape shape() const { return shape_; }
  int threads() const;
  int values() const;
  const std::vector<Digit>& thread_digits() const { return threads_; }
  const std::vector<Digit>& value_digits() const { return values_; }

  Cell cell(int thread, int value) const;
  /// Layouts that map (thread, value) to the element's row, and to its column.
  Layout rows() const;
  Layout columns() const;

  friend bool operator==(const Fragment&, const Fragment&) = default;

 private:
  std::vector<Digit> threads_;
  std::vector<Digit> values_;
  Shape shape_;
};

// The fragments of the tensor core instructions. An operand's columns run along K, so B is N x K.
// Elements narrower than 32 bits are packed into a register starting at its low bits.

/// The fragments of the m16n8 shapes of mma.sync in which K spans 32 bytes, such as m16n8k16 for
/// f16.
Fragment mma_a(Type dtype, Location where = Location::here());
Fragment mma_b(Type dtype, Location where = Location::here());
Fragment mma_accumulator();

Fragment wgmma_a(Type dtype, Location where = Location::here());
/// The same for an A of several instructions. With 16-bit elements it equals the fragment of an
/// accumulator of that shape, so one product's result can be rounded into the next one's A.
Fragment wgmma_a(Type dtype, Shape shape, Location where = Location::here());
Fragment wgmma_accumulator(int n, Location where = Location::here());

/// The fragments of a single-block MFMA whose M and N are both `lines` (16 or 32). A and B have the
/// same fragment.
Fragment mfma_operand(int lines, int k, Location where = Location::here());
Fragment mfma_accumulator(int lines, Location where = Location::here());

/// Formats a shape as "16x8".
std::string to_string(Shape shape);

}  // namespace warpsmith::tile
