#include "attention/decode/cache.hpp"

namespace warpsmith::kernels::decoding {
namespace {

// Eight threads copy 128 bytes of a row, which is a line of the caches and a row of the swizzle.
constexpr int copy_bytes = 16;
constexpr int copy_elements = copy_bytes / element_bytes;
constexpr int line_threads = 8;
constexpr int rows_at_a_time = block_threads / line_threads;

tile::View declare_cached(tile::Builder& k, const Variant& variant, const std::string& name) {
  const Expr blocks = symbol(variant.is_paged() ? "pages" : "batch");
  const Expr rows = variant.is_paged() ? Expr(variant.page_size) : symbol("keys");
  return k.tensor(rows_of_heads(name, Direction::input, variant.dtype,
                                {blocks, symbol("kv_heads"), rows, variant.head_size}));
}

}  // namespace

CachedTensor::CachedTensor(tile::Builder& k, const Variant& variant, const std::string& name)
    : view(declare_cached(k, variant, name)),
      page_bytes(k.value(s64, symbol(name + "_batch_stride") * element_bytes)),
      row_bytes(k.value(s64, symbol(name + "_row_stride") * element_bytes)),
      chunks(k.shared(tile::SharedLayout(variant.dtype, {variant.chunk_keys(), variant.head_size},
                                         Swizzle::bytes128),
                      stages, name + "_chunks")) {}

tile::Tile moved_by(tile::Tile part, int rows, int columns) {
  tile::Tile::Memory& memory = part.memory.value();
  memory.base = memory.base + memory.layout->offset({rows, columns});
  return part;
}

Cache::Cache(tile::Builder& k, const Variant& variant)
    : keys(k, variant, "k"), values(k, variant, "v"), most_keys(k.value(u32, capacity(variant))) {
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
  key_start_ = first_address(cache.keys);
  value_start_ = first_address(cache.values);
  first_key_ = k.let(range.first, "next_chunk");
  if (variant.is_paged()) {
    pages_ = k.regs(u32, thread_keys(), "page");
    look_up_pages();
  }
}

// Pages are looked up a chunk ahead, so that the copies do not wait for the table.
void ChunkLoader::load_next(const Expr& stage) const {
  k.if_(first_key_ < range_.end, [&] {
    if (variant_.is_paged()) {
      check_pages();
    }
    copy_chunk(cache_.keys, key_start_, stage);
    copy_chunk(cache_.values, value_start_, stage);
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

Expr ChunkLoader::first_column() const {
  return k.thread() % line_threads * copy_elements;
}

Reg ChunkLoader::first_address(const CachedTensor& tensor) const {
  const Expr block = variant_.is_paged() ? Expr(0) : range_.batch;
  return k.let(cast(s64, tensor.view.at({block, range_.kv_head, 0, first_column()}).address));
}

void ChunkLoader::look_up_pages() const {
  for (int index = 0; index < thread_keys(); ++index) {
    const Reg key = k.let(first_key_ + own_row(index), "key");
    k.set(pages_[index], 0);
    k.load(pages_.slice(index, 1), cache_.page_table->at({range_.batch, key / variant_.page_size}),
           key < range_.end);
  }
}

// A key that is not used has page 0, which exists if the chunk's first key has a page.
void ChunkLoader::check_pages() const {
  const Reg last = k.let(0, "last_page");
  for (const Reg page : pages_) {
    k.set(last, max(last, page));
  }
  k.ptx().when(last >= cache_.keys.view.sizes[0]) << ptx::trap();  // The cache has no such page.
}

void ChunkLoader::copy_chunk(const CachedTensor& tensor, Reg start, const Expr& stage) const {
  for (int index = 0; index < thread_keys(); ++index) {
    const Reg key = k.let(first_key_ + own_row(index), "key");
    const Reg bytes = k.let(select(key < range_.end, copy_bytes, 0));
    const Reg from =
        k.let(variant_.is_paged() ? start + cast(s64, key % variant_.page_size) * tensor.row_bytes +
                                        cast(s64, pages_[index]) * tensor.page_bytes
                                  : start + cast(s64, key) * tensor.row_bytes);
    for (int column = 0; column < variant_.head_size; column += line_threads * copy_elements) {
      const tile::Tile to = moved_by(tensor.chunks.stage(stage), index * rows_at_a_time, column);
      k << ptx::cp.async.cg.shared.global(k.address(to.at(own_row(0), first_column())),
                                          mem(from, column * element_bytes), copy_bytes, bytes);
    }
  }
}

}  // namespace warpsmith::kernels::decoding
