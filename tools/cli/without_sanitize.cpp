// Takes the place of sanitize.cpp in a build that leaves that command out.
#include "commands.hpp"

namespace warpsmith::cli {

int sanitize_program(const SanitizeOptions& /*options*/,
                     const FindingOptions& /*finding_options*/) {
  throw Unavailable(
      "this build has no 'sanitize'; configure it with -DWARPSMITH_BUILD_SANITIZE=ON, or install "
      "the Python package");
}

}  // namespace warpsmith::cli
