// Right programs run with no finding, and each planted bug is found at its line.
#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

void check_is_clean(const Words& command, const Words& options = {}) {
  const CommandResult result = sanitized(command, options);
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK(has(result.err, " 0 errors, "));
  CHECK_FALSE(has(result.err, "[unchecked]"));
}

// The first line of the first error of a kind.
std::string first_error(const std::string& text, const std::string& kind) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto found = std::ranges::find_if(lines, [&](std::string_view line) {
    return line.find(" error: ") != std::string_view::npos && line.ends_with("[" + kind + "]");
  });
  return found == lines.end() ? "" : std::string(*found);
}

// Either access of a conflict may be the one that comes second.
void check_bug(const std::string& name, const std::string& kind, const Words& flags = {}) {
  const std::string file = "bugs/" + name + ".cu";
  const std::string program = cuda_program(file, flags);
  const CommandResult result = sanitized({program});
  INFO(result.out << result.err);
  CHECK(result.status == 1);
  CHECK(has(first_error(result.err, kind), place_of(file, "// The bug.")));
  if (has(read_file(sanitize_source(file)), "// The other line.")) {
    CHECK(has(result.err, place_of(file, "// The other line.")));
  }
  check_is_clean({program, "mended"});
}

#define PLANTED_BUG(name, kind)       \
  TEST_CASE("a planted bug: " name) { \
    NEEDS_TOOL("nvcc");               \
    check_bug(name, kind);            \
    if (is_full_run()) {              \
      check_bug(name, kind, {"-G"});  \
    }                                 \
  }

PLANTED_BUG("early_exit", "barrier")
PLANTED_BUG("exited_lane", "uninitialized")
PLANTED_BUG("host_pointer", "out-of-bounds")
PLANTED_BUG("misaligned", "misaligned")
PLANTED_BUG("missing_barrier", "race")
PLANTED_BUG("missing_bulk_wait", "in-flight")
PLANTED_BUG("missing_copy_wait", "in-flight")
PLANTED_BUG("missing_proxy_fence", "proxy-fence")
PLANTED_BUG("missing_stream_wait", "race")
PLANTED_BUG("overrun", "out-of-bounds")
PLANTED_BUG("reset_in_kernel", "race")
PLANTED_BUG("shared_overrun", "out-of-bounds")
PLANTED_BUG("unwritten", "uninitialized")
PLANTED_BUG("use_after_free", "use-after-free")
PLANTED_BUG("wrong_expect_tx", "deadlock")
PLANTED_BUG("wrong_phase", "race")

TEST_CASE("Thrust sorts and scans") {
  NEEDS_TOOL("nvcc");
  check_is_clean({cuda_program("programs/thrust.cu")});
}

TEST_CASE("CUB reduces on the device and sorts in a block") {
  NEEDS_TOOL("nvcc");
  check_is_clean({cuda_program("programs/cub.cu")});
}

TEST_CASE("cooperative groups synchronize a grid and a cluster") {
  NEEDS_TOOL("nvcc");
  check_is_clean({cuda_program("programs/groups.cu")});
}

TEST_CASE("TMA loads and stores ragged tiles") {
  NEEDS_TOOL("nvcc");
  check_is_clean({cuda_program("programs/tma.cu", {"-lcuda"})});
}

TEST_CASE("CUTLASS multiplies on Hopper, and in pairs of blocks on Blackwell") {
  const std::string headers = source_path(".tools/cutlass/cutlass_library/source/include");
  SKIP_UNLESS(is_full_run() && std::filesystem::exists(headers),
              "only `./dev test --full` fetches CUTLASS");
  Words flags = {"-I", headers, "-O2", "-DNDEBUG", "--expt-relaxed-constexpr"};
  check_is_clean({cuda_program("programs/cutlass_gemm.cu", flags)});
  flags.insert(flags.end(), {"-DFOR_BLACKWELL", "-gencode=arch=compute_100a,code=compute_100a"});
  check_is_clean({cuda_program("programs/cutlass_gemm.cu", flags)}, {"--target", "sm_100a"});
}

}  // namespace
}  // namespace warpsmith::test
