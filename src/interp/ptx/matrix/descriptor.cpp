#include "interp/ptx/matrix/descriptor.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

std::uint32_t descriptor_field(std::uint64_t bits, unsigned shift) {
  return static_cast<std::uint32_t>(bits >> shift & 0x3FFFU) * unit_bytes;
}

// The rows of a tile after which its swizzle repeats, and from which the stride offset leads on.
unsigned rows_in_pattern(SwizzleAtom atom) {
  return 128 / static_cast<unsigned>(atom);
}

std::string swizzle_in_words(Swizzle swizzle, SwizzleAtom atom) {
  if (swizzle == Swizzle::none) {
    return "no swizzle";
  }
  return fmt::format(
      "a {}-byte swizzle{}", static_cast<int>(swizzle),
      atom == SwizzleAtom::bytes16 ? "" : fmt::format(" in {}-byte atoms", static_cast<int>(atom)));
}

// An address within a tile that TMA wrote.
struct PlaceInTile {
  std::uint32_t row() const { return offset / tile.row_bytes % tile.rows; }
  std::uint32_t column() const { return offset % tile.row_bytes; }

  TileCopy tile;
  std::uint32_t offset;
};

// The tile counts only if no thread has rewritten it, for example to transpose it.
std::optional<PlaceInTile> place_in_tile(Cluster& cluster, const Block& block,
                                         std::uint32_t address) {
  const auto& tiles = state_of(block).tiles;
  const auto after = tiles.upper_bound(address);
  if (after == tiles.begin()) {
    return std::nullopt;
  }
  const auto& [start, tile] = *std::prev(after);
  if (address - start >= tile.bytes) {
    return std::nullopt;
  }
  Histories::List& list = cluster.scratch_list;
  cluster.histories.read(block.shadow[swizzled(address, tile.swizzle, tile.atom) / 4], list);
  const bool is_intact = std::ranges::any_of(
      list.touches, [step = tile.step](const Touch& touch) { return touch.step == step; });
  return is_intact ? std::optional(PlaceInTile{tile, address - start}) : std::nullopt;
}

// Compares one descriptor with the tile that it starts in. Each function returns the difference in
// words, or "".
struct LayoutCheck {
  std::string difference() const {
    for (const auto part : {&LayoutCheck::in_pattern, &LayoutCheck::in_start, &LayoutCheck::in_rows,
                            &LayoutCheck::in_panels}) {
      if (std::string text = (this->*part)(); !text.empty()) {
        return text;
      }
    }
    return "";
  }

  const OperandFormat& format() const { return descriptor.format; }
  unsigned period() const { return rows_in_pattern(descriptor.atom); }
  bool is_swizzled() const { return descriptor.swizzle != Swizzle::none; }
  std::uint32_t span() const { return std::max(static_cast<unsigned>(descriptor.swizzle), 16U); }
  // The operand's size along the tile's rows, and across them.
  std::uint32_t width() const {
    return format().is_mn_major ? lines * unit_bytes / format().per_unit() : line_bytes;
  }
  std::uint32_t height() const { return format().is_mn_major ? format().depth() : lines; }
  // The two offsets swap their meanings in one of the four layouts.
  bool has_rows_leading() const { return format().is_mn_major && !is_swizzled(); }

  std::string in_pattern() const {
    if (descriptor.swizzle != place.tile.swizzle || descriptor.atom != place.tile.atom) {
      return fmt::format("has {}, but its tile has {}",
                         swizzle_in_words(descriptor.swizzle, descriptor.atom),
                         swizzle_in_words(place.tile.swizzle, place.tile.atom));
    }
    if (place.tile.row_bytes != span()) {
      return fmt::format("has no swizzle, and so needs rows of 16 bytes, but its tile's have {}",
                         place.tile.row_bytes);
    }
    if (is_swizzled() && descriptor.base_offset % (period() * span()) != 0) {
      return fmt::format("has a base offset of {}, but TMA swizzles by the absolute address",
                         descriptor.base_offset / 128);
    }
    return "";
  }

  std::string in_start() const {
    const std::uint32_t step = std::min(width(), span());
    const std::uint32_t alignment = format().is_mn_major ? unit_bytes : step;
    if (place.row() % period() == 0 && place.column() % alignment == 0 &&
        place.column() + step <= span()) {
      return "";
    }
    return fmt::format(
        "starts at byte {} of row {} of its tile, but must start in a row that is a multiple of "
        "{}, at a multiple of {} bytes that leaves {} in the row",
        place.column(), place.row(), period(), alignment, step);
  }

  std::string in_rows() const {
    const std::uint32_t step = has_rows_leading() ? descriptor.leading : descriptor.stride;
    if (height() <= period() || place.row() + period() >= place.tile.rows ||
        step == period() * span()) {
      return "";
    }
    return fmt::format("has a {} byte offset of {}, but {} rows of its tile take {} bytes",
                       has_rows_leading() ? "leading" : "stride", step, period(),
                       period() * span());
  }

  std::string in_panels() const {
    const std::uint32_t step = has_rows_leading() ? descriptor.stride : descriptor.leading;
    const std::optional<PlaceInTile> next =
        width() > span() ? place_in_tile(cluster, block, descriptor.start + step) : std::nullopt;
    if (!next || (step != 0 && next->row() == place.row() && next->column() == 0)) {
      return "";
    }
    return fmt::format(
        "has a {} byte offset of {}, which leads from row {} of its tile to byte {} of row {}, "
        "instead of to the same row of the next {} bytes",
        has_rows_leading() ? "stride" : "leading", step, place.row(), next->column(), next->row(),
        span());
  }

  Cluster& cluster;
  const Block& block;
  const Descriptor& descriptor;
  unsigned lines;
  PlaceInTile place;
};

// Returns where the operand starts, if that is in a tile that it agrees with.
std::optional<PlaceInTile> check_layout(const Execution& execution, const Block& block,
                                        const Descriptor& descriptor, unsigned lines) {
  const std::optional<PlaceInTile> place =
      place_in_tile(execution.cluster, block, descriptor.start);
  if (!place) {
    return std::nullopt;
  }
  const std::string difference =
      LayoutCheck{execution.cluster, block, descriptor, lines, *place}.difference();
  if (difference.empty()) {
    return place;
  }
  report(execution.cluster, {FindingKind::layout, execution.site(), place->tile.step},
         [&]() -> Explanation {
           return {fmt::format("the descriptor of {} {}",
                               descriptor.format.side == Side::a ? 'A' : 'B', difference),
                   "derive the descriptor and the tensor map from one SharedLayout; a step along K "
                   "is 32 bytes, which is 2 in the descriptor",
                   {"the tile was written by the copy at " +
                    execution.cluster.grid.findings.line_in_words(place->tile.step)}};
         });
  return std::nullopt;
}

}  // namespace

Descriptor::Descriptor(std::uint64_t bits, OperandFormat format)
    : start(descriptor_field(bits, 0)),
      leading(descriptor_field(bits, 16)),
      stride(descriptor_field(bits, 32)),
      base_offset(static_cast<std::uint32_t>(bits >> 49U) % 8 * 128),
      swizzle(std::array{Swizzle::none, Swizzle::bytes128, Swizzle::bytes64, Swizzle::bytes32}.at(
          bits >> 62U)),
      format(format) {}

std::vector<std::uint32_t> Descriptor::units(unsigned first_line, unsigned lines) const {
  const auto span = static_cast<std::uint32_t>(swizzle);
  std::vector<std::uint32_t> addresses;
  addresses.reserve(std::size_t{2} * lines);
  const auto add = [&](std::uint32_t offset) {
    addresses.push_back(swizzled(start + offset - base_offset, swizzle, atom) + base_offset);
  };
  for (unsigned r = first_line; !format.is_mn_major && r < first_line + lines; ++r) {
    const std::uint32_t row = r % 8 * std::max(span, unit_bytes) + r / 8 * stride;
    add(row);
    add(row + (span == 0 ? leading : unit_bytes));
  }
  const unsigned per_unit = format.per_unit();
  const unsigned depth = format.depth();
  const unsigned rows = rows_in_pattern(atom);
  for (unsigned r = first_line; format.is_mn_major && r < first_line + lines; r += per_unit) {
    const std::uint32_t across = r / per_unit * unit_bytes;
    for (unsigned k = 0; k < depth; ++k) {
      add(span == 0
              ? r / per_unit * stride + k % 8 * unit_bytes + k / 8 * leading
              : across % span + across / span * leading + k % rows * span + k / rows * stride);
    }
  }
  return addresses;
}

void note_tile(Block& block, std::uint32_t address, const TileCopy& tile) {
  auto& tiles = state_of(block).tiles;
  auto first = tiles.lower_bound(address);
  if (first != tiles.begin() &&
      std::prev(first)->first + std::prev(first)->second.bytes > address) {
    --first;
  }
  tiles.erase(first, tiles.lower_bound(address + tile.bytes));
  if (tile.rows >= 8) {
    tiles[address] = tile;
  }
}

void check_layouts(const Execution& execution, const Block& block,
                   const std::optional<Descriptor>& a, unsigned rows, const Descriptor& b,
                   unsigned columns) {
  const std::optional<PlaceInTile> in_a =
      a ? check_layout(execution, block, *a, rows) : std::nullopt;
  const std::optional<PlaceInTile> in_b = check_layout(execution, block, b, columns);
  if (!a || !in_a || !in_b || a->format.is_mn_major || b.format.is_mn_major ||
      a->swizzle != b.swizzle || in_a->column() == in_b->column()) {
    return;
  }
  // A kernel may mean to multiply different parts of the two tiles.
  report(execution.cluster,
         {FindingKind::layout, execution.site(), execution.step, Severity::warning},
         [&]() -> Explanation {
           return {fmt::format("the descriptor of A starts {} bytes into K, but that of B {}",
                               in_a->column(), in_b->column()),
                   "advance both descriptors by the same step"};
         });
}

}  // namespace warpsmith::interp
