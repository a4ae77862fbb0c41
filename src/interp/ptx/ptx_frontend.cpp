#include "interp/ptx/ptx_frontend.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/ptx/calls.hpp"
#include "interp/ptx/convergence.hpp"
#include "interp/ptx/matrix/products.hpp"
#include "interp/ptx/tcgen05/loads_in_flight.hpp"

namespace warpsmith::interp {
namespace {

std::string value_in_words(std::uint64_t bits, Type type) {
  const unsigned spare = type == pred ? 63 : 64 - 8 * std::min(size_of(type), 8);
  if (type >= f16 && type <= f64) {
    return fmt::format("{:.9g}", decode_float(type, bits << spare >> spare));
  }
  if (is_signed(type)) {
    return std::to_string(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  bits = bits << spare >> spare;
  return bits < 4096 || (is_unsigned(type) && size_of(type) < 8) ? std::to_string(bits)
                                                                 : fmt::format("{:#x}", bits);
}

class PtxFrontend final : public Frontend {
 public:
  explicit PtxFrontend(const PtxProgram& program) : program_(program) {}

  Diagnostic diagnose(std::uint32_t step, FindingKind kind, std::string message) const override {
    return node_of(step).diagnose(kind, std::move(message));
  }

  std::string spelling(std::uint32_t step) const override {
    const ptx::Node node = node_of(step);
    return node.kind() == ptx::Kind::instruction ? ptx::InstructionView(node).spelling() : "ret";
  }

  std::vector<SourceFrame> frames(std::uint32_t step) const override {
    const NodeId mark = program_.instructions[step].source_mark;
    return mark == NodeId::none ? std::vector<SourceFrame>()
                                : program_.image->lines().frames_of(mark);
  }

  void start(Cluster& cluster, Warp& warp) const override {
    Row unset;
    unset.fill(std::uint64_t{unset_register} << 32U | unset_register);
    warp.registers.reserve(program_.slot_count);
    warp.registers.resize(static_cast<std::size_t>(Slot::first_free));
    warp.registers.resize(program_.slot_count, unset);
    warp.state = std::make_unique<WarpState>(program_);
    if (cluster.is_checked) {
      state_of(warp).values.mark_unset(program_.unset_slots);
    }
    state_of(warp).products.registers.resize(program_.has_products ? program_.slot_count : 0);
    if (warp.index == 0) {
      cluster.blocks[warp.block].state = std::make_unique<BlockState>();
    }
    warp.row(Slot::one).fill(1);
    const std::uint32_t first = warp.index * warp_size;
    const std::uint64_t threads = cluster.grid.launch.config.block.volume() - first;
    warp.alive = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
    ThreadPlace place = cluster.place(warp.block, first);
    for (const Preset& preset : program_.presets) {
      Row& row = warp.row(preset.slot);
      place.thread = first;
      row.fill(preset.value(place));
      for (unsigned lane = 1; preset.varies_by_lane && lane < warp_size; ++lane) {
        place.thread = first + lane;
        row[lane] = preset.value(place);
      }
    }
    if (!program_.kernel.frame_variables.empty()) {
      const Execution start(cluster, warp, 0, warp.alive);
      for_each_lane(warp.alive, [&](unsigned lane) { open_frame(start, lane, program_.kernel); });
    }
  }

  void prepare(Execution& execution, LaneMask unguarded) const override {
    const Instruction& instruction = program_.instructions[execution.step];
    if (instruction.reads_clock) {
      const std::uint64_t time = execution.cluster.steps_run + execution.cluster.time_slept;
      execution.row(Slot::clock).fill(time);
      execution.row(Slot::clock + 1).fill(time >> 32U);
    }
    if (!execution.cluster.is_checked) {
      return;
    }
    values_of(execution).follow(execution, unguarded);
    if (execution.lanes == 0) {
      return;
    }
    if (instruction.is_aligned || instruction.is_store) {
      check_convergence(execution, unguarded);
    }
    if (program_.has_products && !instruction.is_product) {
      check_product_registers(execution);
    }
    if (const TensorWork& work = state_of(execution.warp).tensor_work;
        work.last_load > work.loads_done) {
      follow_loaded_registers(execution);
    }
  }

  std::vector<std::uint32_t> unused_loads(const Warp& warp) const override {
    return state_of(warp).values.unused_loads();
  }

  std::uint64_t threads_in(const Execution& execution) const override { return execution.lanes; }

  std::vector<std::string> registers_in_words(const Execution& execution, unsigned thread,
                                              bool are_written) const override {
    std::vector<std::string> values;
    for (const RegisterUse& use : program_.instructions[execution.step].registers) {
      if (use.is_written == are_written) {
        const std::string_view name = program_.image->module.node(use.node).first_token().text();
        values.push_back(
            fmt::format("{}={}", name, value_in_words(execution.row(use.slot)[thread], use.type)));
      }
    }
    return values;
  }

 private:
  ptx::Node node_of(std::uint32_t step) const {
    return program_.image->module.node(program_.instructions[step].node);
  }

  const PtxProgram& program_;
};

}  // namespace

std::unique_ptr<const Frontend> ptx_frontend(const PtxProgram& program) {
  return std::make_unique<PtxFrontend>(program);
}

}  // namespace warpsmith::interp
