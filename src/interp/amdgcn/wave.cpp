#include "interp/amdgcn/wave.hpp"

namespace warpsmith::interp::gcn {

namespace scalar = amdgcn::scalar;

Bits Wave::scalar(int first, int count) const {
  if (first < std::ssize(scalars)) {
    return scalars[first] | (count > 1 ? Bits{scalars[first + 1]} << 32U : 0);
  }
  if (first == scalar::scc) {
    return scc ? 1 : 0;
  }
  if (first == scalar::vccz || first == scalar::execz) {
    return scalar(first == scalar::vccz ? scalar::vcc : scalar::exec, 2) == 0 ? 1 : 0;
  }
  // The bases and the limits of LDS and of scratch memory, among flat addresses.
  const int aperture = first - scalar::shared_base;
  const Bits base = window_of(aperture < 2 ? Space::shared : Space::local);
  return (aperture % 2 == 0 ? base : base + window_size - 1) & low_bits(32 * count);
}

void Wave::set_scalar(int first, int count, Bits value) {
  scalars.at(first) = static_cast<std::uint32_t>(value);
  if (count > 1) {
    scalars.at(first + 1) = static_cast<std::uint32_t>(value >> 32U);
  }
}

}  // namespace warpsmith::interp::gcn
