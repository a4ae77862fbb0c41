// Reads keys and values from a plain or a paged cache into shared memory.
#pragma once

#include <optional>

#include "attention/decode/variant.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels::decoding {

struct Cache {
  /// Declares the tensors, and allocates the stages.
  Cache(tile::Builder& k, const Variant& variant);

  /// Traps unless the cache can hold that length.
  Reg length_of(tile::Builder& k, Reg batch) const;

  tile::View keys;
  tile::View values;
  std::optional<tile::View> lengths;
  std::optional<tile::View> page_table;
  Expr most_keys;
  tile::Tile key_stages;
  tile::Tile value_stages;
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
  void look_up_pages() const;
  void copy_key(int index, const Expr& stage) const;

  tile::Builder& k;
  const Variant& variant_;
  const Cache& cache_;
  KeyRange range_;
  Reg first_key_;  // Of the next chunk.
  Regs pages_;     // Of this thread's keys in the next chunk.
};

}  // namespace warpsmith::kernels::decoding
