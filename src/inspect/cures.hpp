// What to do about each message of ptxas.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsmith::inspection {

/// The kind of instruction that causes a message, for those that name no line.
enum class Suspect : std::uint8_t {
  none,
  setmaxnreg,
  lowest_setmaxnreg,
  call,
  wgmma,
  reads_accumulator,
  writes_accumulator,
  writes_input,
};

struct Cure {
  std::string_view phrase;  ///< The part of the message that identifies it.
  Suspect suspect;
  std::string_view advice;
};

/// For a message that is not known, the cure has no advice.
Cure cure_for(std::string_view message);

inline constexpr std::string_view cure_for_spills =
    "keep fewer values live at once, with a smaller tile or less unrolling; or allow more "
    "registers, with a higher .maxnreg or setmaxnreg, a smaller .maxntid or a lower .minnctapersm";

inline constexpr std::string_view cure_for_amd_spills =
    "keep fewer values live at once, with a smaller tile or less unrolling; or allow more "
    "registers, by compiling for a smaller workgroup or for fewer waves per SIMD";

}  // namespace warpsmith::inspection
