// The chains of inlined and real calls in findings.
#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* files =
    R"(.file 1 "/home/me/cub/main.cu" .file 2 "/opt/x/targets/x86_64-linux/include/cccl/a.h" )";

// The name is `_Z5storei`.
constexpr const char* strings =
    ".section .debug_str { name: .b8 95,90,53,115,116\n.b8 111,114,101,105,0 } ";

std::vector<int> lines_of(const std::vector<SourceFrame>& frames) {
  std::vector<int> lines(frames.size());
  std::ranges::transform(frames, lines.begin(), &SourceFrame::line);
  return lines;
}

TEST_CASE("a finding names the user's line, and the chain of inlining of both accesses") {
  const std::string body =
      ".loc 1 20 3\n.loc 1 7 1, function_name name, inlined_at 1 20 3\n"
      ".loc 2 100 5, function_name name, inlined_at 1 7 1\n" +
      by_thread(0, "st.u32 [out], 1") +
      "\n.loc 1 21 3\n.loc 2 101 5, function_name name, inlined_at 1 21 3\n.loc 1 0 0\n" +
      by_thread(32, "st.u32 [out], 2");
  const Diagnostic race = findings_in(body, {.functions = std::string(files) + strings}).at(0);
  CHECK(race.origin == "/home/me/cub/main.cu:21");
  CHECK(lines_of(race.frames) == std::vector{101, 21});
  CHECK(lines_of(race.other_frames) == std::vector{100, 7, 20});
  CHECK(race.frames.at(0).function == "store(int)");
  CHECK(race.frames.at(1).function == "k");
  CHECK(has(to_string(race), "(/home/me/cub/main.cu:7), in thread"));
  CHECK(has(to_string(race), "called from /home/me/cub/main.cu:20, in k"));
  for (const char* text : {"race:a.h:101", "race:main.cu:20", "race:store(int)"}) {
    CHECK(FindingRules().allow(text).allows(race));
  }
  CHECK_FALSE(FindingRules().allow("race:main.cu:8").allows(race));
}

TEST_CASE("the chain of a finding has the calls that were not inlined") {
  const std::string functions =
      std::string(files) +
      ".func put(.reg .b64 to, .reg .b32 x) {\n.loc 2 100 0\n st.u32 [to], x; }";
  const std::string body = ".loc 1 10 0\n" + by_thread(0, "call put, (out, t)") +
                           "\n.loc 1 11 0\n" + by_thread(1, "call put, (out, t)") +
                           "\n.loc 1 12 0\n" + by_thread(2, "call put, (out, t)");
  const std::vector<Diagnostic> races = findings_in(body, {.functions = functions});
  REQUIRE(races.size() == 2);
  CHECK(lines_of(races[0].frames) == std::vector{100, 11});
  CHECK(lines_of(races[0].other_frames) == std::vector{100, 10});
  CHECK(lines_of(races[1].frames) == std::vector{100, 12});
}

TEST_CASE("a shared variable has its name from the source, however long its symbol is") {
  const std::string arguments(GENERATE(1, 2000), 'i');
  const std::string symbol = "_ZZN3cub4sortI" + arguments + "EEvvE4tile";
  CHECK(has(finding_in(".shared .b8 " + symbol + "[8]; st.shared.u32 [" + symbol + "+4], t;"),
            "at tile + 4 in"));
}

TEST_CASE("a recursion appears once in a chain") {
  const std::string functions =
      std::string(files) +
      ".func down(.reg .b32 n) { .reg .pred p; .reg .b32 m; setp.eq.u32 p, n, 0; sub.u32 m, n, 1;\n"
      ".loc 1 3 0\n @p trap;\n.loc 1 4 0\n call down, (m); }";
  const std::string body = ".loc 1 10 0\n mov.u32 r, 50; call down, (r);";
  CHECK(lines_of(findings_in(body, {.functions = functions}).at(0).frames) ==
        std::vector{3, 4, 10});
}

TEST_CASE("a header's line that is not marked as inlined follows the user's last line") {
  const std::string body = ".loc 1 10 0\n mov.u32 r, 1;\n.loc 2 100 0\n.loc 2 101 0\n trap;";
  CHECK(lines_of(findings_in(body, {.functions = files}).at(0).frames) == std::vector{101, 10});
}

}  // namespace
}  // namespace warpsmith::test
