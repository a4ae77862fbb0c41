// What a piece of device code was compiled for, and which GPUs can run it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// Of two that a GPU can run, the driver prefers the greater.
struct Architecture {
  /// sm_100 runs on every later GPU, sm_100f on those of its family, and sm_100a on one.
  enum class Reach : std::uint8_t { later, family, specific };

  std::uint32_t sm = 0;
  Reach reach = Reach::later;

  /// That of the `.target` directive. Gives nothing for a text that does not start as PTX does.
  static std::optional<Architecture> of_ptx(std::string_view text);

  std::string name() const;
  bool runs_on(Target target) const;

  friend auto operator<=>(const Architecture&, const Architecture&) = default;
};

}  // namespace warpsmith::sanitize
