#include "tile/hopper/part_state.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"

namespace warpsmith::tile {
namespace {

Program program_that_clears(const TensorSpec& words, std::string_view target) {
  constexpr int threads = 256;
  return build("clear_" + words.name, target, threads, [&](Builder& k) {
    const View view = k.output(words.name, words.dtype, words.shape);
    k.grid(ceil_div(words.shape[0], threads));
    const Reg index = k.let(k.block_id() * threads + k.thread());
    k.if_(index < view.sizes[0], [&] { k.store(view.at({index}), 0); });
  });
}

}  // namespace

void require_part(bool holds, const std::string& message, Location where) {
  if (!holds) {
    throw Error(FindingKind::tile, message, where);
  }
}

void require_sm_90(Builder& k, std::string_view part, Location where) {
  const Target target = k.ptx(where).target();
  if (target.sm() < 90) {
    throw Error(FindingKind::target,
                fmt::format("{} needs sm_90 or later, but the target is {}", part, target.name()),
                where);
  }
}

void make_room_in_cluster(Builder& k, int blocks, std::string_view what, Location where) {
  PartState& parts = parts_of(k);
  parts.signals_other_blocks |= blocks > 1;
  Dim3& cluster = k.signature().cluster;
  if (cluster.volume() % blocks == 0) {
    return;
  }
  require_part(
      !parts.has_schedule,
      fmt::format("declare {} before the schedule, which needs the size of the cluster", what),
      where);
  require_part(cluster.volume() == cluster.x && blocks % cluster.x == 0,
               fmt::format("the kernel's cluster of {} blocks cannot be divided into groups of {}",
                           cluster.volume(), blocks),
               where);
  cluster.x = blocks;
}

void in_elected_thread(Builder& k, int warp, const Builder::Body& body, Location where) {
  require_part(warp >= 0 && warp < k.warps(),
               fmt::format("there is no warp {} among these {}", warp, k.warps()), where);
  bool& is_in_one_thread = parts_of(k).is_in_one_thread;
  require_part(!is_in_one_thread, "this needs a whole warp, but only one thread runs this code",
               where);
  const auto in_warp = [&] {
    const Reg is_elected = k.regs(pred, 1, "is_elected", where)[0];
    k << ptx::elect.sync(ptx::pair(ptx::sink, is_elected), -1, where);
    k.if_(is_elected, body, {}, where);
  };
  is_in_one_thread = true;
  k.if_(k.warp(where) == warp, in_warp, {}, where);
  is_in_one_thread = false;
}

const TensorSpec& spec_of(Builder& k, const WholeTensor& tensor, Location where) {
  require_part(!tensor.name.empty(),
               "this needs a whole tensor as it was declared, not a slice or an element of one",
               where);
  const std::vector<TensorSpec>& tensors = k.signature().tensors;
  const auto found = std::ranges::find(tensors, tensor.name, &TensorSpec::name);
  require_part(found != tensors.end(), fmt::format("the kernel has no tensor '{}'", tensor.name),
               where);
  return *found;
}

Variable declare_map(Builder& k, const pass::Map& map, Location where) {
  const Variable parameter =
      k.ptx().param_bytes(sizeof(TensorMap), alignof(TensorMap), map.tensor + "_map", where);
  k.signature().parameters.emplace_back(map);
  parts_of(k).set_up_steps.emplace_back([&k, parameter, where] {
    const PartCall call(k, where);
    k << ptx::prefetch.tensormap(mem(map_address(k, parameter)));
  });
  return parameter;
}

Reg map_address(Builder& k, Variable map) {
  const Reg address = k.let(map);
  k << ptx::cvta.param.u64(address, address);
  return address;
}

Reg in_register(Builder& k, const Expr& value, Location where) {
  const auto* reg = value.node().as<Reg>();
  return reg != nullptr ? *reg : k.let(value, {}, where);
}

ptx::Compound box_operand(Builder& k, Reg map, const Coordinates& corner) {
  std::vector<Reg> at;  // Innermost first.
  for (const Expr& coordinate : std::views::reverse(corner)) {
    at.push_back(
        in_register(k, size_of(coordinate.type()) == 4 ? coordinate : cast(s32, coordinate)));
  }
  switch (at.size()) {
    case 2:
      return ptx::tensor(map, {at[0], at[1]});
    case 3:
      return ptx::tensor(map, {at[0], at[1], at[2]});
    case 4:
      return ptx::tensor(map, {at[0], at[1], at[2], at[3]});
    default:
      return ptx::tensor(map, {at[0], at[1], at[2], at[3], at.at(4)});
  }
}

ptx::Mod dimensions_of(int rank) {
  using ptx::Mod;
  return std::array{Mod::_1d, Mod::_2d, Mod::_3d, Mod::_4d, Mod::_5d}.at(rank - 1);
}

Program finish_parts(const PartState& parts, Program program, std::string_view target) {
  for (const std::optional<Location>& writer : parts.open_writers) {
    require_part(!writer,
                 "this writer is never finished, so its last tile could be lost; call finish() "
                 "after the loop over tiles",
                 writer.value_or(Location()));
  }
  for (const Builder::Body& check : parts.final_checks) {
    check();
  }
  if (!parts.cleared) {
    return program;
  }
  std::string name = program.entry;
  return in_sequence(std::move(name),
                     {{program_that_clears(*parts.cleared, target)}, {std::move(program)}},
                     parts.scratch);
}

}  // namespace warpsmith::tile
