#include "interp/ptx/symbols.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "interp/machine.hpp"
#include "support/bits.hpp"
#include "support/text.hpp"

namespace warpsmith::interp {
namespace {

using Class = Symbol::Class;
using PlaceValue = std::function<std::uint64_t(const ThreadPlace&)>;

constexpr std::uint64_t shared_address_limit = std::uint64_t{1} << 24U;

Dim3 clusters_in_grid(const ThreadPlace& at) {
  const Dim3 grid = at.config->grid;
  const Dim3 size = at.config->cluster;
  return {grid.x / size.x, grid.y / size.y, grid.z / size.z};
}

PlaceValue special_triple(std::string_view name, std::string_view component) {
  using Triple = Dim3 (*)(const ThreadPlace&);
  static const std::map<std::string_view, Triple> triples = {
      {"%tid", [](const ThreadPlace& at) { return unflatten(at.thread, at.config->block); }},
      {"%ntid", [](const ThreadPlace& at) { return at.config->block; }},
      {"%ctaid", [](const ThreadPlace& at) { return at.block(); }},
      {"%nctaid", [](const ThreadPlace& at) { return at.config->grid; }},
      {"%clusterid", [](const ThreadPlace& at) { return at.cluster; }},
      {"%nclusterid", clusters_in_grid},
      {"%cluster_ctaid",
       [](const ThreadPlace& at) { return unflatten(at.rank, at.config->cluster); }},
      {"%cluster_nctaid", [](const ThreadPlace& at) { return at.config->cluster; }}};
  static const std::map<std::string_view, std::uint32_t Dim3::*> components = {
      {".x", &Dim3::x}, {".y", &Dim3::y}, {".z", &Dim3::z}};
  if (!triples.contains(name) || !components.contains(component)) {
    return nullptr;
  }
  return [triple = triples.at(name), member = components.at(component)](const ThreadPlace& at) {
    return triple(at).*member;
  };
}

PlaceValue special_register(std::string_view name) {
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
    return special_triple(name.substr(0, dot), name.substr(dot));
  }
  static const std::map<std::string_view, PlaceValue> singles = {
      {"%laneid", [](const ThreadPlace& at) { return at.thread % warp_size; }},
      {"%cluster_ctarank", [](const ThreadPlace& at) { return at.rank; }},
      {"%cluster_nctarank", [](const ThreadPlace& at) { return at.config->cluster.volume(); }},
      {"%dynamic_smem_size", [](const ThreadPlace& at) { return at.config->shared_bytes; }}};
  return singles.contains(name) ? singles.at(name) : nullptr;
}

// Whether `name` is one of those that `stem<count>` declares.
bool is_in_range(std::string_view name, std::string_view stem, std::uint64_t count) {
  return parse_number<std::uint64_t>(name.substr(stem.size())).value_or(count) < count;
}

void require_new(bool is_new, ptx::Node node, std::string_view name) {
  if (!is_new) {
    throw Error(node.diagnose("name", fmt::format("'{}' is declared twice in one scope", name)));
  }
}

}  // namespace

Slot Symbols::new_slot() {
  return Slot{program_.slot_count++};
}

Slot Symbols::preset(PlaceValue value) {
  program_.presets.push_back({new_slot(), std::move(value)});
  return program_.presets.back().slot;
}

Slot Symbols::constant(std::uint64_t bits) {
  if (!constants_.contains(bits)) {
    constants_[bits] = preset([bits](const ThreadPlace& /*at*/) { return bits; });
  }
  return constants_[bits];
}

void Symbols::declare(const ptx::VariableView& variable) {
  const std::string key = std::string(variable.name) + (variable.range ? "<>" : "");
  const bool is_new = scopes_.back().unused.emplace(key, variable).second;
  require_new(is_new || scopes_.size() == 1, variable.node, variable.name);
}

void Symbols::declare_parameter(const ptx::VariableView& parameter, std::uint64_t offset) {
  const Symbol symbol = {Class::variable, constant(offset), u64, Space::param};
  require_new(scopes_.back().names.emplace(parameter.name, symbol).second, parameter.node,
              parameter.name);
}

void Symbols::declare_label(ptx::Node name, std::uint32_t step) {
  const Symbol symbol = {.of = Class::label, .step = step};
  require_new(scopes_.back().names.emplace(name.text(), symbol).second, name, name.text());
}

Symbol Symbols::place(const ptx::VariableView& variable) {
  if (variable.is_register && variable.type && variable.type != b128 &&
      variable.vector_width == 1) {
    return {Class::reg, new_slot(), *variable.type};
  }
  if (variable.space != Space::shared) {
    return {Class::unsupported};
  }
  if (!std::has_single_bit(variable.alignment) ||
      shared_end_ + variable.alignment + variable.bytes() > shared_address_limit) {
    throw Error(variable.node.diagnose(
        "declaration",
        "a shared variable needs an alignment that is a power of two, and must fit"));
  }
  if (variable.linkage == ".extern") {
    dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
    if (!dynamic_shared_) {
      dynamic_shared_ = new_slot();
    }
    return {Class::variable, *dynamic_shared_, u32, Space::shared};
  }
  const std::uint64_t start = align_up(shared_end_, variable.alignment);
  shared_end_ = start + variable.bytes();
  const Slot slot =
      preset([start](const ThreadPlace& at) { return shared_address(at.rank, start); });
  return {Class::variable, slot, u32, Space::shared};
}

std::optional<Symbol> Symbols::find_in(Scope& scope, std::string_view name) {
  if (const auto known = scope.names.find(name); known != scope.names.end()) {
    return known->second;
  }
  auto declared = scope.unused.find(name);
  if (declared == scope.unused.end()) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    declared = scope.unused.find(std::string(stem) + "<>");
    if (declared == scope.unused.end() ||
        !is_in_range(name, stem, declared->second.range.value_or(0))) {
      return std::nullopt;
    }
  }
  return scope.names.emplace(name, place(declared->second)).first->second;
}

std::optional<Symbol> Symbols::find(std::string_view name) {
  for (std::size_t depth = scopes_.size(); depth-- > 0;) {
    if (const std::optional<Symbol> symbol = find_in(scopes_[depth], name)) {
      return symbol;
    }
  }
  if (PlaceValue value = special_register(name)) {
    const Symbol symbol = {Class::special, preset(std::move(value)), u32};
    return scopes_.front().names.emplace(name, symbol).first->second;
  }
  return std::nullopt;
}

void Symbols::finish() {
  const std::uint64_t start =
      dynamic_shared_ ? align_up(shared_end_, dynamic_alignment_) : shared_end_;
  program_.dynamic_shared_start = static_cast<std::uint32_t>(start);
  if (dynamic_shared_) {
    program_.presets.push_back({*dynamic_shared_, [start](const ThreadPlace& at) {
                                  return shared_address(at.rank, start);
                                }});
  }
}

}  // namespace warpsmith::interp
