// The tutorial's fast GEMMs are short, and their machine code is as good as the library's.
#include <algorithm>

#include "kernels/inspect.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::test {
namespace {

std::string text_of(const std::string& example) {
  const TempFolder folder;
  const std::string file = (folder.path() / "kernel.wsb").string();
  const CommandResult result = run_command({WARPSMITH_BINARY_DIR "/" + example, "cpu", file});
  REQUIRE(result.status == 0);
  CHECK(result.err.empty());
  return Bundle::read(file).text();
}

std::ptrdiff_t lines_of_kernel(const std::string& file) {
  const std::string source = read_file(source_path(file));
  const std::size_t start = source.find("_gemm(Builder& k) {");
  REQUIRE(start != std::string::npos);
  const std::string kernel = source.substr(start, source.find("\n}\n", start) + 3 - start);
  return std::ranges::count(kernel, '\n');
}

TEST_CASE("the tutorial's fast GEMMs fit on a page") {
  CHECK(lines_of_kernel("examples/10_fast_gemm.cpp") <= 80);
  CHECK(lines_of_kernel("examples/11_norm_gemm.cpp") <= 100);
  CHECK(lines_of_kernel("examples/12_blackwell_gemm.cpp") <= 80);
}

TEST_CASE("the tutorial's fast GEMMs assemble as well as the library's") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const std::string fast = text_of("example-10-fast-gemm");
  check_assembles_cleanly(fast, "sm_90a");
  check_assembles_cleanly(text_of("example-11-norm-gemm"), "sm_90a");
  check_assembles_cleanly(text_of("example-12-blackwell-gemm"), "sm_100a");
  const MainLoop ours = measure_main_loop(fast);
  const MainLoop library =
      measure_main_loop(kernels::plan_gemm({}, {4096, 4096, 4096}).build().text);
  CHECK(ours.in_a_plain_turn <= library.in_a_plain_turn);
  CHECK(ours.instructions <= library.instructions);
}

}  // namespace
}  // namespace warpsmith::test
