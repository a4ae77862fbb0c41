#include "team.hpp"

#include <algorithm>

namespace warpsmith::kernels::rows {
namespace {

using ptx::Mod;

constexpr int most_vector_words = widest_access / 4;

// Runs `move(vector modifier, words, address)`: twice for eight f32 beside a row of halves.
template <class Move>
void for_each_vector(const Packed& packed, Address<Reg> address, Move move) {
  const int words = std::min(packed.words.size(), most_vector_words);
  const Mod several = words == 2 ? Mod::v2 : Mod::v4;
  for (int first = 0; first < packed.words.size(); first += words) {
    move(words == 1 ? Mod::none : several, packed.words.slice(first, words),
         mem(address.base, address.offset + 4 * first));
  }
}

}  // namespace

void wait_for_earlier_kernels(ptx::Builder& k) {
  if (k.target().sm() >= 90) {
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();
  }
}

Team::Team(ptx::Builder& k, const Variant& variant)
    : k(k),
      variant_(variant),
      rows_(k.load_param(u32, "rows")),
      width_(k.load_param(u32, "width")),
      row_(k.reg(u32, "row")),
      first_(k.reg(u32, "first")) {
  const int elements = variant.access_elements();
  if (variant.coverage == Coverage::split) {
    const Reg row_blocks = k.let(ceil_div(width_, variant.chunk_elements()), "row_blocks");
    k.set(row_, ptx::ctaid.x / row_blocks);
    k.set(first_,
          (ptx::ctaid.x - row_ * row_blocks) * variant.chunk_elements() + ptx::tid.x * elements);
  } else if (variant.cluster_blocks > 1) {
    k.set(row_, ptx::clusterid.x);
    k.set(first_, (ptx::cluster_ctarank * variant.row_threads + ptx::tid.x) * elements);
  } else if (variant.block_rows() > 1) {
    k.set(row_, ptx::ctaid.x * variant.block_rows() + ptx::tid.x / variant.row_threads);
    k.set(first_, ptx::tid.x % variant.row_threads * elements);
  } else {
    k.set(row_, ptx::ctaid.x);
    k.set(first_, ptx::tid.x * elements);
  }
}

Row Team::vector(const std::string& name, std::optional<Type> dtype) const {
  const Row row = {k.load_param(u64, name), dtype.value_or(variant_.dtype)};
  k << ptx::mad.wide.u32(row.address, first_, size_of(row.dtype), row.address);
  return row;
}

Matrix Team::matrix(const std::string& name) const {
  return {vector(name), k.load_param(u64, name + "_stride")};
}

Row Team::row_of(const Matrix& matrix) const {
  const Reg address = k.reg(u64);
  k << ptx::mad.lo.u64(address, k.let(cast(u64, row_)), matrix.stride, matrix.first_row.address);
  return {address, matrix.first_row.dtype};
}

Expr Team::grid_rows() const {
  return ptx::nctaid.x / variant_.cluster_blocks * variant_.block_rows();
}

void Team::for_each_row(const std::function<void()>& body) const {
  const Reg step = k.let(grid_rows(), "grid_rows");
  k.while_((row_ & ~static_cast<std::uint32_t>(variant_.block_rows() - 1)) < rows_, [&] {
    body();
    k.set(row_, row_ + step);
  });
}

// From this thread's first column on. It is negative for a thread that starts beyond the row.
Reg Team::columns_left(std::optional<Reg> columns) const {
  const Expr own = variant_.block_rows() > 1 ? select(has_row(), width_, 0) : Expr(width_);
  return k.let(cast(s32, (columns ? Expr(*columns) : own) - first_), "left");
}

Chunk Team::chunk_at(std::optional<Reg> skipped, Reg left) const {
  Chunk chunk;
  for (int i = 0; i < variant_.accesses; ++i) {
    chunk.push_back(
        {i, k.let(left > i * variant_.team_threads() * variant_.access_elements()), skipped});
  }
  return chunk;
}

Chunk Team::first_chunk(std::optional<Reg> columns) const {
  return chunk_at({}, columns_left(columns));
}

void Team::for_each_chunk(const std::function<void(const Chunk&)>& body,
                          std::optional<Reg> columns) const {
  if (variant_.coverage != Coverage::two_passes) {
    body(first_chunk(columns));
    return;
  }
  const Reg left = columns_left(columns);
  k.for_(0, width_, variant_.chunk_elements(), [&](Reg skipped) {
    k.pragma("nounroll");
    body(chunk_at(skipped, k.let(left - cast(s32, skipped))));
  });
}

Address<Reg> Team::locate(const Row& row, const Access& access) const {
  const int bytes = size_of(row.dtype);
  const int offset = access.index * variant_.team_threads() * variant_.access_elements() * bytes;
  if (!access.skipped) {
    return mem(row.address, offset);
  }
  const Reg address = k.reg(u64);
  k << ptx::mad.wide.u32(address, *access.skipped, bytes, row.address);
  return mem(address, offset);
}

Mod Team::cache_for(Use use) const {
  return use == Use::again && variant_.coverage == Coverage::two_passes ? Mod::none : Mod::cs;
}

Packed Team::read(const Row& row, const Access& access, Mod cache,
                  std::optional<double> padding) const {
  const Packed packed = declare_packed(k, row.dtype, variant_.access_elements());
  if (padding) {
    fill(k, packed, *padding);
  }
  for_each_vector(packed, locate(row, access), [&](Mod vector, Regs words, Address<Reg> from) {
    k.when(access.is_in_row) << ptx::ld.global[cache][vector][words.type()](words, from);
  });
  return packed;
}

Fragment Team::load(const Row& row, const Chunk& chunk, Use use, double padding) const {
  Fragment fragment;
  for (const Access& access : chunk) {
    fragment.push_back(read(row, access, cache_for(use), padding));
  }
  return fragment;
}

void Team::reload(Fragment& fragment, const Row& row, const Chunk& chunk, Use use) const {
  if (variant_.coverage == Coverage::two_passes) {
    fragment = load(row, chunk, use);
  }
}

Regs Team::load_constants(const Row& row, const Access& access,
                          std::optional<double> padding) const {
  return widen(k, read(row, access, Mod::nc, padding));
}

Packed Team::store(const Row& row, const Access& access, Regs values, Use use) const {
  const Packed packed = narrow(k, values, row.dtype);
  const Mod cache = cache_for(use);
  for_each_vector(packed, locate(row, access), [&](Mod vector, Regs words, Address<Reg> to) {
    k.when(access.is_in_row) << ptx::st.global[cache][vector][words.type()](to, words);
  });
  return packed;
}

void Team::prefetch_next_row(const Matrix& matrix, const Chunk& chunk) const {
  const Reg step = k.let(grid_rows());
  const Reg has_next_row = k.let(row_ + step < rows_);
  const Row next = row_of(matrix);
  k << ptx::mad.lo.u64(next.address, k.let(cast(u64, step)), matrix.stride, next.address);
  for (const Access& access : chunk) {
    k.when(has_next_row && access.is_in_row) << ptx::prefetch.global.L2(locate(next, access));
  }
}

}  // namespace warpsmith::kernels::rows
