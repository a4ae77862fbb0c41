// The round trip and the checker, over every AMDGCN file that the project has.
#include <cstdlib>
#include <random>

#include "amdgcn/checking.hpp"
#include "fuzz/properties.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> own_files() {
  return files_under(source_path("corpus"), ".s");
}

void check_assembles_alike(const std::string& text, const std::string& target) {
  const amdgcn::Module module = amdgcn::parse(text);
  const std::string object = object_of(text, target);
  CHECK((object_of(amdgcn::format(module), target) == object));
  CHECK((object_of(amdgcn::format(module, amdgcn::Comments::strip), target) == object));
}

TEST_CASE("the AMDGCN corpus round-trips however it is saved") {
  REQUIRE(own_files().size() >= 40);
  for (const fs::path& path : own_files()) {
    INFO(path);
    const std::string clean = read_file(path);
    CHECK(has(clean.substr(0, clean.find('\n')), "Origin: "));
    const std::string formatted = amdgcn::format(amdgcn::parse(clean));
    CHECK((amdgcn::format(amdgcn::parse(formatted)) == formatted));
    for (const std::string& saved : as_people_save(clean)) {
      CHECK((amdgcn::emit(amdgcn::parse(saved)) == saved));
      CHECK((amdgcn::format(amdgcn::parse(saved)) == formatted));
    }
  }
}

TEST_CASE("formatted and stripped AMDGCN assembles to the same bytes") {
  NEEDS_TOOL("llvm-mc-22");
  for (const fs::path& path : own_files()) {
    INFO(path);
    const std::string text = read_file(path);
    check_assembles_alike(text, target_of(text));
  }
}

TEST_CASE("the outside AMDGCN corpus round-trips and assembles to the same bytes") {
  const char* root = std::getenv("WARPSMITH_EXTERNAL_CORPUS");
  SKIP_UNLESS(root != nullptr, "WARPSMITH_EXTERNAL_CORPUS is not set");
  NEEDS_TOOL("llvm-mc-22");
  const fs::path folder = fs::path(root) / "amdgcn";
  const std::string manifest = read_file(folder / "MANIFEST.tsv");
  const std::vector<std::string_view> lines = split(trim(manifest), '\n');
  REQUIRE(lines.size() > 1);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    INFO(line);
    const std::vector<std::string_view> columns = split(line, '\t');
    const std::string text = read_file(folder / columns.at(0));
    CHECK((amdgcn::emit(amdgcn::parse(text)) == text));
    check_assembles_alike(text, std::string(columns.at(3)));
  }
}

TEST_CASE("a disassembly round-trips and is checked") {
  NEEDS_TOOL("llvm-objdump-22");
  NEEDS_TOOL("llvm-mc-22");
  const TempFolder folder;
  const std::string object = folder.write(
      "k.o", object_of(read_file(source_path("corpus/amdgcn_written/whole_kernel.s")), "gfx942"));
  const std::string listing = run_command({"llvm-objdump-22", "-d", object}).out;
  REQUIRE(has(listing, "<twice>:"));
  CHECK(amdgcn::emit(amdgcn::parse(listing)) == listing);
  CHECK(findings(listing).empty());
  CHECK(has(findings(replaced(listing, "vmcnt(0)", "vmcnt(1)")), "[wait]"));
}

TEST_CASE("check finds nothing in the AMDGCN corpus") {
  for (const fs::path& path : own_files()) {
    const std::string text = read_file(path);
    const std::vector<Diagnostic> found = amdgcn::check(text, path.string());
    INFO((found.empty() ? path.string() : to_string(found[0])));
    CHECK(found.size() == (is_for_a_known_gpu(text) ? 0 : 1));
  }
}

// LLVM also pads out of its own caution: between a load and DPP, and after packed math. And
// it parts loads in case XNACK is on, which docs/amdgcn.md lists among the limits.
bool is_needed(std::string_view line, std::string_view before) {
  const bool is_padding = before.starts_with("s_waitcnt") || before.starts_with("v_pk_") ||
                          before.starts_with("global_load");
  return line.starts_with("s_waitcnt") || (line.starts_with("s_nop") && !is_padding);
}

// In calls and atomics, a compiler waits for what no register shows.
TEST_CASE("check misses no wait or nop that is taken out of clang's code") {
  int removed = 0;
  for (const fs::path& path : files_under(source_path("corpus/amdgcn_clang"), ".s")) {
    const std::string text = read_file(path);
    if (!is_for_a_known_gpu(text) || text.find("s_swappc_b64") != std::string::npos ||
        text.find("global_atomic") != std::string::npos) {
      continue;
    }
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t i = 1; i < lines.size(); ++i) {
      if (is_needed(trim(lines[i]), trim(lines[i - 1]))) {
        INFO(path << ":" << i + 1);
        const auto start = lines[i].begin() - std::string_view(text).begin();
        const std::string without = std::string(text).erase(start, lines[i].size());
        const bool is_nop = trim(lines[i]).starts_with("s_nop");
        CHECK(has(findings(without), is_nop ? "[hazard]" : "[wait]"));
        // Some nops follow rules that only LLVM has, and so give a warning.
        CHECK((is_nop || verdict_on(without) == "error"));
        ++removed;
      }
    }
  }
  CAPTURE(removed);
  CHECK(removed > 200);
}

TEST_CASE("damaged AMDGCN keeps every promise or gets a located error") {
  std::mt19937 engine(1);
  for (const fs::path& path : own_files()) {
    const std::string text = read_file(path);
    const int rounds = (text.size() < 3000 ? 100 : 5) * (is_full_run() ? 20 : 1);
    for (int round = 0; round < rounds; ++round) {
      const std::string input = damaged(damaged(text, engine), engine);
      INFO(path << "\n" << input);
      REQUIRE(broken_amdgcn_property(input).empty());
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
