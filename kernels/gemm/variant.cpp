#include "gemm/variant.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "gemm/epilogue/step_identity.hpp"

namespace warpsmith::kernels::gemms {
namespace {

template <class Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
  return words.begin()[static_cast<std::size_t>(value)];
}

Operand operand_of(const Variant& variant, bool is_a) {
  if (is_a) {
    return {"a", "M", variant.a_major, variant.batching == Batching::batches};
  }
  return {"b", "N", variant.b_major, variant.batching != Batching::none};
}

std::string name_of_accumulation(const Variant& variant) {
  if (variant.scales) {
    return fmt::format(".blockwise{}", variant.scales->grain_of_b);
  }
  return variant.promotes ? ".promoted" : "";
}

}  // namespace

Operand Variant::left() const {
  return operand_of(*this, !config.is_swapped);
}

Operand Variant::right() const {
  return operand_of(*this, config.is_swapped);
}

bool Variant::is_gated() const {
  return has_gate(epilogue);
}

bool Variant::stores_from_registers() const {
  return batching == Batching::groups || config.splits > 1 || columns_by_tma() < out_tile_columns();
}

int Variant::columns_by_tma() const {
  return store == Store::tma ? out_tile_columns() / part_columns * part_columns : 0;
}

Expr Variant::c_columns() const {
  return is_gated() ? symbol("N") / 2 : symbol("N");
}

Expr Variant::out_rows() const {
  return config.is_swapped ? c_columns() : symbol("M");
}

Expr Variant::out_columns() const {
  return config.is_swapped ? symbol("M") : c_columns();
}

std::string Variant::name(std::string_view target) const {
  return fmt::format(
      "{}.{}.{}.{}_{}.{}{}.{}_{}.{}{}",
      word_for(batching, {"gemm", "batched_gemm", "grouped_gemm"}), to_string(dtype),
      to_string(out_dtype), word_for(a_major, {"k", "m"}), word_for(b_major, {"k", "n"}),
      to_string(config), name_of_accumulation(*this), word_for(load, {"tma", "units", "elements"}),
      word_for(store, {"tma", "pairs", "elements"}), target, identity_of(epilogue, target));
}

bool has_gate(const Epilogue& epilogue) {
  return std::ranges::any_of(epilogue, &EpilogueStep::is_gate);
}

Type out_dtype_of(const GemmProblem& problem) {
  return problem.out_dtype.value_or(size_of(problem.dtype) == 1 ? bf16 : problem.dtype);
}

Expr stride_of(std::string_view tensor, std::string_view dimension) {
  return symbol(fmt::format("{}_stride_{}", tensor, dimension));
}

tile::Coordinates in_batch(bool has_batch, const Corner& corner, const Expr& row,
                           const Expr& column) {
  return has_batch ? tile::Coordinates{corner.batch, row, column} : tile::Coordinates{row, column};
}

tile::TileSchedule schedule_of(tile::Builder& k, const Variant& variant) {
  const GemmConfig& config = variant.config;
  const tile::OutputSizes sizes = {
      variant.out_rows(), variant.out_columns(),
      variant.batching == Batching::none ? std::nullopt : std::optional(symbol("B")),
      variant.batching == Batching::groups ? "offsets" : ""};
  tile::TileSchedule schedule(
      k, sizes, {config.tile_m, variant.out_tile_columns()},
      {.cluster = tile::Shape{cluster_rows(config), config.multicast_a},
       .is_persistent = variant.load == Load::tma && is_persistent(config)});
  if (config.splits_last_wave) {
    // Splitting balances the work by itself, so every cluster that fits is of use.
    k.grid(min(schedule.host_count(), resident_clusters()) * config.splits);
  }
  return schedule;
}

}  // namespace warpsmith::kernels::gemms
