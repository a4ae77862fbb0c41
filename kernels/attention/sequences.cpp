#include "attention/sequences.hpp"

#include "common/common.hpp"

namespace warpsmith::kernels::attention_sm90 {

Sequence sequence_of(ptx::Builder& k, const Variant& variant, const Expr& first_query,
                     Reg query_end, Reg first_key, Reg keys) {
  const Expr diagonal = variant.mask == Mask::bottom_right ? cast(s32, keys) - cast(s32, query_end)
                                                           : -cast(s32, first_query);
  return {first_key, keys, query_end, k.let(diagonal, "diagonal")};
}

// An offset is read as unsigned, so a negative one lies past the end of its tensor.
PackedSequences::PackedSequences(tile::Builder& k, const Variant& variant, Reg queries, Reg keys)
    : k_(&k),
      variant_(variant),
      queries_{{k.ptx().load_pointer("query_offsets"), u32}, queries},
      keys_{{k.ptx().load_pointer("key_offsets"), u32}, keys},
      offsets_(k.ptx().load_param(u32, "offsets", symbol("offset_count"))) {}

Expr PackedSequences::slots(const Variant& variant, const Expr& queries, const Expr& offsets) {
  return queries / variant.tile_queries() + offsets + 1;
}

void PackedSequences::check() const {
  tile::Builder& k = *k_;
  k.for_(k.thread(), as_size(offsets_ + 1), k.threads(), [&](Reg segment) {
    for (const Cuts& cuts : {queries_, keys_}) {
      const Reg start = start_of(cuts, segment);
      const Reg end = start_of(cuts, segment + 1);
      k.ptx().when(start > end) << ptx::trap();  // The offsets descend, or leave their tensor.
    }
  });
  k.barrier();
}

PackedSequences::Place PackedSequences::find(Reg slot) const {
  tile::Builder& k = *k_;
  const int tile_queries = variant_.tile_queries();
  const Reg segment = k.let(0, "segment");
  const Reg last = k.let(offsets_, "last_candidate");
  k.while_(segment < last, [&] {
    const Reg middle = k.let((segment + last + 1) / 2);
    const Reg has_begun = k.let(start_of(queries_, middle) / tile_queries + middle <= slot);
    k.set(segment, select(has_begun, middle, segment));
    k.set(last, select(has_begun, last, middle - 1));
  });
  const Reg first_row = start_of(queries_, segment);
  const Reg query_end = start_of(queries_, segment + 1);
  const Reg first_key = start_of(keys_, segment);
  const Reg key_end = start_of(keys_, segment + 1);
  const Reg keys = k.let(select(segment == 0 || segment == offsets_, 0, key_end - first_key));
  const Expr tiles_before = slot - segment - first_row / tile_queries;
  return {k.let(first_row + tiles_before * tile_queries, "first_query"),
          sequence_of(k.ptx(), variant_, first_row, query_end, first_key, keys)};
}

Reg PackedSequences::start_of(const Cuts& cuts, const Expr& segment) const {
  const Reg start = k_->let(select(segment == 0, 0, cuts.rows));
  const Reg index = k_->let(segment - 1);
  k_->load(Regs(start, 1), cuts.offsets + index, index < offsets_);
  return start;
}

}  // namespace warpsmith::kernels::attention_sm90
