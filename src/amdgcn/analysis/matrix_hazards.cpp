// The wait states around matrix and dot instructions from gfx90a on. Their results come many cycles
// after issue.
#include <algorithm>

#include "amdgcn/analysis/look_back.hpp"

namespace warpsmith::amdgcn {
namespace {

using Role = Access::Role;

// The wait states of one matrix instruction, which depend on the pipeline that runs it.
class Matrix {
 public:
  Matrix(const Match& match, Gpu gpu) : match_(match), gpu_(gpu) {}

  // The wait states before the result can be read, other than as another matrix instruction's C.
  int states_for_read(bool is_by_memory) const {
    if (!is_double()) {
      return states_for_overwrite();
    }
    if (is_small_double()) {
      return is_by_memory ? 9 : 6;
    }
    if (is_by_memory) {
      return 18;
    }
    return gpu_ == Gpu::gfx950 ? 19 : 11;
  }

  int states_for_overwrite() const {
    if (is_double()) {
      return is_small_double() ? 6 : 11;
    }
    return is_extended() ? match_.passes + 3 + slower_on_gfx950() : match_.passes + 2;
  }

  // The wait states before `next` can read the result as its C. The result is forwarded directly if
  // C is exactly the same registers.
  int states_for_c(const Matrix& next, bool is_same_registers) const {
    if (is_same_registers) {
      if (is_small_double() && next.is_small_double()) {
        return 4;
      }
      return gpu_ != Gpu::gfx90a && match_.passes == 2 ? 2 : 0;
    }
    if (!is_extended() && next.is_extended()) {
      return 0;
    }
    if (is_double()) {
      const int of_large = gpu_ == Gpu::gfx950 ? 17 : 9;
      return is_small_double() ? 4 : of_large;
    }
    if (gpu_ == Gpu::gfx90a) {
      return match_.passes + (next.is_double() ? 1 : 0);
    }
    const int more = next.is_extended() && gpu_ == Gpu::gfx950 ? 1 : slower_on_gfx950();
    return is_extended() ? match_.passes + 1 + more : match_.passes;
  }

  // The instruction reads C during its passes, so C cannot be overwritten at once.
  std::optional<int> states_to_overwrite_c(const Registers& registers) const {
    const auto is_c = [&](const Access& access) {
      return access.role == Role::matrix_c && access.registers.overlaps(registers);
    };
    const bool applies = is_extended() && std::ranges::any_of(match_.accesses, is_c);
    return applies ? std::optional(match_.passes - 1) : std::nullopt;
  }

  bool is_double() const { return match_.name.ends_with("f64"); }

 private:
  bool is_small_double() const {
    return is_double() && match_.name.find("4x4x4") != std::string_view::npos;
  }

  // From gfx942 on, f32 inputs go through the vector pipeline.
  bool is_extended() const {
    const bool has_f32_inputs = match_.name.ends_with("f32") && !match_.name.ends_with("xf32");
    return !is_double() && (gpu_ == Gpu::gfx90a || !has_f32_inputs);
  }

  int slower_on_gfx950() const { return gpu_ == Gpu::gfx950 && match_.passes != 2 ? 1 : 0; }

  const Match& match_;
  Gpu gpu_;
};

bool is_plain_valu(const Match& match) {
  return match.unit == Unit::valu || match.unit == Unit::transcendental;
}

template <class States>
void after_matrix_write(LookBack& look, const Registers& registers, const States& states) {
  look.require("writes", registers, [&](const Step& earlier) -> std::optional<int> {
    if (earlier.match.unit != Unit::matrix || !writes(earlier.match, registers)) {
      return std::nullopt;
    }
    return states(Matrix(earlier.match, look.gpu()), earlier.match.accesses.front().registers);
  });
}

void require_for_matrix_input(LookBack& look, const Access& access) {
  look.after_write(access.registers, 2, is_plain_valu);
  const bool is_c = access.role == Role::matrix_c || access.is_written;
  after_matrix_write(look, access.registers, [&](const Matrix& earlier, const Registers& result) {
    return is_c ? earlier.states_for_c(Matrix(look.match(), look.gpu()), result == access.registers)
                : earlier.states_for_read(false);
  });
}

// A dot instruction with the same opcode can use the result as its accumulator at once.
void require_after_dot(LookBack& look, const Access& access) {
  const std::vector<Access>& accesses = look.match().accesses;
  const bool is_sum = access.is_written || &access - accesses.data() == 3;
  look.require("writes", access.registers, [&](const Step& earlier) -> std::optional<int> {
    if (earlier.match.unit != Unit::dot || !writes(earlier.match, access.registers)) {
      return std::nullopt;
    }
    return earlier.match.name == look.match().name && is_sum ? 0 : 3;
  });
}

void require_for_other_access(LookBack& look, const Access& access) {
  require_after_dot(look, access);
  after_matrix_write(look, access.registers, [&](const Matrix& earlier, const Registers&) {
    return std::max(access.is_read ? earlier.states_for_read(!is_valu(look.match())) : 0,
                    access.is_written ? earlier.states_for_overwrite() : 0);
  });
  if (access.is_written) {
    look.require("still reads", access.registers, [&](const Step& earlier) {
      return earlier.match.unit == Unit::matrix
                 ? Matrix(earlier.match, look.gpu()).states_to_overwrite_c(access.registers)
                 : std::nullopt;
    });
  }
}

}  // namespace

void require_matrix_states(LookBack& look) {
  const Match& match = look.match();
  for (const Access& access : match.accesses) {
    if (access.registers.file != File::scalar && match.unit != Unit::matrix) {
      require_for_other_access(look, access);
    } else if (access.registers.file != File::scalar && access.is_read) {
      require_for_matrix_input(look, access);
    }
  }
  if (match.name == "v_fma_f64" || match.name == "v_fmac_f64") {
    look.require("uses the same multipliers", std::nullopt, [&](const Step& earlier) {
      const bool is_double =
          earlier.match.unit == Unit::matrix && Matrix(earlier.match, look.gpu()).is_double();
      return is_double ? std::optional(2) : std::nullopt;
    });
  }
}

}  // namespace warpsmith::amdgcn
