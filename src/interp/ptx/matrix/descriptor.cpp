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

std::string swizzle_in_words(Swizzle swizzle) {
  return swizzle == Swizzle::none ? "no swizzle"
                                  : fmt::format("a {}-byte swizzle", static_cast<int>(swizzle));
}

// An address within a tile that TMA wrote.
struct PlaceInTile {
  std::uint32_t row() const { return offset / tile.row_bytes % tile.rows; }
  std::uint32_t column() const { return offset % tile.row_bytes; }

  TileCopy tile;
  std::uint32_t offset;
};

// The tile counts only if no thread has rewritten it, for example to transpose it.
std::optional<PlaceInTile> place_in_tile(const Execution& execution, std::uint32_t address) {
  const auto& tiles = state_of(execution.block()).tiles;
  const auto after = tiles.upper_bound(address);
  if (after == tiles.begin()) {
    return std::nullopt;
  }
  const auto& [start, tile] = *std::prev(after);
  if (address - start >= tile.bytes) {
    return std::nullopt;
  }
  Histories::List& list = execution.cluster.scratch_list;
  execution.cluster.histories.read(execution.block().shadow[swizzled(address, tile.swizzle) / 4],
                                   list);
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

  bool is_swizzled() const { return descriptor.swizzle != Swizzle::none; }
  std::uint32_t span() const { return std::max(static_cast<unsigned>(descriptor.swizzle), 16U); }
  // The operand's size along the tile's rows, and across them.
  std::uint32_t width() const { return descriptor.is_mn_major ? 2 * lines : line_bytes; }
  std::uint32_t height() const { return descriptor.is_mn_major ? line_bytes / 2 : lines; }
  // The two offsets swap their meanings in one of the four layouts.
  bool has_rows_leading() const { return descriptor.is_mn_major && !is_swizzled(); }

  std::string in_pattern() const {
    if (descriptor.swizzle != place.tile.swizzle) {
      return fmt::format("has {}, but its tile has {}", swizzle_in_words(descriptor.swizzle),
                         swizzle_in_words(place.tile.swizzle));
    }
    if (place.tile.row_bytes != span()) {
      return fmt::format("has no swizzle, and so needs rows of 16 bytes, but its tile's have {}",
                         place.tile.row_bytes);
    }
    if (is_swizzled() && descriptor.base_offset % (8 * span()) != 0) {
      return fmt::format("has a base offset of {}, but TMA swizzles by the absolute address",
                         descriptor.base_offset / 128);
    }
    return "";
  }

  std::string in_start() const {
    const std::uint32_t step = std::min(width(), span());
    const std::uint32_t alignment = descriptor.is_mn_major ? unit_bytes : step;
    if (place.row() % 8 == 0 && place.column() % alignment == 0 &&
        place.column() + step <= span()) {
      return "";
    }
    return fmt::format(
        "starts at byte {} of row {} of its tile, but must start in a row that is a multiple of 8, "
        "at a multiple of {} bytes that leaves {} in the row",
        place.column(), place.row(), alignment, step);
  }

  std::string in_rows() const {
    const std::uint32_t step = has_rows_leading() ? descriptor.leading : descriptor.stride;
    if (height() <= 8 || place.row() + 8 >= place.tile.rows || step == 8 * span()) {
      return "";
    }
    return fmt::format("has a {} byte offset of {}, but eight rows of its tile take {} bytes",
                       has_rows_leading() ? "leading" : "stride", step, 8 * span());
  }

  std::string in_panels() const {
    const std::uint32_t step = has_rows_leading() ? descriptor.stride : descriptor.leading;
    const std::optional<PlaceInTile> next =
        width() > span() ? place_in_tile(execution, descriptor.start + step) : std::nullopt;
    if (!next || (step != 0 && next->row() == place.row() && next->column() == 0)) {
      return "";
    }
    return fmt::format(
        "has a {} byte offset of {}, which leads from row {} of its tile to byte {} of row {}, "
        "instead of to the same row of the next {} bytes",
        has_rows_leading() ? "stride" : "leading", step, place.row(), next->column(), next->row(),
        span());
  }

  const Execution& execution;
  const Descriptor& descriptor;
  unsigned lines;
  PlaceInTile place;
};

// Returns where the operand starts, if that is in a tile that it agrees with.
std::optional<PlaceInTile> check_layout(Execution& execution, char name,
                                        const Descriptor& descriptor, unsigned lines) {
  const std::optional<PlaceInTile> place = place_in_tile(execution, descriptor.start);
  if (!place) {
    return std::nullopt;
  }
  const std::string difference = LayoutCheck{execution, descriptor, lines, *place}.difference();
  if (difference.empty()) {
    return place;
  }
  report(execution.cluster, {FindingKind::layout, execution.site(), place->tile.step},
         [&]() -> Explanation {
           return {fmt::format("the descriptor of {} {}", name, difference),
                   "derive the descriptor and the tensor map from one SharedLayout; a step along K "
                   "is 32 bytes, which is 2 in the descriptor",
                   {"the tile was written by the copy at " +
                    execution.cluster.grid.findings.line_in_words(place->tile.step)}};
         });
  return std::nullopt;
}

}  // namespace

Descriptor::Descriptor(std::uint64_t bits, bool is_mn_major)
    : start(descriptor_field(bits, 0)),
      leading(descriptor_field(bits, 16)),
      stride(descriptor_field(bits, 32)),
      base_offset(static_cast<std::uint32_t>(bits >> 49U) % 8 * 128),
      swizzle(std::array{Swizzle::none, Swizzle::bytes128, Swizzle::bytes64, Swizzle::bytes32}.at(
          bits >> 62U)),
      is_mn_major(is_mn_major) {}

std::vector<std::uint32_t> Descriptor::units(unsigned first_line, unsigned lines) const {
  const auto span = static_cast<std::uint32_t>(swizzle);
  std::vector<std::uint32_t> addresses;
  addresses.reserve(std::size_t{2} * lines);
  const auto add = [&](std::uint32_t offset) {
    addresses.push_back(swizzled(start + offset - base_offset, swizzle) + base_offset);
  };
  for (unsigned r = first_line; !is_mn_major && r < first_line + lines; ++r) {
    const std::uint32_t row = r % 8 * std::max(span, unit_bytes) + r / 8 * stride;
    add(row);
    add(row + (span == 0 ? leading : unit_bytes));
  }
  for (unsigned r = first_line; is_mn_major && r < first_line + lines; r += 8) {
    for (unsigned k = 0; k < line_bytes / 2; ++k) {
      add(span == 0 ? r / 8 * stride + k % 8 * unit_bytes + k / 8 * leading
                    : 2 * r % span + 2 * r / span * leading + k % 8 * span + k / 8 * stride);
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

void check_layouts(Execution& execution, const std::optional<Descriptor>& a, const Descriptor& b,
                   unsigned columns) {
  constexpr unsigned rows = 64;
  const std::optional<PlaceInTile> in_a = a ? check_layout(execution, 'A', *a, rows) : std::nullopt;
  const std::optional<PlaceInTile> in_b = check_layout(execution, 'B', b, columns);
  if (!a || !in_a || !in_b || a->is_mn_major || b.is_mn_major || a->swizzle != b.swizzle ||
      in_a->column() == in_b->column()) {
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
