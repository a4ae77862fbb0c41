// The wait states that the hardware requires the program to insert, except those for matrix
// instructions. tests/amdgcn/hazard_test.cpp validates each number against llc.
#include <algorithm>
#include <array>

#include "amdgcn/analysis/look_back.hpp"

namespace warpsmith::amdgcn {
namespace {

using Role = Access::Role;

constexpr Registers exec = {File::scalar, scalar::exec, 2};
constexpr Registers vcc = {File::scalar, scalar::vcc, 2};
constexpr Registers m0 = {File::scalar, scalar::m0, 1};

bool is_salu(const Match& match) {
  return match.unit == Unit::salu;
}

bool is_transcendental(const Match& match) {
  return match.unit == Unit::transcendental;
}

bool is_partial_write(const Match& match) {
  return match.is_partial_write;
}

bool is_vector_memory(const Match& match) {
  return match.unit == Unit::global || match.unit == Unit::flat;
}

bool is_buffer(const Match& match) {
  return match.name.find("buffer_") != std::string_view::npos;
}

bool reads_a_lane(const Match& match) {
  return match.name == "v_readlane_b32" || match.name == "v_readfirstlane_b32";
}

bool swaps_lanes(const Match& match) {
  return match.name.starts_with("v_permlane");
}

// The wait states for which a store of more than 64 bits may still be reading these data registers.
std::optional<int> states_to_overwrite_data(const LookBack& look, const Match& store,
                                            const Registers& registers) {
  const auto is_wide_data = [&](const Access& access) {
    return access.role == Role::data && access.registers.count > 2 &&
           access.registers.overlaps(registers);
  };
  const auto is_scalar_offset = [](const Access& access) {
    return access.role == Role::address && access.registers.file == File::scalar &&
           access.registers.count == 1;
  };
  if (!is_vector_memory(store) || store.name.starts_with("image_") ||
      std::ranges::none_of(store.accesses, is_wide_data)) {
    return std::nullopt;
  }
  const int states = is_before_cdna3(look.gpu()) ? 1 : 2;
  if (!is_buffer(store) || std::ranges::none_of(store.accesses, is_scalar_offset)) {
    return states;
  }
  // The manuals say that an offset in an SGPR removes the hazard. On a gfx950 it was measured to
  // remove only one wait state, and LLVM now assumes the same of gfx942.
  const bool keeps_one = states == 2 && (look.is_cautious() || look.gpu() == Gpu::gfx950);
  return keeps_one ? std::optional(1) : std::nullopt;
}

// The manual lets a carry-in follow at once, and does not say what the mask of v_cndmask counts as.
// LLVM treats both like any other scalar source.
bool is_lane_mask(const Match& match, const Access& access) {
  const bool takes_a_mask = match.name == "v_cndmask_b32" || match.name.starts_with("v_addc_") ||
                            match.name.starts_with("v_subb");
  return takes_a_mask && access.registers.count == 2;
}

void require_for_scalar_read(LookBack& look, const Access& access) {
  const Match& match = look.match();
  if (is_vector_memory(match) && access.role != Role::implicit) {
    look.after_write(access.registers, 5, is_valu);
  } else if (access.role == Role::lane_select) {
    look.after_write(access.registers, 4, is_valu);
  } else if (is_valu(match) && !is_before_cdna3(look.gpu()) &&
             (look.is_cautious() || !is_lane_mask(match, access))) {
    look.after_write(access.registers, 2, is_valu);
  }
}

bool is_first_source(const Match& match, const Access& access) {
  const auto first = std::ranges::find(match.accesses, false, &Access::is_written);
  return first != match.accesses.end() && &*first == &access;
}

void require_for_vector_access(LookBack& look, const Access& access) {
  const Match& match = look.match();
  const Registers& registers = access.registers;
  const bool forwards = !is_before_cdna3(look.gpu());
  // LLVM applies the next two rules to every operand. AMD's own kernels keep the first only for the
  // source whose lanes DPP moves, and the manual has the second only for sources.
  if (swaps_lanes(match) ||
      (match.is_dpp && (look.is_cautious() || is_first_source(match, access)))) {
    look.after_write(registers, 2, is_valu);
  }
  if (forwards && (access.is_read || look.is_cautious())) {
    look.after_write(registers, 1, is_partial_write);
  }
  if (forwards && access.is_read && !is_transcendental(match)) {
    look.after_write(registers, 1, reads_a_lane(match) ? is_valu : is_transcendental);
  }
  if (access.is_written) {
    look.require("still reads", registers, [&](const Step& earlier) {
      return states_to_overwrite_data(look, earlier.match, registers);
    });
  }
}

void require_for_masks(LookBack& look) {
  const Match& match = look.match();
  const bool picks_a_lane = reads_a_lane(match) || match.name == "v_writelane_b32";
  const bool writes_agpr = look.gpu() == Gpu::gfx908 && match.name == "v_accvgpr_write_b32";
  if (match.is_dpp) {
    look.after_write(exec, 5, is_valu);
  } else if (match.unit == Unit::matrix || writes_agpr || swaps_lanes(match) ||
             (picks_a_lane && !is_before_cdna3(look.gpu()))) {
    look.after_write(exec, 4, is_valu);
  }
  if (match.name.starts_with("v_div_fmas_")) {
    look.after_write(vcc, 4, is_valu);
  }
}

// Identifies the register by name or by number. The number is the low six bits of an encoded
// `hwreg`.
std::string hardware_register(const Step& step) {
  const std::vector<Operand>& operands = step.instruction.operands;
  const Operand& field = step.match.name == "s_getreg_b32" ? operands.back() : operands.front();
  const Operand& id = field.arguments.empty() ? field : field.arguments[0];
  constexpr std::array<std::string_view, 8> first_names = {"",
                                                           "HW_REG_MODE",
                                                           "HW_REG_STATUS",
                                                           "HW_REG_TRAPSTS",
                                                           "HW_REG_HW_ID",
                                                           "HW_REG_GPR_ALLOC",
                                                           "HW_REG_LDS_ALLOC",
                                                           "HW_REG_IB_STS"};
  const auto number = static_cast<std::size_t>(id.integer & 63);
  if (id.kind == Operand::Kind::name) {
    return id.name;
  }
  return number < first_names.size() ? std::string(first_names.at(number)) : std::to_string(number);
}

void require_for_state(LookBack& look) {
  const std::string_view name = look.match().name;
  // The manual lists every transfer between memory and LDS except a buffer load. LLVM adds that.
  const bool is_listed = !name.starts_with("buffer_load_");
  if ((look.match().is_load_to_lds && (is_listed || look.is_cautious())) ||
      name.starts_with("s_movrel") || name.starts_with("s_sendmsg") ||
      name.starts_with("ds_gws_") || name.ends_with("_addtid_b32")) {
    look.after_write(m0, 1, is_salu);
  }
  if (name == "s_getreg_b32" || name.starts_with("s_setreg_")) {
    look.require("sets that register", std::nullopt, [&](const Step& earlier) {
      const bool sets_it = earlier.match.name.starts_with("s_setreg_") &&
                           hardware_register(earlier) == hardware_register(look.step());
      return sets_it ? std::optional(2) : std::nullopt;
    });
  }
}

void require_all(LookBack& look) {
  for (const Access& access : look.match().accesses) {
    if (access.registers.file == File::scalar && access.is_read) {
      require_for_scalar_read(look, access);
    } else if (access.registers.file != File::scalar && is_valu(look.match())) {
      require_for_vector_access(look, access);
    }
  }
  require_for_masks(look);
  require_for_state(look);
  if (look.gpu() == Gpu::gfx908) {
    require_agpr_states(look);
  } else {
    require_matrix_states(look);
  }
}

}  // namespace

std::vector<Lack> find_missing_states(const Program& program, const Blocks& blocks, Rules rules) {
  std::vector<Lack> lacks;
  std::vector<int> added(program.steps.size());
  const LookBack::Search search = {program, blocks, rules, added};
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    for (std::size_t index = blocks[block].first; index <= blocks[block].last; ++index) {
      LookBack look(search, block, index);
      require_all(look);
      if (look.missing_states() > 0 && added[index] == 0) {
        added[index] = look.missing_states();
        lacks.push_back(look.lack());
      }
    }
  }
  return lacks;
}

}  // namespace warpsmith::amdgcn
