// Checks the conditions that apply to every family of an operation, and then calls the lowerer.
#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/hopper/part_state.hpp"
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
  const auto lowerer = found->second;  // Copied, because a lowerer may replace its own entry.
  k.scope([&] { lowerer(k, request); });
}

void require_in_scope(Builder& k, const Request& request, const Tile& tile) {
  const int threads = k.threads(request.scope);
  request.require(tile.memory.has_value() != tile.fragment.has_value(),
                  "tiles that are either in memory or in registers");
  if (tile.fragment && tile.fragment->threads() > threads) {
    request.require(
        false, fmt::format("a fragment that uses at most the scope's {} threads, not {}", threads,
                           tile.fragment->threads()));
  }
}

void require_product(Builder& k, const Mma& mma) {
  for (const Tile* tile : {&mma.sums, &mma.a, &mma.b}) {
    require_in_scope(k, mma, *tile);
  }
  const Shape a = mma.a.shape;
  const Shape b = mma.b.shape;
  mma.require(mma.sums.shape == Shape{a.rows, b.rows} && a.columns == b.columns,
              fmt::format("sums of MxN, an A of MxK and a B of NxK, but the sums are {}, A is {} "
                          "and B is {}",
                          to_string(mma.sums.shape), to_string(a), to_string(b)));
}

// Returns x if the element is cast(f16, x) or cast(bf16, x) of an f32.
std::optional<Expr> before_rounding(const Expr& element) {
  const auto* operation = element.node().as<Operation>();
  const bool is_rounded = operation != nullptr && operation->op == Operator::cast &&
                          operation->operand_type == f32 &&
                          (element.type() == f16 || element.type() == bf16);
  return is_rounded ? std::optional(operation->operands[0]) : std::nullopt;
}

// Rounding in pairs is not only shorter: ptxas serializes every wgmma if an accumulator is rounded
// on its own.
void set_word(Builder& k, Reg word, const std::vector<Expr>& elements) {
  const Type type = elements[0].type();
  const std::optional<Expr> low = before_rounding(elements.front());
  const std::optional<Expr> high = before_rounding(elements.back());
  if (elements.size() == 2 && low && high && !k.is_amdgcn() && k.ptx().target().sm() >= 80) {
    const Reg first = in_register(k, *low);
    const Reg second = in_register(k, *high);
    k << ptx::cvt.rn[type == f16 ? f16x2 : bf16x2][f32](word, second, first);
    return;
  }
  const int size = size_of(type);
  Expr packed = 0;
  for (int i = 0; i < std::ssize(elements); ++i) {
    packed = packed | cast(b32, cast(bits_type(size), elements[i])) << (8 * size * i);
  }
  k.set(word, packed);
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
                                             {"ldmatrix", copy_by_ldmatrix},
                                             {"stmatrix", copy_by_stmatrix}},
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
  request.require(
      to.shape == from.shape,
      fmt::format("tiles of the same shape, but the source is {} and the destination is {}",
                  to_string(from.shape), to_string(to.shape)));
  request.require(to.dtype == from.dtype,
                  fmt::format("tiles of the same type, but the source is {} and the destination is "
                              "{}; convert with tile::map",
                              to_string(from.dtype), to_string(to.dtype)));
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
  require_product(k, request);
  lower(k, k.lowerers().mma, request);
}

void mma_async(Builder& k, const Tile& sums, const Tile& a, const Tile& b, const Expr& accumulates,
               Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Mma request = {{"mma_async", "wgmma", Scope::warpgroup, helper.caller()}, sums, a, b};
  require_product(k, request);
  start_wgmma(k, request, accumulates);
}

Tile reduce(Builder& k, Scope scope, const Tile& from, Per per, const Combine& combine,
            const std::string& family, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const Request request = {"reduce", family, scope, helper.caller()};
  require_in_scope(k, request, from);
  request.require(from.fragment.has_value(),
                  "a tile in registers; copy it into registers first, with a fill value that does "
                  "not affect the result");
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
    throw Error(FindingKind::tile, "assign needs a tile in registers, but this tile is in memory",
                helper.caller());
  }
  const int size = size_of(to.dtype);
  const int in_word = std::max(4 / size, 1);
  for (int word = 0; word < to.regs.size(); ++word) {
    k.scope([&] {
      if (size >= 4) {
        k.set(to.regs[word], value(word));
        return;
      }
      std::vector<Expr> elements;
      const int end = std::min((word + 1) * in_word, to.fragment->values());
      for (int index = word * in_word; index < end; ++index) {
        elements.push_back(coerce(value(index), to.dtype));
      }
      set_word(k, to.regs[word], elements);
    });
  }
}

}  // namespace warpsmith::tile
