// `map` copies its inputs from memory to registers, computes there, and copies the result back.
#include <algorithm>

#include <fmt/core.h>

#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

Fragment fragment_for(Builder& k, const Map& map) {
  std::vector<Tile> tiles = map.from;
  tiles.push_back(map.to);
  std::erase_if(tiles, [&](const Tile& tile) { return tile.shape != map.to.shape; });
  const auto held = std::ranges::find_if(tiles, [](const Tile& tile) { return !tile.memory; });
  return held != tiles.end() ? *held->fragment : coalescing_fragment(k.threads(map.scope), tiles);
}

Tile in_registers(Builder& k, const Map& map, const Tile& input, const Fragment& fragment) {
  if (input.fragment) {
    const auto is_input = [&](Per per) {
      return input.fragment == reduced(fragment, per);
    };
    map.require(input.fragment == fragment ||
                    std::ranges::any_of(std::array{Per::tile, Per::row, Per::column}, is_input),
                "all register tiles to have the same fragment; an input may also be the result of "
                "reducing such a tile");
    return input;
  }
  map.require(input.shape == map.to.shape,
              fmt::format("inputs with the result's shape {}, not {}", to_string(map.to.shape),
                          to_string(input.shape)));
  const Tile held = k.registers(input.dtype, fragment);
  copy(k, map.scope, held, input);
  return held;
}

}  // namespace

void map_elementwise(Builder& k, const Map& map) {
  const Fragment fragment = map.to.fragment ? *map.to.fragment : fragment_for(k, map);
  std::vector<Tile> inputs;
  inputs.reserve(map.from.size());
  for (const Tile& input : map.from) {
    inputs.push_back(in_registers(k, map, input, fragment));
  }
  const Tile results = map.to.fragment ? map.to : k.registers(map.to.dtype, fragment);
  assign(k, results, [&](int value) {
    std::vector<Expr> elements;
    elements.reserve(inputs.size());
    for (const Tile& input : inputs) {
      elements.push_back(input.element(value_at(*input.fragment, fragment.cell(0, value))));
    }
    return map.function(elements);
  });
  if (map.to.memory) {
    copy(k, map.scope, map.to, results);
  }
}

}  // namespace warpsmith::tile
