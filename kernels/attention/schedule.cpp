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
  const Reg tiles_in_head =
      k.let(ceil_div(as_size(sizes.queries), variant.cluster_queries()), "tiles_in_head");
  // Non-causal tiles all cost the same, so they need no sorting. Taking one head at a time gives
  // the most reuse of keys and values.
  if (!variant.is_causal) {
    return {all_heads, tiles_in_head, k.let(1, "section_heads")};
  }
  const Reg most = k.let(max(clusters * section_waves / tiles_in_head, 1));
  const Reg count = k.let(ceil_div(as_size(all_heads), as_size(most)));
  return {all_heads, tiles_in_head,
          k.let(ceil_div(as_size(all_heads), as_size(count)), "section_heads")};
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
  const Reg first_query = k.let(position * variant.cluster_queries(), "first_query");
  if (variant.cluster_blocks() > 1) {
    k.set(first_query, first_query + ptx::cluster_ctarank * variant.tile_queries());
  }
  const Expr seen_keys =
      variant.is_causal ? min(sizes.keys, first_query + variant.tile_queries()) : sizes.keys;

  const Reg batch = k.let(flat_head / sizes.heads, "tile_batch");
  return {.batch = batch,
          .head = k.let(flat_head - batch * sizes.heads, "tile_head"),
          .first_query = first_query,
          .chunks = k.let(ceil_div(as_size(seen_keys), variant.chunk_keys()), "chunks")};
}

}  // namespace

Sizes load_sizes(ptx::Builder& k) {
  Sizes sizes;
  sizes.batch = k.load_param(u32, "batch", symbol("batch"));
  sizes.heads = k.load_param(u32, "heads", symbol("heads"));
  sizes.group = k.load_param(u32, "group", symbol("heads") / symbol("kv_heads"));
  sizes.queries = k.load_param(u32, "queries", symbol("queries"));
  sizes.keys = k.load_param(u32, "keys", symbol("keys"));
  return sizes;
}

void for_each_tile(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                   const std::function<void(const Tile&)>& body) {
  const Expr clusters = ptx::nctaid.x / variant.cluster_blocks();
  const Sections sections = divide_heads(k, variant, sizes, clusters);
  const Reg seat = k.let(ptx::ctaid.x / variant.cluster_blocks(), "seat");
  const Reg index = k.let(seat, "tile");
  const Reg wave_start = k.let(0, "wave_start");
  const auto take_tile = [&] {
    body(tile_at(k, variant, sizes, sections, index));
    k.set(wave_start, wave_start + clusters);
    k.set(seat, clusters - 1 - seat);
    k.set(index, wave_start + seat);
  };
  k.do_while(take_tile, index < sections.all_heads * sections.tiles_in_head);
}

}  // namespace warpsmith::kernels::attention_sm90
