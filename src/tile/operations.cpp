// Holds each operation to what no lowerer could do without, and hands it to its own.
#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/standard_lowerers.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

template <class T>
void lower(Builder& k, const Lowerers::Families<T>& families, const T& request) {
  const auto found = families.find(request.family);
  if (found == families.end() || !found->second) {
    std::vector<std::string> names;
    names.reserve(families.size());
    for (const auto& [name, lowerer] : families) {
      names.push_back("'" + name + "'");
    }
    throw Error(FindingKind::lowering,
                fmt::format("{} has no family '{}'; use {}", request.operation, request.family,
                            one_of(names)),
                request.where);
  }
  const auto lowerer = found->second;  // A copy, since it may replace itself.
  k.scope([&] { lowerer(k, request); });
}

void require_in_scope(Builder& k, const Request& request, const Tile& tile) {
  const int threads = k.threads(request.scope);
  request.require(tile.memory.has_value() != tile.fragment.has_value(),
                  "tiles that are either in memory or in registers");
  if (tile.fragment && tile.fragment->threads() > threads) {
    request.require(false, fmt::format("a fragment of at most the scope's {} threads, not {}",
                                       threads, tile.fragment->threads()));
  }
}

std::string default_mma_family(const Builder& k, Scope scope) {
  const std::array families = {"fma", k.is_amdgcn() ? "mfma" : "mma.sync", "wgmma", "warps"};
  return families.at(static_cast<std::size_t>(scope));
}

}  // namespace

void Request::require(bool holds, std::string_view condition) const {
  if (!holds) {
    throw Error(FindingKind::lowering,
                fmt::format("{} by '{}' needs {}", operation, family, condition), where);
  }
}

const Lowerers& Lowerers::standard() {
  static const Lowerers lowerers = {.copy = {{"vector", copy_by_vectors},
                                             {"cp.async", copy_by_cp_async},
                                             {"ldmatrix", copy_by_ldmatrix}},
                                    .mma = {{"fma", mma_by_fma},
                                            {"mma.sync", mma_by_mma_sync},
                                            {"mfma", mma_by_mfma},
                                            {"wgmma", mma_by_wgmma},
                                            {"warps", mma_by_warps}},
                                    .reduce = {{"shuffle", reduce_by_shuffles}},
                                    .map = {{"elementwise", map_elementwise}}};
  return lowerers;
}

void copy(Builder& k, Scope scope, const Tile& to, const Tile& from, const CopyOptions& options,
          Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Copy request = {
      {"copy", options.family, scope, helper.caller()}, to, from, options.bytes, options.fill};
  require_in_scope(k, request, to);
  require_in_scope(k, request, from);
  request.require(to.shape == from.shape, fmt::format("tiles of one shape, not {} from {}",
                                                      to_string(to.shape), to_string(from.shape)));
  request.require(to.dtype == from.dtype,
                  fmt::format("tiles of one type, not {} from {}; convert with map",
                              to_string(to.dtype), to_string(from.dtype)));
  lower(k, k.lowerers().copy, request);
}

void mma(Builder& k, Scope scope, const Tile& sums, const Tile& a, const Tile& b,
         const std::string& family, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Mma request = {
      {"mma", family.empty() ? default_mma_family(k, scope) : family, scope, helper.caller()},
      sums,
      a,
      b};
  for (const Tile* tile : {&sums, &a, &b}) {
    require_in_scope(k, request, *tile);
  }
  request.require(
      sums.shape == Shape{a.shape.rows, b.shape.rows} && a.shape.columns == b.shape.columns,
      fmt::format("the shapes MxN, MxK and NxK, not {}, {} and {}", to_string(sums.shape),
                  to_string(a.shape), to_string(b.shape)));
  lower(k, k.lowerers().mma, request);
}

Tile reduce(Builder& k, Scope scope, const Tile& from, Per per, const Combine& combine,
            const std::string& family, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Request request = {"reduce", family, scope, helper.caller()};
  require_in_scope(k, request, from);
  request.require(from.fragment.has_value(), "a tile in registers; copy it there, with a fill");
  const Tile to = k.registers(from.dtype, reduced(*from.fragment, per));
  lower(k, k.lowerers().reduce, Reduce{request, to, from, per, combine});
  return to;
}

Reg reduce(Builder& k, Scope scope, const Expr& value, const Combine& combine, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Fragment one_each({{k.threads(scope), 0, 1}}, {});
  const Tile values = {value.type(), one_each.shape(), {}, one_each, Regs(k.let(value), 1)};
  return reduce(k, scope, values, Per::tile, combine).regs[0];
}

void map(Builder& k, Scope scope, const Tile& to, const std::vector<Tile>& from,
         const Elementwise& function, const std::string& family, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Map request = {{"map", family, scope, helper.caller()}, to, from, function};
  require_in_scope(k, request, to);
  for (const Tile& input : from) {
    require_in_scope(k, request, input);
  }
  lower(k, k.lowerers().map, request);
}

void assign(Builder& k, const Tile& to, const std::function<Expr(int)>& value, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  if (!to.fragment) {
    throw Error(FindingKind::tile, "only a tile in registers is assigned to", helper.caller());
  }
  const int size = size_of(to.dtype);
  const int in_word = std::max(4 / size, 1);
  for (int word = 0; word < to.regs.size(); ++word) {
    k.scope([&] {
      Expr packed = size < 4 ? Expr(0) : value(word);
      for (int i = 0; size < 4 && i < in_word && word * in_word + i < to.fragment->values(); ++i) {
        const Expr element = coerce(value(word * in_word + i), to.dtype);
        packed = packed | cast(b32, cast(bits_type(size), element)) << (8 * size * i);
      }
      k.set(to.regs[word], packed);
    });
  }
}

}  // namespace warpsmith::tile
