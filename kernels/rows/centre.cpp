#include "rows/centre.hpp"

namespace warpsmith::kernels::rows {

Reg centre_of(ptx::Builder& k, const Team& team, const TeamReduction& reduction, const Row& row,
              const Chunk& chunk, const Fragment& fragment) {
  const Reg pivot = team.first_element(row);
  const Reg inverse_count = reciprocal(k, cast(f32, team.columns_in_first_chunk()));
  const Regs total = zeros(k, 1, "total");
  for (const Access& access : chunk) {
    for (const Reg deviation : deviations(k, fragment, access, pivot)) {
      k.set(total[0], total[0] + deviation);
    }
  }
  reduction.sum(total);
  return k.let(math::fma(total[0], inverse_count, pivot), "centre");
}

Regs deviations(ptx::Builder& k, const Fragment& fragment, const Access& access, Reg centre) {
  const Reg own_centre = k.let(select(access.is_in_row, centre, 0.0));
  const Regs values = widen(k, fragment[access.index]);
  for (const Reg value : values) {
    k.set(value, value - own_centre);
  }
  return values;
}

Reg correct_for_miss(ptx::Builder& k, Reg sum, Reg squares, Reg inverse_width) {
  const Reg miss = k.let(sum * inverse_width, "miss");
  // Rounding can make the sum of squares negative for a nearly constant row.
  k << ptx::max.NaN.f32(squares, k.let(squares - miss * sum), 0.0);
  return miss;
}

}  // namespace warpsmith::kernels::rows
