// The threads that share a row: which elements each has, and their loads and stores.
//
// A row kernel is bound by memory. So each thread issues all the loads of a chunk before it uses
// any, and neighbouring threads touch neighbouring bytes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rows/elements.hpp"
#include "rows/transfers.hpp"
#include "rows/variant.hpp"

namespace warpsmith::kernels::rows {

/// The address of a thread's first element in a row.
struct Row {
  Reg address;
  Type dtype = f32;
  bool is_anchor = false;  ///< Whether this is the row to which the team has aligned its accesses.
};

struct Matrix {
  Row first_row;
  std::vector<Reg> strides;  ///< In bytes, for each dimension of rows.
};

/// A weight or a bias. If the call has none, every element reads as `absent`.
struct Vector {
  std::optional<Row> row;
  double absent = 0;
};

/// One of a thread's accesses to a chunk. In a peeled row, the last access is to one element of the
/// head or tail. Both count as part of the first chunk.
struct Access {
  int index;
  Reg is_in_row;
  std::optional<Reg> skipped;  ///< In a loop over chunks, the elements in earlier chunks.
};

using Chunk = std::vector<Access>;

/// A thread's elements of a chunk, by access.
using Fragment = std::vector<Packed>;

/// Whether a later pass wants the same elements. If not, L2 is told to evict them first.
enum class Use : std::uint8_t { again, last };

/// Whether a kernel stores to any row other than its anchor. If so, a thread must not read beyond
/// its own elements, because in an in-place call a neighbouring thread may be writing them.
enum class Stores : std::uint8_t { anchor_only, other_rows };

/// Lets a dependent launch overlap with the kernel before it, up to here.
void wait_for_earlier_kernels(ptx::Builder& k, const Variant& variant);

class Team {
 public:
  /// Declares the parameters rows and width.
  Team(ptx::Builder& k, const Variant& variant);

  /// Each declares a tensor and its parameters: a pointer, and for a matrix its row stride.
  Matrix input(const std::string& name) const;
  Matrix output(const std::string& name) const;
  Matrix output(const std::string& name, Type dtype) const;
  Vector weight() const;
  Vector bias() const;
  /// Declares a matrix that has the same rows but other columns. Its rows are then addressed by
  /// their first elements in every thread.
  Matrix beside_rows(const TensorSpec& matrix) const;
  /// The row that starts at this address. It changes the register.
  Row row_at(Reg address, Type dtype) const;

  /// The last block's teams may lie beyond the last row. They then access nothing.
  Row row_of(const Matrix& matrix) const { return row_of(matrix, row_); }
  Expr has_row() const { return row_ < rows_; }
  const Variant& variant() const { return variant_; }
  Reg width() const { return width_; }

  /// Peels the team's rows so that the body of `output` is aligned, and gives it back as the
  /// anchor. It must come before any chunk. Other rows may have any alignment.
  Row align_to(Row output, Stores stores = Stores::anchor_only);

  /// Loops over rows, for a grid with fewer teams than rows. All teams of a block run every
  /// iteration.
  void for_each_row(const std::function<void()>& body) const;

  /// A team that is not active accesses nothing. By default, each that has a row is active.
  Chunk first_chunk(std::optional<Reg> is_active = {}) const;
  void for_each_chunk(const std::function<void(const Chunk&)>& body,
                      std::optional<Reg> is_active = {}) const;
  Expr columns_in_first_chunk() const;
  int elements_of(const Access& access) const;
  /// Where the access starts, in a row that is not peeled.
  Expr column_of(const Access& access) const;

  /// What lies beyond the row reads as `padding`.
  Fragment load(const Row& row, const Chunk& chunk, Use use, double padding = 0) const;
  /// Loads the row's first element as f32 in every thread. A reduction must separate this from any
  /// in-place store.
  Reg first_element(const Row& row) const;
  /// Loads the chunk again for a later pass, unless the row is resident and still in `fragment`.
  void reload(Fragment& fragment, const Row& row, const Chunk& chunk, Use use) const;
  /// Loads from a vector that every row reads and the kernel never writes. Without `padding`,
  /// values past the end of the row are undefined.
  Packed load_constants(const Vector& vector, const Access& access,
                        std::optional<double> padding) const;
  /// Rounds and stores the values, and returns the rounded values.
  Packed store(const Row& row, const Access& access, Regs values, Use use = Use::last) const;
  /// Prefetches into L2 the same chunk of the row for the next iteration of `for_each_row`.
  void prefetch_next_row(const Matrix& matrix, const Chunk& chunk) const;

 private:
  struct Peel {
    Reg head;  // `head` and `body` are counted in elements.
    Reg body;
    Reg has_edge;  // Whether this thread has an element of the head or the tail.
    Reg to_edge;   // The s32 distance from the thread's first column to that element.
    Stores stores;
  };

  Matrix matrix(const std::string& name, Direction direction, Type dtype) const;
  std::optional<Row> vector(const std::string& name, const RowVector& form) const;
  Row row_of(const Matrix& matrix, Reg row) const;
  Expr row_step() const;
  Reg body_columns() const { return peel_ ? peel_->body : width_; }
  std::optional<Expr> activity(std::optional<Reg> is_active) const;
  Reg columns_left(std::optional<Reg> is_active) const;
  Chunk chunk_at(std::optional<Reg> skipped, Reg left, std::optional<Reg> is_active) const;
  bool is_edge(const Access& access) const { return access.index == variant_.accesses; }
  bool may_be_skewed(const Row& row) const { return peel_ && !row.is_anchor; }
  Expr is_aligned(const Row& row) const;
  Address<Reg> locate(const Row& row, const Access& access) const;
  Transfer transfer(const Row& row, const Access& access, ptx::Mod cache) const;
  ptx::Mod cache_for(Use use) const;

  ptx::Builder& k;
  Variant variant_;
  Reg rows_;
  Reg width_;
  std::vector<Reg> inner_rows_;  // The sizes of all dimensions of rows but the outermost.
  Reg row_;
  Reg first_;  // This thread's first column; in a peeled row, relative to the body.
  std::optional<Peel> peel_;
};

}  // namespace warpsmith::kernels::rows
