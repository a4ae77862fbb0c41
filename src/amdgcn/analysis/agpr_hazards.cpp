// The wait states around the AGPRs of gfx908. Only MFMAs and the two v_accvgpr moves use them
// there.
#include <algorithm>

#include "amdgcn/analysis/look_back.hpp"
#include "amdgcn/analysis/waits.hpp"

namespace warpsmith::amdgcn {
namespace {

bool moves_to_agpr(const Match& match) {
  return match.name == "v_accvgpr_write_b32";
}

bool moves_from_agpr(const Match& match) {
  return match.name == "v_accvgpr_read_b32";
}

// The wait states between an MFMA and this use of its result. If they are exactly the same
// registers, the result is forwarded to the next MFMA.
std::optional<int> states_after_product(const Match& product, const Match& user,
                                        const Access& use) {
  if (moves_from_agpr(user)) {
    return product.passes + 2;
  }
  if (moves_to_agpr(user)) {
    return product.passes - 1;
  }
  if (product.accesses.front().registers == use.registers) {
    return std::nullopt;
  }
  return use.role == Access::Role::matrix_c ? 2 : 4;
}

void require_for_agprs(LookBack& look, const Access& access) {
  const Match& match = look.match();
  if (access.is_written && !moves_to_agpr(match)) {
    return;
  }
  look.require("writes", access.registers, [&](const Step& earlier) {
    const bool is_source =
        earlier.match.unit == Unit::matrix && writes(earlier.match, access.registers);
    return is_source ? states_after_product(earlier.match, match, access) : std::nullopt;
  });
  // The manual has no rule for one write after another, but LLVM has.
  if (access.is_read || look.is_cautious()) {
    look.after_write(access.registers, access.role == Access::Role::matrix_c ? 1 : 3,
                     moves_to_agpr);
  }
  if (access.is_written) {
    look.require("still reads", access.registers, [&](const Step& earlier) {
      const bool reads_it = earlier.match.unit == Unit::matrix &&
                            earlier.match.accesses.back().registers.overlaps(access.registers);
      return reads_it ? std::optional(earlier.match.passes - 3) : std::nullopt;
    });
  }
}

}  // namespace

void require_agpr_states(LookBack& look) {
  const Match& match = look.match();
  for (const Access& access : match.accesses) {
    if (access.registers.file == File::agpr) {
      require_for_agprs(look, access);
    } else if (access.registers.file != File::vgpr || !access.is_read) {
      continue;
    } else if (match.unit == Unit::matrix || moves_to_agpr(match)) {
      look.after_write(access.registers, 2, is_valu);
    } else if (is_memory(match.unit) && look.is_cautious()) {
      // Only LLVM has this rule, and AMD's own kernels do not keep it.
      look.after_write(access.registers, 2, moves_from_agpr);
    }
  }
}

}  // namespace warpsmith::amdgcn
