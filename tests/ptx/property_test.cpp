// Seeded damage to real files. tests/fuzz holds the same properties under libFuzzer.
#include <algorithm>
#include <random>

#include <sys/resource.h>

#include "fuzz/properties.hpp"
#include "harness/harness.hpp"
#include "harness/texts.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

// AddressSanitizer's guard zones make each frame several times as large.
void raise_stack_limit() {
  rlimit limit = {};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, rlim_t{64} << 20U);
  REQUIRE(setrlimit(RLIMIT_STACK, &limit) == 0);
}

TEST_CASE("a damaged file keeps every promise or gets a located error") {
  std::mt19937 engine(1);
  for (const auto& path : files_under(source_path("corpus"), ".ptx")) {
    const std::string text = read_file(path);
    const int rounds = (text.size() < 4000 ? 10 : 1) * (is_full_run() ? 20 : 1);
    for (int round = 0; round < rounds; ++round) {
      const std::string input = damaged(damaged(text, engine), engine);
      INFO(path << "\n" << input);
      REQUIRE(broken_property(input).empty());
    }
  }
}

TEST_CASE("a file that is cut off inside a function is never a quiet success") {
  const std::string text = read_file(source_path("corpus/nvcc/saxpy.sm_75.ptx"));
  for (std::size_t length = text.find(".entry"); length <= text.rfind('}'); ++length) {
    INFO(text.substr(0, length));
    REQUIRE(error_of([&] { ptx::parse(text.substr(0, length)); }).line > 0);
    REQUIRE_FALSE(ptx::check(text.substr(0, length), "cut").empty());
  }
}

TEST_CASE("nesting up to the limit passes through every walk") {
  if (is_under_address_sanitizer()) {
    raise_stack_limit();
  }
  const std::string head = ".version 8.0\n.target sm_80\n.entry k() {\n.reg .b32 r;\n";
  constexpr std::size_t depth = 4000;
  CHECK(broken_property(head + std::string(depth, '{') + "ret;" + std::string(depth + 1, '}'))
            .empty());
  CHECK(broken_property(head + "mov.b32 r, " + std::string(depth, '(') + "1" +
                        std::string(depth, ')') + ";}")
            .empty());
  CHECK(ptx::check(head + std::string(5000, '{'), "deep").back().kind == "limit");
}

}  // namespace
}  // namespace warpsmith::test
