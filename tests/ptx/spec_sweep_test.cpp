// Holds the spec to ptxas, and the builder to the spec.

#include "harness/building.hpp"
#include "ptx/checker/modifiers.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/ptx/describe.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("ptxas and check accept an example of every form") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("ptxas-13.5");
  sweep::Dice dice(1);
  std::vector<sweep::Line> lines;
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    for (int i = 0; i < (is_full_run() ? 100 : 4); ++i) {
      lines.push_back(sweep::example(form, dice));
    }
  }
  const auto found = sweep::compare(lines, sweep::Depth::front_end).disagreements;
  INFO(to_string(found));
  CHECK(found.empty());
}

// What is left is ptxas overlooking nonsense, such as a predicate for a matrix.
TEST_CASE("ptxas and check agree on near misses") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("ptxas-13.5");
  const std::vector<sweep::Line> lines = sweep::sample(2, is_full_run() ? 40 : 2);
  const auto found = sweep::compare(lines, sweep::Depth::front_end).disagreements;
  INFO(to_string(found));
  CHECK(found.size() * (is_full_run() ? 1000 : 400) <= lines.size());
}

TEST_CASE("ptxas and check agree on altered directives and declarations") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("ptxas-13.5");
  const std::vector<sweep::SmallModule> modules = sweep::sample_modules(2, is_full_run() ? 100 : 2);
  const auto found = sweep::compare(modules).disagreements;
  INFO(to_string(found));
  CHECK(found.size() * 1000 <= modules.size());
}

// Whether a chain spells it is up to the compiler, so this writes a program that names them all.
TEST_CASE("every form has a chain that compiles") {
  std::string program =
      "#include \"warpsmith/ptx/builder.hpp\"\nusing namespace warpsmith;\nconst ptx::Mnemonic* "
      "chains[] = {\n";
  sweep::Dice dice(3);
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    if (!form.is_tolerated) {
      program += "&" + cpp_spelling(sweep::random_match(form, ptx::Rigor::manual, dice)) + ",\n";
    }
  }
  const TempFolder folder;
  const CommandResult result =
      run_command({WARPSMITH_COMPILER, folder.write("chains.cpp", program + "};\nint main() {}\n"),
                   "-o", folder.write("chains", ""), std::string("@") + WARPSMITH_USER_FLAGS});
  INFO(result.err.substr(0, 4000));
  CHECK(result.status == 0);
}

TEST_CASE("isa describes every instruction and special register") {
  CHECK(ptx::spec::tables.opcodes.size() >= 135);
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    CHECK((form.is_tolerated || has(ptx::describe(form.name), form.syntax)));
  }
  for (const ptx::spec::SpecialRegister& special : ptx::spec::tables.special_registers) {
    CHECK(has(ptx::describe(special.name), special.doc));
  }
  CHECK(has(ptx::describe("and.b32"), "C++: k << ptx::and_.b32(d, a, b);"));
  CHECK(has(error_of([] { ptx::describe("ldmatirx"); }).message, "did you mean 'ldmatrix'?"));
}

TEST_CASE("ptxas and check agree on every special register") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("ptxas-13.5");
  std::vector<sweep::Line> lines;
  for (const ptx::spec::SpecialRegister& special : ptx::spec::tables.special_registers) {
    const std::string name = std::string(special.name) + (special.has_components ? ".y" : "");
    for (const ptx::Dialect dialect : {ptx::Dialect{Target("sm_53"), {6, 0}},
                                       {Target("sm_80"), {7, 5}},
                                       {Target("sm_90"), {7, 8}},
                                       {Target("sm_90"), {9, 0}},
                                       {Target("sm_90"), {9, 5}},
                                       {Target("sm_100"), {9, 4}},
                                       {Target("sm_100"), {9, 5}}}) {
      for (const auto& [type, result] :
           {std::pair{".u16", "%rs0"}, {".u32", "%r0"}, {".u64", "%rd0"}, {".pred", "%p0"}}) {
        lines.push_back({dialect, "mov", {type}, {result, name}});
      }
    }
  }
  const auto found = sweep::compare(lines, sweep::Depth::front_end).disagreements;
  INFO(to_string(found));
  CHECK(found.empty());
}

}  // namespace
}  // namespace warpsmith::test
