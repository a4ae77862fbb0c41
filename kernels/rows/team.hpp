// The threads that share a row: which elements each has, and their loads and stores.
//
// A row kernel is bound by memory. So each thread issues all the loads of a chunk before it uses
// any, and neighbouring threads touch neighbouring bytes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "elements.hpp"
#include "variant.hpp"

namespace warpsmith::kernels::rows {

/// The address of a thread's first element in a row.
struct Row {
  Reg address;
  Type dtype;
};

struct Matrix {
  Row first_row;
  Reg stride;  ///< In bytes.
};

/// One of a thread's accesses to a chunk.
struct Access {
  int index;
  Reg is_in_row;
  std::optional<Reg> skipped;  ///< The elements of the chunks before, in a loop over them.
};

using Chunk = std::vector<Access>;

/// A thread's elements of a chunk, by access.
using Fragment = std::vector<Packed>;

/// Whether a later pass wants the same elements. If not, L2 is told to evict them first.
enum class Use : std::uint8_t { again, last };

/// Lets a dependent launch overlap with the kernel before it, up to here.
void wait_for_earlier_kernels(ptx::Builder& k);

class Team {
 public:
  /// Declares the parameters rows and width.
  Team(ptx::Builder& k, const Variant& variant);

  /// Each declares an operand's parameters: a pointer, and for a matrix its row stride.
  Row vector(const std::string& name, std::optional<Type> dtype = {}) const;
  Matrix matrix(const std::string& name) const;

  /// The last block's teams may lie beyond the last row. They then access nothing.
  Row row_of(const Matrix& matrix) const;
  Expr has_row() const { return row_ < rows_; }
  Reg width() const { return width_; }

  /// For a grid with fewer teams than rows. All the teams of a block take every turn.
  void for_each_row(const std::function<void()>& body) const;

  /// The team's first `columns` elements, which are by default those of its row.
  Chunk first_chunk(std::optional<Reg> columns = {}) const;
  void for_each_chunk(const std::function<void(const Chunk&)>& body,
                      std::optional<Reg> columns = {}) const;

  /// What lies beyond the row reads as `padding`.
  Fragment load(const Row& row, const Chunk& chunk, Use use, double padding = 0) const;
  /// For a later pass. A resident row is still in `fragment`, and is not read again.
  void reload(Fragment& fragment, const Row& row, const Chunk& chunk, Use use) const;
  /// For a vector that every row reads, and the kernel does not write. With no padding, what
  /// lies beyond the row is undefined.
  Regs load_constants(const Row& row, const Access& access,
                      std::optional<double> padding = {}) const;
  /// Gives the values as they were rounded.
  Packed store(const Row& row, const Access& access, Regs values, Use use = Use::last) const;
  /// Brings the chunk into L2, from the row of the next turn of `for_each_row`.
  void prefetch_next_row(const Matrix& matrix, const Chunk& chunk) const;

 private:
  Expr grid_rows() const;
  Reg columns_left(std::optional<Reg> columns) const;
  Chunk chunk_at(std::optional<Reg> skipped, Reg left) const;
  Address<Reg> locate(const Row& row, const Access& access) const;
  Packed read(const Row& row, const Access& access, ptx::Mod cache,
              std::optional<double> padding) const;
  ptx::Mod cache_for(Use use) const;

  ptx::Builder& k;
  Variant variant_;
  Reg rows_;
  Reg width_;
  Reg row_;
  Reg first_;  // This thread's first column.
};

}  // namespace warpsmith::kernels::rows
