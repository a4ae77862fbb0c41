// Triton's kernels, through its own launcher. `./dev test --full` provides the interpreter.
#include <cstdlib>

#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

const char* triton_python() {
  return std::getenv("WARPSMITH_TRITON_PYTHON");
}

#define NEEDS_TRITON()                    \
  SKIP_UNLESS(triton_python() != nullptr, \
              "WARPSMITH_TRITON_PYTHON names no interpreter that has Triton and NumPy")

CommandResult launch(const Words& cases, const Words& options = {}, Words environment = {}) {
  Words command = {triton_python(), "-B", sanitize_source("triton/launch.py")};
  command.insert(command.end(), cases.begin(), cases.end());
  environment.emplace_back("TRITON_CACHE_DIR=" WARPSMITH_PROGRAMS_DIR "/triton");
  return sanitized(command, options, environment);
}

TEST_CASE("Triton's matmul and attention are right, and have no error", "[triton]") {
  NEEDS_TRITON();
  for (const char* target : {"sm_80", "sm_90a", "sm_100a"}) {
    const CommandResult result =
        launch({"matmul", "matmul_by_tma", "attention", "sum"}, {"--target", target});
    INFO(target << '\n' << result.err);
    CHECK(result.out ==
          "matmul is right\nmatmul_by_tma is right\nattention is right\nsum is right\n");
    CHECK(has(result.err, "4 launches of 4 kernels: 0 errors"));
    CHECK(result.status == 0);
  }
}

TEST_CASE("a wrong mask in Triton is named at its Python line, with the call", "[triton]") {
  NEEDS_TRITON();
  const CommandResult result = launch({"overrun"});
  CHECK(result.status == 1);
  CHECK(has(result.err, place_of("triton/kernels.py", "# The overrun.") + ": error: "));
  CHECK(has(result.err, place_of("triton/kernels.py", "# The call.")));
  CHECK(has(result.err, "[out-of-bounds]"));
}

TEST_CASE("a race between Triton's blocks is named at its Python line", "[triton]") {
  NEEDS_TRITON();
  const CommandResult result = launch({"race"});
  CHECK(result.status == 1);
  CHECK(has(result.err, place_of("triton/kernels.py", "# The race.") + ": error: "));
  CHECK(has(result.err, "[race]"));
}

TEST_CASE("Triton without line information is told what to change", "[triton]") {
  NEEDS_TRITON();
  const CommandResult result = launch({"sum"}, {}, {"TRITON_DISABLE_LINE_INFO=1"});
  CHECK(result.status == 1);
  CHECK(has(result.err, "unset TRITON_DISABLE_LINE_INFO"));
}

}  // namespace
}  // namespace warpsmith::test
