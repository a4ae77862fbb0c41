#include "attention/schedule.hpp"

#include "common/common.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

// A head has up to 64 KiB of keys and values per causal tile. Four waves then take 33 MiB on an
// H100, which fits in its 50 MiB of L2.
constexpr int section_waves = 4;

}  // namespace

Schedule::Schedule(ptx::Builder& k, const Variant& variant, const Sizes& sizes)
    : k(k),
      variant_(variant),
      sizes_(sizes),
      own_cluster_(variant.cluster_blocks() > 1 ? ptx::clusterid.x : ptx::ctaid.x),
      clusters_(variant.cluster_blocks() > 1 ? ptx::nclusterid.x : ptx::nctaid.x),
      all_heads_(k.let(sizes.batch * sizes.heads, "all_heads")),
      tiles_in_head_(
          k.let(ceil_div(as_size(sizes.queries), variant.cluster_queries()), "tiles_in_head")),
      section_heads_(heads_in_section()) {}

Reg Schedule::heads_in_section() const {
  // Non-causal tiles all cost the same, so they need no sorting. Taking one head at a time gives
  // the most reuse of keys and values.
  if (!variant_.is_causal) {
    return k.let(1, "section_heads");
  }
  const Reg most = k.let(max(clusters_ * section_waves / tiles_in_head_, 1));
  const Reg sections = k.let(ceil_div(as_size(all_heads_), as_size(most)));
  return k.let(ceil_div(as_size(all_heads_), as_size(sections)), "section_heads");
}

void Schedule::for_each_tile(const std::function<void(const Tile&)>& body) const {
  const Reg index = k.let(own_cluster_, "tile");
  const Reg wave_start = k.let(0, "wave_start");
  const Reg seat = k.let(own_cluster_, "seat");
  k.do_while(
      [&] {
        body(tile_at(index));
        k.set(wave_start, wave_start + clusters_);
        k.set(seat, clusters_ - 1 - seat);
        k.set(index, wave_start + seat);
      },
      index < all_heads_ * tiles_in_head_);
}

Tile Schedule::tile_at(Reg index) const {
  const Reg section = k.let(index / (section_heads_ * tiles_in_head_), "section");
  const Reg first_head = k.let(section * section_heads_);
  const Reg in_section = k.let(index - first_head * tiles_in_head_);
  const Reg heads_left = k.let(all_heads_ - first_head);
  const Reg width = k.let(min(heads_left, section_heads_));  // The last section may be short.
  const Reg step = k.let(in_section / width);
  const Reg flat_head = k.let(first_head + (in_section - step * width));

  const Reg later_sections = k.let((heads_left - 1) / section_heads_);
  const Expr position = select((later_sections & 1) == 0, tiles_in_head_ - 1 - step, step);
  const Reg first_query = k.let(position * variant_.cluster_queries(), "first_query");
  if (variant_.cluster_blocks() > 1) {
    k.set(first_query, first_query + ptx::cluster_ctarank * variant_.tile_queries());
  }
  const Expr seen_keys =
      variant_.is_causal ? min(sizes_.keys, first_query + variant_.tile_queries()) : sizes_.keys;

  const Reg batch = k.let(flat_head / sizes_.heads, "tile_batch");
  return {.batch = batch,
          .head = k.let(flat_head - batch * sizes_.heads, "tile_head"),
          .first_query = first_query,
          .chunks = k.let(ceil_div(as_size(seen_keys), variant_.chunk_keys()), "chunks")};
}

}  // namespace warpsmith::kernels::attention_sm90
