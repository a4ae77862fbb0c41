// A persistent, warp-specialized attention kernel. Three warps of the first warpgroup load with
// TMA, and each of the other warpgroups computes 64 queries of the block's tile.
#include "attention/kernel.hpp"

#include "attention/signature.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

using Producer = tile::Pipeline::Producer;

// A tile's fields pass through shared memory in vectors.
constexpr int vector_fields = 4;

int tile_fields(const Variant& variant) {
  return static_cast<int>(Tile().fields(variant).size());
}

Ring declare_ring(tile::Builder& k, const Variant& variant, const char* tensor, int rows,
                  int stages, int multicast) {
  const tile::SharedLayout layout(variant.dtype, {rows, variant.head_size}, Swizzle::bytes128);
  const tile::TmaLoad load(k, tensor, layout, {.multicast = multicast});
  return {load, tile::Pipeline(k, {load}, {stages, variant.consumer_warps(), tensor})};
}

Block declare_block(tile::Builder& k, const Variant& variant) {
  const auto chunks = [&](const char* tensor) {
    return declare_ring(k, variant, tensor, variant.chunk_keys(), variant.chunk_stages(),
                        variant.cluster_blocks());
  };
  const Ring queries =
      declare_ring(k, variant, "q", variant.tile_queries(), variant.query_stages(), 1);
  const Ring keys = chunks("k");
  const Ring values = chunks("v");
  const tile::Pointer tiles = k.shared(u32, variant.query_stages() * tile_fields(variant), "tiles");
  const Outputs outputs = declare_outputs(k, variant);
  const Sizes sizes = load_sizes(k, variant);
  const Scale scale = split_scale(k.ptx(), k.ptx().load_param(f32, "scale"));
  return {variant, queries, keys, values, tiles, outputs, sizes, scale};
}

void produce_queries(tile::Builder& k, const Block& block, const Producer& producer) {
  const auto announce = [&](const std::vector<Reg>& fields) {
    producer.wait();
    const tile::Pointer to = block.tiles + producer.stage() * tile_fields(block.variant);
    for (auto first = fields.begin(); first != fields.end(); first += vector_fields) {
      k << ptx::st.shared.v4.u32(k.address(to + (first - fields.begin())),
                                 std::vector(first, first + vector_fields));
    }
  };
  for_each_tile(k.ptx(), block.variant, block.sizes, [&](const Tile& tile) {
    const tile::Coordinates first = {tile.batch, tile.head, tile.first_query, 0};
    if (block.variant.query_stages() == 1) {
      // A single stage is released only just before the next queries are needed, so prefetch them.
      block.queries.load.prefetch(first);
    }
    announce(tile.fields(block.variant));
    producer.load({first});
  });
  announce(std::vector(tile_fields(block.variant), k.let(0)));
  producer.close();
}

void produce_chunks(tile::Builder& k, const Block& block, const Producer& producer) {
  const int chunk_keys = block.variant.chunk_keys();
  for_each_tile(k.ptx(), block.variant, block.sizes, [&](const Tile& tile) {
    const Reg head = k.let(tile.head / block.sizes.group, "kv_head");
    const Reg first_key = k.let(tile.chunks * chunk_keys, "first_key");
    const auto load_chunk = [&] {
      k.set(first_key, first_key - chunk_keys);
      producer.load({{tile.batch, head, tile.sequence.first_key + first_key, 0}});
    };
    k.do_while(load_chunk, first_key != 0);
  });
  producer.close();
}

// Each ring has its own warp, so a stall in one ring does not delay the others.
void produce(tile::Builder& k, const Block& block) {
  const auto queries = [&](const Producer& producer) {
    produce_queries(k, block, producer);
  };
  const auto chunks = [&](const Producer& producer) {
    produce_chunks(k, block, producer);
  };
  k.ptx().comment("Producers");
  block.queries.pipeline.produce(queries, 0);
  block.keys.pipeline.produce(chunks, 1);
  block.values.pipeline.produce(chunks, 2);
}

}  // namespace

Tile wait_for_tile(tile::Builder& k, const Block& block, const tile::Pipeline::Consumer& queries) {
  const Regs fields = k.regs(u32, tile_fields(block.variant), "tile");
  queries.wait();
  const tile::Pointer from = block.tiles + queries.stage() * fields.size();
  for (int first = 0; first < fields.size(); first += vector_fields) {
    k.load(fields.slice(first, vector_fields), from + first);
  }
  Tile tile = {fields[0], fields[1], fields[2], fields[3], block.sizes.whole};
  if (block.variant.is_packed) {
    tile.sequence = {fields[4], fields[5], fields[6], k.let(cast(s32, fields[7]), "diagonal")};
  }
  return tile;
}

void build(ptx::Builder& raw, const Variant& variant) {
  raw.signature() = signature_of(variant);
  tile::Builder k(raw, variant.block_threads());
  raw.maxntid(k.signature().block);
  if (variant.cluster_blocks() > 1) {
    raw.reqnctapercluster(k.signature().cluster);
  }
  const Block block = declare_block(k, variant);
  k.set_up();
  if (variant.config.dependent_launch) {
    k.wait_for_previous_kernel();
  }
  if (block.sizes.packed) {
    block.sizes.packed->check();
  }
  const bool has_two = variant.consumers() == 2;
  k.specialize({{1, has_two ? 40 : 32, [&] { produce(k, block); }},
                {variant.consumers(), has_two ? 232 : 160, [&] { consume(k, block); }}});
  k << ptx::ret();
}

}  // namespace warpsmith::kernels::attention_sm90
