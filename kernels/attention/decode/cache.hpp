// Reads keys and values from a plain or a paged cache into shared memory.
#pragma once

#include <optional>
#include <string>

#include "attention/decode/variant.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels::decoding {

/// The keys or the values.
struct CachedTensor {
  /// Declares the tensor, and allocates its stages.
  CachedTensor(tile::Builder& k, const Variant& variant, const std::string& name);

  tile::View view;
  // Two of the strides in bytes, which saves the main loop their conversion.
  Expr page_bytes;
  Expr row_bytes;
  tile::Tile chunks;
};

/// Part of a chunk in shared memory, at a multiple of 8 rows and of 64 columns. The swizzle repeats
/// at those distances, so all such parts share their address registers.
tile::Tile moved_by(tile::Tile part, int rows, int columns);

struct Cache {
  Cache(tile::Builder& k, const Variant& variant);

  /// Traps unless the cache can hold that length.
  Reg length_of(tile::Builder& k, Reg batch) const;

  CachedTensor keys;
  CachedTensor values;
  std::optional<tile::View> lengths;
  std::optional<tile::View> page_table;
  Expr most_keys;
};

/// The keys from `first` up to `end` of one sequence, for one head.
struct KeyRange {
  Reg batch;
  Reg kv_head;
  Reg first;
  Reg end;
};

/// Goes through a range with `cp.async`. Unlike TMA, that can stop at any key and follow pages of
/// any size. It fills the rows past the range with zeros, and reads nothing for them.
class ChunkLoader {
 public:
  ChunkLoader(tile::Builder& k, const Variant& variant, const Cache& cache, const KeyRange& range);

  /// Starts the copies of the next chunk, if there is one, and commits a group in any case.
  void load_next(const Expr& stage) const;

 private:
  int thread_keys() const;
  Expr own_row(int index) const;
  Expr first_column() const;
  Reg first_address(const CachedTensor& tensor) const;
  void look_up_pages() const;
  void check_pages() const;
  void copy_chunk(const CachedTensor& tensor, Reg start, const Expr& stage) const;

  tile::Builder& k;
  const Variant& variant_;
  const Cache& cache_;
  KeyRange range_;
  Reg key_start_;  // This thread's columns of the head's first key, or of that in page 0.
  Reg value_start_;
  Reg first_key_;  // Of the next chunk.
  Regs pages_;     // Of this thread's keys in the next chunk.
};

}  // namespace warpsmith::kernels::decoding
