// What the command reports of a program's findings, and how options change that.
#include <nlohmann/json.hpp>

#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

using Json = nlohmann::json;

constexpr const char* source = "command/reverse.cu";

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (; text.find(part) != std::string_view::npos; text = cut(text, part)) {
    ++count;
  }
  return count;
}

Json race_in(const std::string& sarif_path) {
  const Json log = Json::parse(read_file(sarif_path));
  for (const Json& result : log.at("runs").at(0).at("results")) {
    if (result.at("ruleId") == "race") {
      return result;
    }
  }
  FAIL("there is no race in " << log);
  return {};
}

std::string place_in(const Json& location) {
  const Json& place = location.at("physicalLocation");
  const std::string uri = place.at("artifactLocation").at("uri");
  return uri.substr(uri.rfind('/') + 1) + ":" + place.at("region").at("startLine").dump();
}

TEST_CASE("a correct program prints its own output, and one line of summary") {
  NEEDS_TOOL("nvcc");
  const CommandResult result = sanitized({cuda_program(source)}, {"--seed", "5", "--threads", "2"});
  CHECK(result.out == "126 0\n");
  CHECK(result.err == "warpsmith: 2 launches of 2 kernels: 0 errors, 0 warnings, 0 allowed\n");
  CHECK(result.status == 0);
}

TEST_CASE("a finding is printed once, and counted across launches and processes") {
  NEEDS_TOOL("nvcc");
  const CommandResult result =
      sanitized({"sh", "-c", R"(cd /; "$0" race & "$0" race; wait)", cuda_program(source)});
  INFO(result.err);
  CHECK(occurrences(result.err, "[race]\n") == 1);
  CHECK(has(result.err, "[race]\n    tile[threadIdx.x] = data[threadIdx.x];"));
  CHECK(has(result.err, place_of(source, "// The write.") + " was found in 6 launches"));
  CHECK(has(result.err, "10 launches of 3 kernels: 2 errors, 0 warnings, 0 allowed"));
  CHECK(!has(result.err, "-lineinfo"));
  CHECK(result.status == 1);
}

TEST_CASE("SARIF has the user's line, the other access and its calls") {
  NEEDS_TOOL("nvcc");
  const TempFolder folder;
  const std::string sarif = folder.path() / "out.sarif";
  sanitized({cuda_program(source), "race"}, {"--findings", sarif});
  const Json race = race_in(sarif);
  CHECK(place_in(race.at("locations").at(0)) == place_of(source, "// The write."));
  CHECK(place_in(race.at("relatedLocations").at(0)) == place_of(source, "// The read."));
  const Json& calls = race.at("stacks").at(1).at("frames");
  CHECK(place_in(calls.at(0).at("location")) == place_of(source, "// The read."));
  CHECK(place_in(calls.at(1).at("location")) == place_of(source, "// The call."));
  CHECK(has(race.at("message").at("text"), "found in 3 launches"));
}

TEST_CASE("the option --allow drops and counts findings, but not one that ends a launch") {
  NEEDS_TOOL("nvcc");
  const std::string program = cuda_program(source);
  const CommandResult allowed =
      sanitized({program, "race"}, {"--allow", "race:reverse.cu", "--allow", "uninitialized"});
  CHECK(allowed.err == "warpsmith: 5 launches of 3 kernels: 0 errors, 0 warnings, 2 allowed\n");
  CHECK(allowed.status == 0);
  CHECK(sanitized({program, "race"}, {"--allow", "race:other.cu", "--allow", "uninitialized"})
            .status == 1);

  const CommandResult fatal = sanitized({program, "overrun"}, {"--allow", "out-of-bounds"});
  CHECK(fatal.out == "cudaErrorIllegalAddress\n");
  CHECK(has(fatal.err, place_of(source, "// The overrun.")));
  CHECK(fatal.status == 1);
}

TEST_CASE("the option --kernel limits the checks by either form of the name") {
  NEEDS_TOOL("nvcc");
  const Words command = {cuda_program(source), "race"};
  CHECK(sanitized(command, {"--kernel", "reverse<false>"}).status == 1);
  CHECK(sanitized(command, {"--kernel", "^_Z7reverseILb0"}).status == 1);

  const CommandResult others = sanitized(command, {"--kernel", "^twice|<true>"});
  CHECK(has(others.err, "5 launches (3 not checked) of 3 kernels: 0 errors, 0 warnings"));
  CHECK(others.status == 0);

  const CommandResult none = sanitized({command[0]}, {"--kernel", "thrice"});
  CHECK(none.out == "126 0\n");
  CHECK(has(none.err, "--kernel 'thrice' matched no kernel, so nothing was checked [unchecked]"));
  CHECK(has(none.err, "the program launched twice(int*)"));
}

TEST_CASE("the option --budget reaches the program") {
  NEEDS_TOOL("nvcc");
  CHECK(has(sanitized({cuda_program(source)}, {"--budget", "1"}).err, "[deadlock]"));
}

TEST_CASE("a program that is killed loses no finding") {
  NEEDS_TOOL("nvcc");
  const CommandResult result = sanitized({cuda_program(source), "race", "crash"});
  CHECK(has(result.err, "[race]"));
  CHECK(has(result.err, "signal 9"));
  CHECK(result.status == 1);
}

TEST_CASE("a signal reaches the program, and the findings so far are written") {
  NEEDS_TOOL("nvcc");
  const TempFolder folder;
  const std::string sarif = folder.path() / "out.sarif";
  // The shell's parent is the command. It is signalled once the program has said that it is ready.
  const char* script =
      R"(mkfifo "$2"; (read word <"$2"; kill -$1 $PPID) & exec "$0" $3 pause >"$2")";
  const auto interrupt = [&](const std::string& signal, const std::string& step) {
    return sanitized(
        {"sh", "-c", script, cuda_program(source), signal, folder.path() / ("pipe" + step), step},
        {"--findings", sarif});
  };
  CHECK(interrupt("TERM", "").status == 143);
  const CommandResult result = interrupt("TERM", "race");
  CHECK(has(result.err, "3 launches of 1 kernel: 2 errors"));
  CHECK(race_in(sarif).at("level") == "error");
}

TEST_CASE("the findings file is written while the program still runs") {
  NEEDS_TOOL("nvcc");
  const TempFolder folder;
  const std::string sarif = folder.path() / "out.sarif";
  const char* script =
      R"("$0" race; until grep -q '"race"' "$1/out.sarif"; do sleep 0.1; done; echo seen)";
  const Words command = {"timeout", "300", "sh", "-c", script, cuda_program(source), folder.path()};
  CHECK(sanitized(command, {"--findings", sarif}).out.ends_with("seen\n"));
}

TEST_CASE("a program that cannot report does not pass") {
  NEEDS_TOOL("nvcc");
  const TempFolder folder;
  const CommandResult result = sanitized(
      {"sh", "-c", R"(rm "$1"/warpsmith-*; "$0" race)", cuda_program(source), folder.path()}, {},
      {"TMPDIR=" + folder.path().string()});
  CHECK(has(result.err, "cannot report to 'warpsmith sanitize'"));
  CHECK(result.status == 2);
}

TEST_CASE("without line information, the advice comes once") {
  NEEDS_TOOL("nvcc");
  const std::string program = built_by_nvcc({sanitize_source(source), "-cudart", "shared"});
  const CommandResult result = sanitized({program, "race", "overrun"});
  INFO(result.err);
  CHECK(occurrences(result.err, "compile with -lineinfo") == 1);
  CHECK(has(result.err, "in the kernel twice(int*)"));
  CHECK(result.status == 1);
}

}  // namespace
}  // namespace warpsmith::test
