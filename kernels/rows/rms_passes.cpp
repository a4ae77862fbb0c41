#include "rows/rms_passes.hpp"

#include "rows/constants.hpp"
#include "rows/reduction.hpp"

namespace warpsmith::kernels::rows {

void normalize(ptx::Builder& k, const Team& team, const Normalization& of,
               const FirstPass& first_pass, const SecondPass& second_pass) {
  const Variant& variant = team.variant();
  const TeamReduction reduction(k, variant);
  const Regs squares = zeros(k, 1, "squares");
  const Reg inverse_width = reciprocal(k, cast(f32, team.width()));
  wait_for_earlier_kernels(k, variant);

  // The reduction hides the latency of weights that are loaded before it. In larger shares or
  // teams, or with a longer lead, they would take so many registers that fewer blocks fit.
  const bool is_resident = variant.coverage == Coverage::resident;
  const int most_accesses = variant.is_wider(variant.type_of(variant.weight)) ? 2 : 4;
  const bool loads_early =
      is_resident && variant.accesses <= most_accesses && variant.cluster_blocks == 1;
  const int lead = is_resident ? 4 : 2;
  std::optional<Constants> all_weights;
  Fragment fragment;
  team.for_each_chunk([&](const Chunk& chunk) {
    if (loads_early) {
      all_weights.emplace(k, team, of.weight, chunk, lead);
    }
    fragment = first_pass(chunk);
    for (const Packed& packed : fragment) {
      for (const Reg value : widen(k, packed)) {
        k << ptx::fma.rn.f32(squares[0], value, value, squares[0]);
      }
    }
  });
  reduction.sum(squares);
  const Reg scale = inverse_root_mean(k, squares[0], inverse_width, of.epsilon);

  team.for_each_chunk([&](const Chunk& chunk) {
    team.reload(fragment, of.source, chunk, Use::last);
    if (!loads_early) {
      // With no padding, ptxas 12.4 keeps every load's registers from the start, and spills.
      all_weights.emplace(k, team, of.weight, chunk, lead, 0.0);
    }
    second_pass(chunk, [&](const Access& access) {
      const Regs weights = all_weights.value().take(access);
      const Regs values = widen(k, fragment[access.index]);
      for (int i = 0; i < values.size(); ++i) {
        k.set(values[i], values[i] * scale * weights[i]);
      }
      return values;
    });
  });
}

}  // namespace warpsmith::kernels::rows
