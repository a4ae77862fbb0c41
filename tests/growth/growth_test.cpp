// Ten times the input must take about ten times the work. Valgrind counts the instructions that a
// command executes, so the result does not depend on the machine's speed or load.
#include <cstdlib>

#include <fmt/core.h>

#include "cli/running.hpp"
#include "growth/inputs.hpp"
#include "warpsmith/ptx/editor.hpp"

namespace warpsmith::test::growth {
namespace {

constexpr unsigned input_seed = 7;
// Sorted containers cost a little more than linear time.
constexpr double most_growth = 13;

double instructions_of(Words command) {
  command.insert(command.begin(), {"valgrind", "--tool=cachegrind", "--cache-sim=no",
                                   "--cachegrind-out-file=/dev/null", "--trace-children=yes"});
  const CommandResult result = run_command(command);
  INFO(result.err.substr(0, 2000));
  REQUIRE(result.status == 0);
  std::string digits = result.err.substr(result.err.rfind("refs:"));
  digits.erase(digits.find('\n'));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return parse_number<double>(digits).value();
}

// What a command needs for the smallest input is not counted.
void check_growth(int size, const std::function<Words(int)>& command_for) {
  const double fixed = instructions_of(command_for(1));
  const double small = instructions_of(command_for(size)) - fixed;
  const double large = instructions_of(command_for(10 * size)) - fixed;
  CAPTURE(command_for(1), fixed, small, large);
  CHECK(large / small < most_growth);
}

void check_commands(std::string (*input_of)(int, unsigned), const std::string& file, int size) {
  NEEDS_TOOL("valgrind");
  SKIP_UNLESS(!is_under_address_sanitizer(),
              "Valgrind cannot run a program that has AddressSanitizer");
  const TempFolder folder;
  folder.write("launch.json", R"({"kernel": "k", "grid": [1], "block": [1],
      "buffers": {"out": {"bytes": 4, "fill": 0}}, "args": [{"buffer": "out"}]})");
  const std::string path = folder.write(file, "");
  const std::string target = file.ends_with(".ptx") ? "sm_90a" : "gfx942";
  const std::string bundle = (folder.path() / "bundle").string();
  for (Words command :
       std::vector<Words>{{"roundtrip", path},
                          {"fmt", path},
                          {"check", path},
                          {"lift", path},
                          {"compile", path, "--text-only", "--target", target, "-o", bundle},
                          {"run", folder.path().string()}}) {
    command.insert(command.begin(), WARPSMITH_BINARY_DIR "/warpsmith");
    check_growth(size, [&](int count) {
      folder.write(file, input_of(count, input_seed));
      return command;
    });
  }
}

TEST_CASE("each command's work is linear in the number of PTX functions") {
  check_commands(ptx_of_many_functions, "kernel.ptx", 200);
}

TEST_CASE("each command's work is linear in the length of a PTX kernel") {
  check_commands(ptx_of_one_long_kernel, "kernel.ptx", 500);
}

TEST_CASE("each command's work is linear in the number of AMDGCN kernels") {
  check_commands(amdgcn_of_many_kernels, "kernel.s", 100);
}

TEST_CASE("each command's work is linear in the length of an AMDGCN kernel") {
  check_commands(amdgcn_of_one_long_kernel, "kernel.s", 300);
}

// The next test runs this one under Valgrind.
TEST_CASE("rename each instantiation and one of its registers", "[.]") {
  const int count = parse_number<int>(std::getenv("WARPSMITH_RENAMED_FUNCTIONS")).value();
  std::string text = ptx_of_many_functions(count, input_seed);
  ptx::Module module = ptx::parse(text.erase(text.find(".visible .entry k(")));
  ptx::Editor editor(module);
  int renamed = 0;
  for (const ptx::Node statement : module.root().children()) {
    if (statement.kind() == ptx::Kind::function) {
      const ptx::Node result = ptx::instructions(statement)[0].operands[0];
      editor.rename(result.is_token() ? result : result.child(ptx::Kind::name), "%first");
      editor.rename(statement.child(ptx::Kind::name), fmt::format("f{}", renamed++));
    }
  }
  CHECK(has(ptx::emit(module), "call (%first), f0, ("));
}

TEST_CASE("renaming in every function is linear in the size of the module") {
  NEEDS_TOOL("valgrind");
  SKIP_UNLESS(!is_under_address_sanitizer(),
              "Valgrind cannot run a program that has AddressSanitizer");
  check_growth(100, [](int count) {
    return Words{"env", fmt::format("WARPSMITH_RENAMED_FUNCTIONS={}", count),
                 WARPSMITH_BINARY_DIR "/warpsmith-tests",
                 "rename each instantiation and one of its registers"};
  });
}

}  // namespace
}  // namespace warpsmith::test::growth
