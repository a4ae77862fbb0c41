// The round-trip invariant, over every PTX file that the project has.
#include <cstdlib>

#include "harness/harness.hpp"
#include "support/text.hpp"
#include "warpsmith/ptx/views.hpp"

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

std::string with_crlf(const std::string& text) {
  std::string changed;
  for (const char c : text) {
    changed += c == '\n' ? "\r\n" : std::string(1, c);
  }
  return changed;
}

TEST_CASE("the corpus round-trips byte for byte") {
  const std::vector<fs::path> files = own_files();
  REQUIRE(files.size() > 170);
  for (const fs::path& path : files) {
    INFO(path);
    check_round_trip(read_file(path));
  }
}

TEST_CASE("a file as people save it round-trips and formats like a clean one") {
  for (const fs::path& path : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    const std::string clean = read_file(path);
    for (const std::string& saved : {with_crlf(clean), std::string(byte_order_mark) + clean,
                                     std::string(trim(clean)), clean + '\0'}) {
      check_round_trip(saved);
      CHECK((ptx::format(ptx::parse(saved)) == ptx::format(ptx::parse(clean))));
    }
  }
}

// Its manifest has ptxas's verdict. Of the files that ptxas rejects, some are not PTX at all.
TEST_CASE("the outside corpus round-trips") {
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
      ++checked;
    } catch (const Error& error) {
      CHECK(columns.back().starts_with("rejected"));
      CHECK(error.diagnostic().line > 0);
    }
  }
  CHECK(checked > 0);
}

TEST_CASE("stripped and formatted files assemble to the same machine code") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  for (const fs::path& path :
       is_full_run() ? own_files() : files_under(source_path("corpus"), ".ptx")) {
    INFO(path);
    const std::string text = read_file(path);
    const ptx::Module module = ptx::parse(text);
    const std::string target(ptx::find_directive(module.root(), ".target").first().next().text());
    CHECK((disassemble(assemble(text, target)) ==
           disassemble(assemble(ptx::format(module, ptx::Comments::strip), target))));
  }
}

}  // namespace
}  // namespace warpsmith::test
