#include "attention/schedule.hpp"

#include "common/common.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

// A head has up to 64 KiB of keys and values per causal tile. Four waves then take 33 MiB on an
// H100, which fits in its 50 MiB of L2.
constexpr int section_waves = 4;

struct Sections {
  Reg all_heads;
  Reg tiles_in_head;
  Reg heads;  // In each section.
};

Sections divide_heads(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                      const Expr& clusters) {
  const Reg all_heads = k.let(sizes.batch * sizes.heads, "all_heads");
  const Expr whole_tiles = ceil_div(as_size(sizes.queries), variant.cluster_queries());
  const Reg tiles_in_head =
      k.let(sizes.packed ? sizes.packed->slots() : whole_tiles, "tiles_in_head");
  // Non-causal tiles all cost the same, so they need no sorting. Taking one head at a time gives
  // the most reuse of keys and values.
  if (!variant.is_causal()) {
    return {all_heads, tiles_in_head, k.let(1, "section_heads")};
  }
  const Reg most = k.let(max(clusters * section_waves / tiles_in_head, 1));
  const Reg count = k.let(ceil_div(as_size(all_heads), as_size(most)));
  return {all_heads, tiles_in_head,
          k.let(ceil_div(as_size(all_heads), as_size(count)), "section_heads")};
}

PackedSequences::Place place_in_head(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                                     const Expr& position) {
  if (sizes.packed) {
    return sizes.packed->find(k.let(position, "slot"));
  }
  const Reg first_query = k.let(position * variant.cluster_queries(), "first_query");
  if (variant.cluster_blocks() > 1) {
    k.set(first_query, first_query + ptx::cluster_ctarank * variant.tile_queries());
  }
  return {first_query, sizes.whole};
}

Tile tile_at(ptx::Builder& k, const Variant& variant, const Sizes& sizes, const Sections& sections,
             Reg index) {
  const Reg section = k.let(index / (sections.heads * sections.tiles_in_head), "section");
  const Reg first_head = k.let(section * sections.heads);
  const Reg in_section = k.let(index - first_head * sections.tiles_in_head);
  const Reg heads_left = k.let(sections.all_heads - first_head);
  const Reg width = k.let(min(heads_left, sections.heads));  // The last section may be short.
  const Reg step = k.let(in_section / width);
  const Reg flat_head = k.let(first_head + (in_section - step * width));

  const Reg later_sections = k.let((heads_left - 1) / sections.heads);
  const Expr position = select((later_sections & 1) == 0, sections.tiles_in_head - 1 - step, step);
  const auto [first_query, sequence] = place_in_head(k, variant, sizes, position);
  // A tile that sees no key still takes a chunk, all of it masked, and so stores zeros.
  const Expr last_query = first_query + (variant.tile_queries() - 1);
  const Expr seen_keys = cast(u32, max(keys_seen(variant, sequence, last_query), 1));

  const Reg batch = k.let(flat_head / sizes.heads, "tile_batch");
  return {.batch = batch,
          .head = k.let(flat_head - batch * sizes.heads, "tile_head"),
          .first_query = first_query,
          .chunks = k.let(ceil_div(as_size(seen_keys), variant.chunk_keys()), "chunks"),
          .sequence = sequence};
}

}  // namespace

Sizes load_sizes(tile::Builder& k, const Variant& variant) {
  ptx::Builder& raw = k.ptx();
  Sizes sizes;
  sizes.batch = raw.load_param(u32, "batch", symbol("batch"));
  sizes.heads = raw.load_param(u32, "heads", symbol("heads"));
  sizes.group = raw.load_param(u32, "group", symbol("heads") / symbol("kv_heads"));
  sizes.queries = raw.load_param(u32, "queries", symbol("queries"));
  const Reg keys = raw.load_param(u32, "keys", symbol("keys"));
  sizes.whole = sequence_of(raw, variant, 0, sizes.queries, k.let(0), keys);
  if (variant.is_packed) {
    sizes.packed.emplace(k, variant, sizes.queries, keys);
  }
  return sizes;
}

std::vector<Reg> Tile::fields(const Variant& variant) const {
  if (!variant.is_packed) {
    return {batch, head, first_query, chunks};
  }
  return {batch,
          head,
          first_query,
          chunks,
          sequence.first_key,
          sequence.keys,
          sequence.query_end,
          sequence.diagonal};
}

Expr keys_seen(const Variant& variant, const Sequence& sequence, const Expr& row) {
  const Expr all = cast(s32, sequence.keys);
  return variant.is_causal() ? min(all, cast(s32, row + 1) + sequence.diagonal) : all;
}

void for_each_tile(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                   const std::function<void(const Tile&)>& body) {
  const Expr clusters = ptx::nctaid.x / variant.cluster_blocks();
  const Sections sections = divide_heads(k, variant, sizes, clusters);
  const Reg seat = k.let(ptx::ctaid.x / variant.cluster_blocks(), "seat");
  const Reg index = k.let(seat, "tile");
  const Reg wave_start = k.let(0, "wave_start");
  const auto take_tile = [&] {
    const Tile tile = tile_at(k, variant, sizes, sections, index);
    if (sizes.packed) {
      k.if_(tile.first_query < tile.sequence.query_end, [&] { body(tile); });
    } else {
      body(tile);
    }
    k.set(wave_start, wave_start + clusters);
    k.set(seat, clusters - 1 - seat);
    k.set(index, wave_start + seat);
  };
  k.do_while(take_tile, index < sections.all_heads * sections.tiles_in_head);
}

}  // namespace warpsmith::kernels::attention_sm90
