// Sequences of different lengths, which lie one after another in the rows of the tensors.
#pragma once

#include "attention/variant.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// The rows of one sequence in its tensors.
struct Sequence {
  Reg first_key;
  Reg keys;
  Reg query_end;
  /// An s32. With a causal mask, the query in row r sees the sequence's keys 0 to r + diagonal.
  Reg diagonal;
};

Sequence sequence_of(ptx::Builder& k, const Variant& variant, const Expr& first_query,
                     Reg query_end, Reg first_key, Reg keys);

/// The offsets cut the rows into segments. The first and the last segment are the rows outside all
/// sequences, and have no keys.
///
/// The host does not know how many tiles of queries there are, so tiles have *slots*, some of which
/// stay empty. Those of segment i begin at (its first row / a tile's rows + i), which leaves room
/// for the tiles of the segment before. A binary search thus finds a slot's segment, and no prefix
/// sum is needed.
class PackedSequences {
 public:
  /// Declares the parameters.
  PackedSequences(tile::Builder& k, const Variant& variant, Reg queries, Reg keys);

  /// The number of slots, on the host or on the device.
  static Expr slots(const Variant& variant, const Expr& queries, const Expr& offsets);
  Expr slots() const { return slots(variant_, queries_.rows, offsets_); }

  /// Traps unless the offsets ascend and lie within their tensors. The whole block must run it.
  void check() const;

  struct Place {
    Reg first_query;  ///< The slot is empty unless this is below the sequence's `query_end`.
    Sequence sequence;
  };

  Place find(Reg slot) const;

 private:
  struct Cuts {
    tile::Pointer offsets;
    Reg rows;
  };

  Reg start_of(const Cuts& cuts, const Expr& segment) const;

  tile::Builder* k_;
  Variant variant_;
  Cuts queries_;
  Cuts keys_;
  Reg offsets_;  // How many each tensor has, which is also the index of the last segment.
};

}  // namespace warpsmith::kernels::attention_sm90
