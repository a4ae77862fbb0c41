// A report in the formats that `--svg` and `--json` write.
#pragma once

#include <string>

#include "bench/method/report.hpp"

namespace warpsmith::bench {

/// Draws a bar for each result that has a baseline, showing its speed relative to that baseline.
std::string to_svg(const Report& report);
std::string to_json(const Report& report);

}  // namespace warpsmith::bench
