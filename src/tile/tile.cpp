#include "warpsmith/tile/tile.hpp"

#include <numeric>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

const Tile::Memory& memory_of(const Tile& tile, Location where) {
  if (!tile.memory) {
    throw Error(FindingKind::tile, "this call needs a tile in memory, but the tile is in registers",
                where);
  }
  return *tile.memory;
}

// No tensor has an element this far along a dimension.
constexpr std::uint32_t beyond_any_size = 1U << 31U;

Expr as_coordinate(const Expr& value) {
  return is_integer(value.type()) ? cast(u32, value) : value;
}

// Whether the value is known to fit in a u32, with no wraparound in any intermediate result.
bool is_plain_word(const Expr& value) {
  const ExprNode& node = value.node();
  return is_integer_or_bits(node.type) && node.wrap == Wrap::never && fits(node.range, u32);
}

// Clamps the index to `limit` and returns it as a u32. A negative index also becomes `limit`.
Expr at_most(const Expr& index, std::uint32_t limit) {
  if (!is_plain_word(index)) {
    return cast(u32, min(widen(index), limit));
  }
  return index.node().range.most <= limit ? cast(u32, index) : min(cast(u32, index), limit);
}

// Returns `origin + index`. For global memory, the sum is widened if it could wrap around.
Expr moved_along(const Tile::Memory& memory, int axis, const Expr& index) {
  const Expr& origin = memory.origin.at(axis);
  const Expr sum = origin + as_coordinate(index);
  const bool is_exact = is_plain_word(index) && is_plain_word(sum);
  return is_exact || memory.base.space == Space::shared ? sum : widen(origin) + widen(index);
}

// Returns the first coordinate of a sub-tile. For global memory it is clamped, so that a tile far
// outside the tensor cannot wrap around into it.
Expr start_of_part(const Tile::Memory& memory, int axis, const Expr& index, int size) {
  const Expr& origin = memory.origin.at(axis);
  if (memory.base.space == Space::shared) {
    return origin + as_coordinate(index) * size;
  }
  const std::uint32_t parts = ceil_div(beyond_any_size, size);
  return at_most(origin + at_most(index, parts) * size, parts * size);
}

// A negative size counts as 0.
Expr as_size(const Expr& size) {
  const bool may_be_negative = is_signed(size.type()) && size.node().range.least < 0;
  return at_most(may_be_negative ? max(size, 0) : size, beyond_any_size);
}

Pointer stepped(const Pointer& pointer, const Expr& count, const Expr& stride) {
  if (pointer.space == Space::shared) {
    return pointer + as_coordinate(count) * cast(u32, stride);
  }
  return pointer + widen(count) * cast(u64, stride);
}

// Returns the largest divisor of `run` that is known to divide `value`. `run` is a power of two.
int common_factor(const Expr& value, int run) {
  std::unordered_map<const ExprNode*, int> factors;
  for (const Expr* part : post_order(value)) {
    const auto* inner = part->node().as<Operation>();
    int factor = static_cast<int>(std::gcd(known(*part).value_or(1) % run, run));
    if (inner != nullptr) {
      const int left = factors.at(&inner->operands.front().node());
      const int right = factors.at(&inner->operands.back().node());
      if (inner->op == Operator::multiply) {
        factor = std::min(left * right, run);
      } else if (inner->op == Operator::add || inner->op == Operator::subtract ||
                 inner->op == Operator::cast) {
        factor = is_float(inner->operand_type) ? 1 : std::min(left, right);
      }
    }
    factors[&part->node()] = factor;
  }
  return factors.at(&value.node());
}

void require_positive(Shape shape, Location where) {
  if (shape.rows < 1 || shape.columns < 1) {
    throw Error(FindingKind::tile,
                fmt::format("a tile needs at least one row and one column, but the shape is {}",
                            to_string(shape)),
                where);
  }
}

Tile part_of(Tile tile, Shape part, const Expr& down, const Expr& across) {
  Tile::Memory& memory = *tile.memory;
  memory.origin = {start_of_part(memory, 0, down, part.rows),
                   start_of_part(memory, 1, across, part.columns)};
  memory.runs = {std::gcd(memory.runs[0], part.rows), std::gcd(memory.runs[1], part.columns)};
  memory.descriptor.reset();
  tile.shape = part;
  return tile;
}

}  // namespace

Pointer operator+(const Pointer& pointer, const Expr& index) {
  const int size = std::max(size_of(pointer.type), 1);
  Pointer moved = pointer;
  if (const std::optional<std::int64_t> count = known(index) ? known(widen(index)) : std::nullopt) {
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(*count, size, &bytes) ||
        __builtin_add_overflow(pointer.offset, bytes, &moved.offset)) {
      moved.address =
          mistake(fmt::format("an offset of {} elements overflows a 64-bit address", *count));
    }
  } else if (pointer.space == Space::shared && is_integer_or_bits(index.type())) {
    moved.address = pointer.address + cast(u32, index) * size;
  } else {
    moved.address = pointer.address + widen(index) * size;
  }
  return moved;
}

Tile Tile::tile(Shape part, const Expr& down, const Expr& across, Location where) const {
  memory_of(*this, where);
  require_positive(part, where);
  if (shape.rows % part.rows != 0 || shape.columns % part.columns != 0) {
    throw Error(FindingKind::tile,
                fmt::format("a tile of {} cannot be divided evenly into tiles of {}",
                            to_string(shape), to_string(part)),
                where);
  }
  const Shape counts = {shape.rows / part.rows, shape.columns / part.columns};
  const std::int64_t row = known(down).value_or(0);
  const std::int64_t column = known(across).value_or(0);
  if (row < 0 || column < 0 || row >= counts.rows || column >= counts.columns) {
    throw Error(FindingKind::tile,
                fmt::format("tile ({}, {}) is out of range for a grid of {} tiles", row, column,
                            to_string(counts)),
                where);
  }
  return part_of(*this, part, down, across);
}

Tile Tile::stage(const Expr& index, Location where) const {
  const Memory& first = memory_of(*this, where);
  if (first.stage_bytes == 0) {
    throw Error(FindingKind::tile, "only a tile in shared memory has stages", where);
  }
  if (const std::int64_t stage = known(index).value_or(0); stage < 0 || stage >= first.stages) {
    throw Error(FindingKind::tile,
                fmt::format("stage {} is out of range for a tile with {}", stage,
                            count_of(first.stages, "stage")),
                where);
  }
  Tile other = *this;
  other.memory->base = stepped(first.base, index, first.stage_bytes / size_of(dtype));
  other.memory->stage = first.stage ? Stage{first.stage->first, first.stage->index + index}
                                    : Stage{first.base, index};
  return other;
}

Pointer Tile::at(const Expr& row, const Expr& column, Location where) const {
  const Memory& place = memory_of(*this, where);
  const Expr down = moved_along(place, 0, row);
  const Expr across = moved_along(place, 1, column);
  if (place.layout) {
    return place.base + place.layout->offset({down, across}, where);
  }
  return stepped(stepped(place.base, down, place.strides[0]), across, place.strides[1]);
}

Expr Tile::contains(const Expr& row, const Expr& column) const {
  Expr is_inside = cast(pred, 1);
  for (const int axis : {0, 1}) {
    if (memory && memory->ends.at(axis)) {
      const Expr coordinate = moved_along(*memory, axis, axis == 0 ? row : column);
      is_inside = is_inside && coordinate < cast(coordinate.type(), *memory->ends.at(axis));
    }
  }
  return is_inside;
}

Expr Tile::is_whole() const {
  return contains(shape.rows - 1, shape.columns - 1);
}

Tile Tile::whole() const {
  Tile unguarded = *this;
  if (memory) {
    unguarded.memory->ends = {};
    unguarded.memory->may_end_mid_vector = false;
  }
  return unguarded;
}

Tile Tile::transposed() const {
  Tile other = *this;
  other.shape = {shape.columns, shape.rows};
  if (fragment) {
    other.fragment = fragment->transposed();
    return other;
  }
  Memory& place = *other.memory;
  std::swap(place.strides[0], place.strides[1]);
  std::swap(place.origin[0], place.origin[1]);
  std::swap(place.ends[0], place.ends[1]);
  std::swap(place.runs[0], place.runs[1]);
  place.is_transposed = !place.is_transposed;
  place.descriptor.reset();
  if (const std::optional<Layout>& layout = memory->layout) {
    place.layout = Layout::of({layout->modes(1), layout->modes(0)}).swizzled(layout->swizzle());
  }
  return other;
}

Expr Tile::element(int value, Location where) const {
  if (!fragment || value < 0 || value >= fragment->values()) {
    throw Error(FindingKind::tile,
                fmt::format("this tile has no value {} in a thread's registers", value), where);
  }
  const int size = size_of(dtype);
  if (size >= 4) {
    return regs[value];
  }
  const int byte = value * size;
  return cast(dtype, cast(bits_type(size), regs[byte / 4] >> (byte % 4 * 8)));
}

Pointer View::at(const std::vector<Expr>& coordinates, Location where) const {
  if (coordinates.size() != sizes.size()) {
    throw Error(FindingKind::tile,
                fmt::format("this tensor takes {}, not {}", count_of(sizes.size(), "coordinate"),
                            coordinates.size()),
                where);
  }
  Pointer pointer = base;
  for (std::size_t d = 0; d < sizes.size(); ++d) {
    pointer = known(strides[d]) == 1 ? pointer + coordinates[d]
                                     : stepped(pointer, coordinates[d], strides[d]);
  }
  return pointer;
}

View View::operator[](const Expr& index) const {
  if (sizes.empty()) {
    throw Error(FindingKind::tile, "a tensor of rank 0 takes no index");
  }
  return {stepped(base, index, strides[0]),
          {sizes.begin() + 1, sizes.end()},
          {strides.begin() + 1, strides.end()},
          run,
          may_end_mid_vector};
}

View View::slice(int dimension, const Expr& start, const Expr& size, Location where) const {
  if (dimension < 0 || dimension >= std::ssize(sizes)) {
    throw Error(FindingKind::tile,
                fmt::format("a tensor of rank {} has no dimension {}", sizes.size(), dimension),
                where);
  }
  View part = *this;
  part.name.clear();
  part.base = stepped(base, start, strides[dimension]);
  const Expr whole = as_coordinate(sizes[dimension]);
  const Expr rest = whole - min(at_most(start, beyond_any_size), whole);
  part.sizes[dimension] = min(as_size(size), rest);
  if (known(strides[dimension]) == 1) {
    part.run = common_factor(start, run);
    // The slice ends where the tensor does if it is clipped.
    part.may_end_mid_vector = may_end_mid_vector || common_factor(size, part.run) < part.run;
  }
  return part;
}

View View::broadcast(const Expr& count) const {
  View repeated = *this;
  repeated.name.clear();
  repeated.sizes.insert(repeated.sizes.begin(), as_size(count));
  repeated.strides.insert(repeated.strides.begin(), 0);
  return repeated;
}

Tile View::tile(Shape part, const Expr& down, const Expr& across, Location where) const {
  require_positive(part, where);
  if (sizes.empty() || sizes.size() > 2) {
    throw Error(FindingKind::tile,
                fmt::format("tile() needs a vector or a matrix, but this tensor has rank {}; index "
                            "it with [] first",
                            sizes.size()),
                where);
  }
  const bool is_matrix = sizes.size() == 2;
  if (!is_matrix && part.rows > 1) {
    throw Error(FindingKind::tile,
                "a tile of a vector must have one row; broadcast the vector to get more rows",
                where);
  }
  Tile::Memory memory = {.base = base,
                         .strides = {is_matrix ? strides[0] : Expr(0), strides.back()},
                         .ends = {is_matrix ? sizes[0] : Expr(1), sizes.back()},
                         .may_end_mid_vector = may_end_mid_vector};
  for (const int axis : {0, 1}) {
    memory.runs.at(axis) = known(memory.strides.at(axis)) == 1 ? run : 1;
  }
  return part_of({base.type, part, memory}, part, down, across);
}

}  // namespace warpsmith::tile
