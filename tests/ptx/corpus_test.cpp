// The round-trip invariant and the checker, over every PTX file that the project has.
#include <cstdlib>

#include "harness/harness.hpp"
#include "harness/texts.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/editor.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> own_files() {
  std::vector<fs::path> files = files_under(source_path("corpus"), ".ptx");
  std::ranges::copy(files_under(source_path("tests/data"), ".ptx"), std::back_inserter(files));
  return files;
}

void check_round_trip(const std::string& text) {
  const ptx::Module module = ptx::parse(text);
  CHECK((ptx::emit(module) == text));
  const ptx::Module formatted = ptx::parse(ptx::format(module));
  CHECK((ptx::format(formatted) == ptx::format(module)));
  CHECK(
      (ptx::format(formatted, ptx::Comments::strip) == ptx::format(module, ptx::Comments::strip)));
}

void check_has_no(Severity severity, const std::string& text) {
  for (const Diagnostic& diagnostic : ptx::check(text, "corpus")) {
    INFO(to_string(diagnostic));
    CHECK(diagnostic.severity > severity);
  }
}

void check_stripped_assembles_alike(const std::string& text) {
  CHECK((machine_code(text) == machine_code(ptx::format(ptx::parse(text), ptx::Comments::strip))));
}

TEST_CASE("the corpus round-trips byte for byte") {
  const std::vector<fs::path> files = own_files();
  REQUIRE(files_under(source_path("corpus"), ".ptx").size() >= 220);
  for (const fs::path& path : files) {
    INFO(path);
    check_round_trip(read_file(path));
  }
}

TEST_CASE("a file as people save it round-trips and formats like a clean one") {
  for (const fs::path& path : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    const std::string clean = read_file(path);
    for (const std::string& saved : as_people_save(clean)) {
      check_round_trip(saved);
      CHECK((ptx::format(ptx::parse(saved)) == ptx::format(ptx::parse(clean))));
    }
  }
}

// Its manifest has ptxas's verdict. Of the files that ptxas rejects, some are not PTX at all.
TEST_CASE("the outside corpus round-trips and passes the checker") {
  const char* root = std::getenv("WARPSMITH_EXTERNAL_CORPUS");
  SKIP_UNLESS(root != nullptr, "WARPSMITH_EXTERNAL_CORPUS is not set");
  const fs::path folder = fs::path(root) / "ptx";
  const std::string manifest = read_file(folder / "MANIFEST.tsv");
  int checked = 0;
  for (const std::string_view line : split(manifest, '\n')) {
    const std::vector<std::string_view> columns = split(line, '\t');
    if (!columns[0].ends_with(".ptx")) {
      continue;
    }
    INFO(line);
    try {
      check_round_trip(read_file(folder / columns[0]));
      if (columns.back().starts_with("ok")) {
        check_has_no(Severity::error, read_file(folder / columns[0]));
      }
      ++checked;
    } catch (const Error& error) {
      CHECK(has(std::string(columns.back()), "syntax error"));
      CHECK(error.diagnostic().line > 0);
    }
  }
  CHECK(checked > 0);
}

TEST_CASE("each corpus file says where it came from and passes the checker") {
  for (const fs::path& path : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    const std::string text = read_file(path);
    CHECK(has(text.substr(0, text.find('\n')), "Origin: "));
    check_has_no(path.parent_path().filename() == "oddities" ? Severity::error : Severity::warning,
                 text);
  }
}

TEST_CASE("editing an operand in any corpus file changes only its bytes") {
  int edited = 0;
  for (const fs::path& path : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    std::string text = read_file(path);
    ptx::Module module = ptx::parse(text);
    const std::vector<ptx::InstructionView> all = ptx::instructions(module.root());
    if (all.empty() || all[all.size() / 2].operands.empty() ||
        !all[all.size() / 2].operands[0].is_token()) {
      continue;
    }
    const ptx::Node operand = all[all.size() / 2].operands[0];
    text.replace(operand.text().begin() - module.tree().source().begin(), operand.text().size(),
                 "%edited");
    ptx::Editor(module).replace(operand, "%edited");
    CHECK((ptx::emit(module) == text));
    ++edited;
  }
  CHECK(edited > 150);
}

TEST_CASE("stripped and formatted files assemble to the same machine code") {
  NEEDS_TOOL("ptxas");
  for (const fs::path& path :
       is_full_run() ? own_files() : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    check_stripped_assembles_alike(read_file(path));
  }
}

TEST_CASE("a CUTLASS GEMM round-trips and passes the checker") {
  const char* path = std::getenv("WARPSMITH_CUTLASS_PTX");
  SKIP_UNLESS(path != nullptr, "only ./dev test --full makes it, with nvcc");
  const std::string text = read_file(path);
  CHECK(has(text, "wgmma.mma_async"));
  check_round_trip(text);
  check_has_no(Severity::warning, text);
  check_stripped_assembles_alike(text);
}

}  // namespace
}  // namespace warpsmith::test
