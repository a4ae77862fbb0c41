#include "rows/team.hpp"

#include <span>

#include "common/common.hpp"
#include "rows/operands.hpp"

namespace warpsmith::kernels::rows {
namespace {

using ptx::Mod;

// Rows that lie this many apart have the same alignment, whatever their stride.
constexpr int alignment_period = widest_access / 2;

}  // namespace

void wait_for_earlier_kernels(ptx::Builder& k, const Variant& variant) {
  if (variant.dependent_launch && k.target().sm() >= 90) {
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();
  }
}

Team::Team(ptx::Builder& k, const Variant& variant) : k(k), variant_(variant) {
  rows_ = k.load_param(u32, "rows", row_count(variant));
  width_ = k.load_param(u32, "width", symbol("width"));
  const std::vector<Expr> sizes = row_sizes(variant);
  for (const Expr& size : std::span(sizes).subspan(1)) {
    inner_rows_.push_back(k.load_param(u32, to_string(size), max(size, 1)));
  }
  row_ = k.reg(u32, "row");
  first_ = k.reg(u32, "first");
  const int elements = variant.access_elements();
  if (variant.coverage == Coverage::split) {
    const Reg row_blocks = k.let(ceil_div(as_size(width_), variant.chunk_elements()), "row_blocks");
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

Row Team::row_at(Reg address, Type dtype) const {
  k << ptx::mad.wide.u32(address, first_, size_of(dtype), address);
  return {address, dtype};
}

std::optional<Row> Team::vector(const std::string& name, const RowVector& form) const {
  if (!form.is_present) {
    return std::nullopt;
  }
  const Type dtype = variant_.type_of(form);
  return row_at(k.load_tensor(vector_spec(variant_, name, dtype)), dtype);
}

Vector Team::weight() const {
  return {vector("weight", variant_.weight), 1.0};
}

// Adding -0 changes no number, whereas adding +0 changes -0.
Vector Team::bias() const {
  return {vector("bias", variant_.bias), -0.0};
}

Matrix Team::beside_rows(const TensorSpec& matrix) const {
  Matrix declared = {{k.load_tensor(matrix), matrix.dtype}, {}};
  for (const Expr& stride : row_strides(variant_, matrix.name)) {
    declared.strides.push_back(
        k.load_param(u64, to_string(stride), in_bytes(stride, matrix.dtype)));
  }
  return declared;
}

Matrix Team::matrix(const std::string& name, Direction direction, Type dtype) const {
  Matrix declared = beside_rows(matrix_spec(k.signature(), variant_, name, direction, dtype));
  declared.first_row = row_at(declared.first_row.address, dtype);
  return declared;
}

Matrix Team::input(const std::string& name) const {
  return matrix(name, Direction::input, variant_.dtype);
}

Matrix Team::output(const std::string& name) const {
  return output(name, variant_.dtype);
}

Matrix Team::output(const std::string& name, Type dtype) const {
  return matrix(name, Direction::output, dtype);
}

// ptxas shares the divisions among all the matrices.
Row Team::row_of(const Matrix& matrix, Reg row) const {
  Reg address = matrix.first_row.address;
  const auto advance = [&](const Expr& index, Reg stride) {
    const Reg advanced = k.reg(u64);
    k << ptx::mad.lo.u64(advanced, k.let(cast(u64, index)), stride, address);
    address = advanced;
  };
  for (std::size_t d = inner_rows_.size(); d > 0; --d) {
    const Reg outer = k.let(row / inner_rows_[d - 1]);
    advance(row - outer * inner_rows_[d - 1], matrix.strides[d]);
    row = outer;
  }
  advance(row, matrix.strides[0]);
  return {address, matrix.first_row.dtype};
}

// The head and the tail have at least 16 bytes each, so a shifted load of the body stays in the
// row.
Row Team::align_to(Row output, Stores stores) {
  if (!variant_.is_peeled) {
    return output;
  }
  const int elements = variant_.access_elements();
  const Expr to_boundary = (0 - cast(u32, output.address)) % widest_access / size_of(output.dtype);
  const Reg head = k.let(min(to_boundary + elements, width_), "head");
  const Reg body = k.let((max((width_ - head) / elements, 1) - 1) * elements, "body");
  const Reg thread = k.let(first_ / elements);
  const Expr edge = select(thread < head, thread, thread + body);
  peel_ = {head, body, k.let(thread < width_ - body, "has_edge"),
           k.let(cast(s32, edge - first_), "to_edge"), stores};
  output.is_anchor = true;
  return output;
}

// A team peels all its rows the same way, so the step should preserve their alignment.
Expr Team::row_step() const {
  const Expr teams = ptx::nctaid.x / variant_.cluster_blocks * variant_.block_rows();
  if (!variant_.is_peeled) {
    return teams;
  }
  const Expr in_whole_periods = teams / alignment_period * alignment_period;
  return select(teams >= alignment_period && rows_ > teams, in_whole_periods, teams);
}

void Team::for_each_row(const std::function<void()>& body) const {
  const Reg step = k.let(row_step(), "row_step");
  if (variant_.is_peeled) {
    // Surplus teams, whose index is at least the step, start past the last row and do nothing.
    k.set(row_, select(row_ < step, row_, 1U << 31U));
  }
  k.while_((row_ & ~static_cast<std::uint32_t>(variant_.block_rows() - 1)) < rows_, [&] {
    body();
    k.set(row_, row_ + step);
  });
}

// Returns nullopt if the team is always active.
std::optional<Expr> Team::activity(std::optional<Reg> is_active) const {
  if (is_active) {
    return *is_active;
  }
  return variant_.block_rows() > 1 ? std::optional(has_row()) : std::nullopt;
}

// The columns from this thread's first to the end of the body. Negative if it starts past the end.
Reg Team::columns_left(std::optional<Reg> is_active) const {
  const std::optional<Expr> condition = activity(is_active);
  const Expr columns = condition ? select(*condition, body_columns(), 0) : Expr(body_columns());
  return k.let(cast(s32, columns - first_), "left");
}

Chunk Team::chunk_at(std::optional<Reg> skipped, Reg left, std::optional<Reg> is_active) const {
  Chunk chunk;
  for (int i = 0; i < variant_.accesses; ++i) {
    chunk.push_back(
        {i, k.let(left > i * variant_.team_threads() * variant_.access_elements()), skipped});
  }
  if (peel_) {
    const Expr is_first = skipped ? *skipped == 0 : Expr(true);
    const Expr has_edge = peel_->has_edge && is_first && activity(is_active).value_or(true);
    chunk.push_back({variant_.accesses, k.let(has_edge), std::nullopt});
  }
  return chunk;
}

Chunk Team::first_chunk(std::optional<Reg> is_active) const {
  return chunk_at({}, columns_left(is_active), is_active);
}

void Team::for_each_chunk(const std::function<void(const Chunk&)>& body,
                          std::optional<Reg> is_active) const {
  if (variant_.coverage != Coverage::two_passes) {
    body(first_chunk(is_active));
    return;
  }
  const Reg left = columns_left(is_active);
  k.for_(0, as_size(width_), variant_.chunk_elements(), [&](Reg skipped) {
    k.pragma("nounroll");
    body(chunk_at(skipped, k.let(left - cast(s32, skipped)), is_active));
  });
}

Expr Team::columns_in_first_chunk() const {
  const Expr of_body = min(body_columns(), variant_.chunk_elements());
  return peel_ ? of_body + (width_ - peel_->body) : of_body;
}

int Team::elements_of(const Access& access) const {
  return is_edge(access) ? 1 : variant_.access_elements();
}

Expr Team::column_of(const Access& access) const {
  const Expr in_chunk =
      first_ + access.index * variant_.team_threads() * variant_.access_elements();
  return access.skipped ? in_chunk + *access.skipped : in_chunk;
}

// Whether the row's body is aligned to 16 bytes. The result is uniform across the team.
Expr Team::is_aligned(const Row& row) const {
  return (cast(u32, row.address) + peel_.value().head * size_of(row.dtype)) % widest_access == 0;
}

Address<Reg> Team::locate(const Row& row, const Access& access) const {
  const int bytes = size_of(row.dtype);
  const auto moved = [&](Reg address, Reg columns) {
    const Reg sum = k.reg(u64);
    k << ptx::mad.wide[columns.type](sum, columns, bytes, address);
    return sum;
  };
  if (is_edge(access)) {
    return mem(moved(row.address, peel_.value().to_edge));
  }
  const Reg body = peel_ ? moved(row.address, peel_->head) : row.address;
  const int offset = access.index * variant_.team_threads() * variant_.access_elements() * bytes;
  return mem(access.skipped ? moved(body, *access.skipped) : body, offset);
}

Transfer Team::transfer(const Row& row, const Access& access, Mod cache) const {
  return {locate(row, access), access.is_in_row, cache};
}

Mod Team::cache_for(Use use) const {
  return use == Use::again && variant_.coverage == Coverage::two_passes ? Mod::none : Mod::cs;
}

Fragment Team::load(const Row& row, const Chunk& chunk, Use use, double padding) const {
  Fragment fragment;
  for (const Access& access : chunk) {
    fragment.push_back(declare_packed(k, row.dtype, elements_of(access)));
  }
  const auto load_body = [&](const auto& load_one) {
    for (int i = 0; i < variant_.accesses; ++i) {
      load_one(k, fragment[i], transfer(row, chunk[i], cache_for(use)), padding);
    }
  };
  if (peel_) {
    load_aligned(k, fragment.back(), transfer(row, chunk.back(), cache_for(use)), padding);
  }
  if (may_be_skewed(row)) {
    // An f32 loads directly into its register, and shifting would double the registers in flight.
    const bool shifts = peel_.value().stores == Stores::anchor_only && row.dtype != f32;
    k.if_(
        is_aligned(row), [&] { load_body(load_aligned); },
        [&] { load_body(shifts ? load_shifted : load_by_element); });
  } else {
    load_body(load_aligned);
  }
  return fragment;
}

Reg Team::first_element(const Row& row) const {
  const Reg start = k.let(row.address - cast(u64, first_) * size_of(row.dtype));
  const Packed packed = declare_packed(k, row.dtype, 1);
  load_aligned(k, packed, {mem(start), k.let(has_row()), Mod::none}, 0.0);
  if (variant_.row_threads <= warp_size) {
    // Such a team reduces with shuffles only, and shuffles do not order memory accesses.
    k << ptx::bar.warp.sync(-1);
  }
  return widen(k, packed)[0];
}

void Team::reload(Fragment& fragment, const Row& row, const Chunk& chunk, Use use) const {
  if (variant_.coverage == Coverage::two_passes) {
    fragment = load(row, chunk, use);
  }
}

Packed Team::load_constants(const Vector& vector, const Access& access,
                            std::optional<double> padding) const {
  const Packed packed =
      declare_packed(k, vector.row ? vector.row->dtype : f32, elements_of(access));
  if (!vector.row) {
    fill(k, packed, vector.absent);
    return packed;
  }
  const Transfer from = transfer(*vector.row, access, Mod::none);
  if (!peel_ || is_edge(access)) {
    load_aligned(k, packed, from, padding);
  } else if (size_of(packed.dtype) == size_of(variant_.dtype)) {
    load_shifted(k, packed, from, padding);
  } else {
    load_by_element(k, packed, from, padding);
  }
  return packed;
}

Packed Team::store(const Row& row, const Access& access, Regs values, Use use) const {
  const Packed packed = narrow(k, values, row.dtype);
  const Transfer to = transfer(row, access, cache_for(use));
  if (may_be_skewed(row) && !is_edge(access)) {
    k.if_(
        is_aligned(row), [&] { store_aligned(k, to, packed); },
        [&] { store_by_element(k, to, packed); });
  } else {
    store_aligned(k, to, packed);
  }
  return packed;
}

void Team::prefetch_next_row(const Matrix& matrix, const Chunk& chunk) const {
  const Reg next_row = k.let(row_ + row_step(), "next_row");
  const Reg has_next_row = k.let(next_row < rows_);
  const Row next = row_of(matrix, next_row);
  for (const Access& access : chunk) {
    k.when(has_next_row && access.is_in_row) << ptx::prefetch.global.L2(locate(next, access));
  }
}

}  // namespace warpsmith::kernels::rows
