#include "attention/decode/cache.hpp"

namespace warpsmith::kernels::decoding {
namespace {

// Eight threads copy 128 bytes of a row, which is a line of the caches and a row of the swizzle.
constexpr int copy_bytes = 16;
constexpr int copy_elements = copy_bytes / element_bytes;
constexpr int line_threads = 8;
constexpr int rows_at_a_time = block_threads / line_threads;

tile::View declare_cached(tile::Builder& k, const Variant& variant, const char* name) {
  const Expr blocks = symbol(variant.is_paged() ? "pages" : "batch");
  const Expr rows = variant.is_paged() ? Expr(variant.page_size) : symbol("keys");
  return k.tensor(rows_of_heads(name, Direction::input, variant.dtype,
                                {blocks, symbol("kv_heads"), rows, variant.head_size}));
}

}  // namespace

Cache::Cache(tile::Builder& k, const Variant& variant)
    : keys(declare_cached(k, variant, "k")),
      values(declare_cached(k, variant, "v")),
      most_keys(k.value(u32, capacity(variant))) {
  const Expr batch = symbol("batch");
  if (variant.has_lengths) {
    lengths = k.tensor({"lengths", Direction::input, s32, {batch}, {symbol("lengths_stride")}});
  }
  if (variant.is_paged()) {
    page_table = k.tensor({"page_table",
                           Direction::input,
                           s32,
                           {batch, symbol("sequence_pages")},
                           {symbol("page_table_stride"), 1}});
  }
  const tile::SharedLayout chunk(variant.dtype, {variant.chunk_keys(), variant.head_size},
                                 Swizzle::bytes128);
  key_stages = k.shared(chunk, stages, "keys");
  value_stages = k.shared(chunk, stages, "values");
}

Reg Cache::length_of(tile::Builder& k, Reg batch) const {
  if (!lengths) {
    return k.let(most_keys, "length");
  }
  const Reg length = k.let(cast(u32, k.load(lengths->at({batch}))), "length");
  k.ptx().when(length > most_keys) << ptx::trap();  // The length is negative, or exceeds the cache.
  return length;
}

ChunkLoader::ChunkLoader(tile::Builder& k, const Variant& variant, const Cache& cache,
                         const KeyRange& range)
    : k(k), variant_(variant), cache_(cache), range_(range) {
  first_key_ = k.let(range.first, "next_chunk");
  if (variant.is_paged()) {
    pages_ = k.regs(u32, thread_keys(), "page");
    look_up_pages();
  }
}

// Pages are looked up a chunk ahead, so that the copies do not wait for the table.
void ChunkLoader::load_next(const Expr& stage) const {
  k.if_(first_key_ < range_.end, [&] {
    for (int index = 0; index < thread_keys(); ++index) {
      copy_key(index, stage);
    }
    k.set(first_key_, first_key_ + variant_.chunk_keys());
    if (variant_.is_paged()) {
      look_up_pages();
    }
  });
  k << ptx::cp.async.commit_group();
}

int ChunkLoader::thread_keys() const {
  return variant_.chunk_keys() / rows_at_a_time;
}

Expr ChunkLoader::own_row(int index) const {
  return k.thread() / line_threads + index * rows_at_a_time;
}

void ChunkLoader::look_up_pages() const {
  for (int index = 0; index < thread_keys(); ++index) {
    const Reg key = k.let(first_key_ + own_row(index), "key");
    k.set(pages_[index], 0);
    k.load(pages_.slice(index, 1), cache_.page_table->at({range_.batch, key / variant_.page_size}),
           key < range_.end);
  }
}

void ChunkLoader::copy_key(int index, const Expr& stage) const {
  const Reg key = k.let(first_key_ + own_row(index), "key");
  const Reg is_used = k.let(key < range_.end);
  const Reg bytes = k.let(select(is_used, copy_bytes, 0));
  const Expr first_column = k.thread() % line_threads * copy_elements;
  std::vector<Expr> place = {range_.batch, range_.kv_head, key, first_column};
  if (variant_.is_paged()) {
    const Reg page = pages_[index];
    k.ptx().when(is_used && page >= cache_.keys.sizes[0]) << ptx::trap();  // No such page exists.
    place = {page, range_.kv_head, k.let(key % variant_.page_size), first_column};
  }
  const auto copy_row = [&](const tile::View& tensor, const tile::Tile& chunks) {
    const Address<Reg> from = k.address(tensor.at(place));
    const Address<Reg> to = k.address(chunks.stage(stage).at(own_row(0), first_column));
    // The swizzle repeats every 8 rows, so the other rows and panels lie at constant offsets.
    for (int column = 0; column < variant_.head_size; column += line_threads * copy_elements) {
      const auto offset = known(chunks.memory->layout->offset({index * rows_at_a_time, column}));
      k << ptx::cp.async.cg.shared.global(mem(to.base, to.offset + *offset * element_bytes),
                                          mem(from.base, from.offset + column * element_bytes),
                                          copy_bytes, bytes);
    }
  };
  copy_row(cache_.keys, cache_.key_stages);
  copy_row(cache_.values, cache_.value_stages);
}

}  // namespace warpsmith::kernels::decoding
