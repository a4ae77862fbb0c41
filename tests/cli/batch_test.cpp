// `check` and `roundtrip` on many files.
#include <fmt/core.h>

#include "cli/running.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("check reports many files in order, and ends with a count of each kind") {
  const TempFolder folder;
  std::vector<std::string> paths;
  for (int i = 10; i < 50; ++i) {
    // The first file takes much longer than the others.
    const std::string padding = i == 10 ? ".rept 20000\ns_nop 0\n.endr\n" : "";
    paths.push_back(folder.write(fmt::format("{}.s", i),
                                 padding + (i % 2 == 0 ? "v_unknown\n" : "s_nop 99\ns_nop 98\n")));
  }
  const CommandResult result = warpsmith({"check", "--target", "gfx942", folder.path().string()});
  CHECK(result.status == 1);
  CHECK(result.out ==
        "  mnemonic      20 errors, 0 warnings, in 20 files\n"
        "  operand       0 errors, 40 warnings, in 20 files\n"
        "40 files: 20 errors, 40 warnings\n");
  CHECK(std::ranges::is_sorted(paths, {},
                               [&](const std::string& path) { return result.err.find(path); }));
}

TEST_CASE("roundtrip counts its failures by kind") {
  const TempFolder folder;
  folder.write("good.s", "s_nop 0\n");
  folder.write("bad.s", "s_nop (\n");
  CHECK(warpsmith({"roundtrip", folder.path().string()}).out ==
        "  syntax        1 error, 0 warnings, in 1 file\n1 passed, 1 failed\n");
}

}  // namespace
}  // namespace warpsmith::test
