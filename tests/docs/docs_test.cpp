// The manual is true: its commands print what it shows, and its code compiles.
#include <regex>

#include <fmt/core.h>

#include "harness/harness.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

struct Snippet {
  fs::path page;
  int line;
  std::string heading;
  std::string language;
  std::string text = {};
};

std::vector<fs::path> pages() {
  std::vector<fs::path> all = files_under(source_path("docs"), ".md");
  for (const char* page : {"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md"}) {
    all.push_back(source_path(page));
  }
  return all;
}

// Each fenced block, and in a table, each call of a builder that ends in a semicolon.
std::vector<Snippet> snippets_of(const fs::path& page) {
  static const std::regex call("\\| `(k[ .][^`]*;)`");
  const std::string whole = read_file(page);
  std::vector<Snippet> snippets;
  std::string heading;
  bool is_fenced = false;
  int number = 0;
  for (const std::string_view view : split(whole, '\n')) {
    const std::string line(view);
    ++number;
    if (line.starts_with("```")) {
      is_fenced = !is_fenced;
      if (is_fenced) {
        snippets.push_back({page, number + 1, heading, line.substr(3)});
      }
    } else if (is_fenced) {
      snippets.back().text += line + "\n";
    } else if (line.starts_with("## ")) {
      heading = line.substr(3);
    } else if (std::smatch found; std::regex_search(line, found, call)) {
      snippets.push_back({page, number, heading, "cpp", found.str(1) + "\n"});
    }
  }
  return snippets;
}

std::vector<Snippet> all_snippets() {
  std::vector<Snippet> all;
  for (const fs::path& page : pages()) {
    std::ranges::move(snippets_of(page), std::back_inserter(all));
  }
  return all;
}

std::string as_name(std::string text) {
  for (char& c : text) {
    c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::tolower(c)) : '_';
  }
  return text;
}

// A line of "..." stands for any lines.
void check_transcript(std::string_view transcript) {
  std::string_view command = transcript.substr(2);
  std::string_view shown = cut(command, "\n");
  remove_prefix(command, "build/bin/");
  INFO(command);
  const CommandResult result =
      run_command({"sh", "-c", fmt::format(R"(cd "$0" && "$1"/{} 2>&1)", command),
                   source_path("").string(), WARPSMITH_BINARY_DIR});
  CHECK((result.status == 0 || has(std::string(shown), ": error: ")));
  std::string rest = result.out;
  for (bool may_skip = false; !shown.empty(); may_skip = true) {
    const std::string_view after = cut(shown, "...\n");
    REQUIRE(has(may_skip ? rest : rest.substr(0, shown.size()), shown));
    rest.erase(0, rest.find(shown) + shown.size());
    shown = after;
  }
  CHECK((rest.empty() || transcript.ends_with("...\n")));
}

TEST_CASE("each command in the manual prints what the manual shows") {
  std::string transcripts;
  for (const Snippet& snippet : all_snippets()) {
    if (snippet.text.starts_with("$ ")) {
      check_transcript(snippet.text);
      transcripts += snippet.text;
    }
  }
  for (const fs::directory_entry& file : fs::directory_iterator(source_path("examples"))) {
    if (file.path().extension() == ".cpp") {
      std::string program = "example-" + file.path().stem().string();
      std::ranges::replace(program, '_', '-');
      CHECK(has(transcripts, "$ build/bin/" + program));
    }
  }
}

TEST_CASE("the manual's code compiles or is quoted from an example") {
  std::string examples;
  for (const fs::path& file : files_under(source_path("examples"), ".cpp")) {
    examples += read_file(file);
  }
  std::string program = read_file(source_path("tests/docs/given.hpp.in"));
  int count = 0;
  for (const Snippet& snippet : all_snippets()) {
    if ((snippet.language == "cpp" || snippet.language == "c") && !has(examples, snippet.text)) {
      program += fmt::format(
          "namespace {}_md::under_{} {{ void snippet_{}() {{\n#line {} \"{}\"\n{}}} }}\n",
          as_name(snippet.page.stem()), as_name(snippet.heading), count++, snippet.line,
          snippet.page.string(), snippet.text);
    }
  }
  CHECK(count > 30);
  const TempFolder folder;
  const CommandResult compiled =
      run_command({WARPSMITH_COMPILER, folder.write("manual.cpp", program), "-fsyntax-only", "-w",
                   std::string("@") + WARPSMITH_USER_FLAGS});
  INFO(compiled.err.substr(0, 4000));
  CHECK(compiled.status == 0);
}

TEST_CASE("each link in the manual leads to a file and a heading") {
  const std::regex link(R"(\]\(([\w./-]*)(#[\w-]+)?\))");
  for (const fs::path& page : pages()) {
    const std::string text = read_file(page);
    for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at) {
      INFO(page << ": " << at->str());
      const fs::path target = at->length(1) == 0 ? page : page.parent_path() / at->str(1);
      REQUIRE(fs::exists(target));
      if (at->length(2) > 0) {
        const std::string heading = as_name("## " + at->str(2).substr(1) + "\n");
        std::string headings = read_file(target);
        std::erase(headings, '.');  // An anchor has no full stops.
        CHECK(as_name(headings).find(heading) != std::string::npos);
      }
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
