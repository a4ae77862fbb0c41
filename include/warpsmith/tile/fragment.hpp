// Which thread holds which element of a matrix in its registers.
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

/// One digit of a thread's or a value's number, and how far each count of it moves. It moves down,
/// or across, or if those threads hold the same elements, not at all.
struct Digit {
  int size = 1;
  int down = 0;
  int across = 0;

  friend bool operator==(const Digit&, const Digit&) = default;
};

class Fragment {
 public:
  /// The fastest digits come first. Together they must cover a matrix with no gap or overlap.
  Fragment(const std::vector<Digit>& threads, const std::vector<Digit>& values,
           Location where = Location::here());

  /// Neighbouring threads get neighbouring runs of `run` elements along a row.
  static Fragment dealt(Shape shape, int threads, int run, Location where = Location::here());

  /// Several side by side, which each thread holds as more values, or more threads hold.
  Fragment repeated(Shape times, Location where = Location::here()) const;
  Fragment spread(Shape times, Location where = Location::here()) const;
  Fragment transposed() const;

  Shape shape() const { return shape_; }
  int threads() const;
  int values() const;
  const std::vector<Digit>& thread_digits() const { return threads_; }
  const std::vector<Digit>& value_digits() const { return values_; }

  Cell cell(int thread, int value) const;
  /// Each takes (thread, value).
  Layout rows() const;
  Layout columns() const;

  friend bool operator==(const Fragment&, const Fragment&) = default;

 private:
  std::vector<Digit> threads_;
  std::vector<Digit> values_;
  Shape shape_;
};

// An operand's columns run along K, so B is N x K. Narrow elements fill a register from its low
// end.

/// mma.sync of shape m16n8, whose K is 32 bytes.
Fragment mma_a(Type dtype, Location where = Location::here());
Fragment mma_b(Type dtype, Location where = Location::here());
Fragment mma_accumulator();

Fragment wgmma_a(Type dtype, Location where = Location::here());
Fragment wgmma_accumulator(int n, Location where = Location::here());

/// An MFMA of 16 or 32 lines and one block. A and B are alike.
Fragment mfma_operand(int lines, int k, Location where = Location::here());
Fragment mfma_accumulator(int lines, Location where = Location::here());

/// "16x8".
std::string to_string(Shape shape);

}  // namespace warpsmith::tile
