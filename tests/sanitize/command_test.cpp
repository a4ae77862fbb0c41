// How the command starts a program and passes on its result. These need no CUDA.
#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

CommandResult sanitized_script(const std::string& script, const Words& options = {},
                               const Words& environment = {}) {
  return sanitized({"sh", "-c", script}, options, environment);
}

TEST_CASE("the program keeps its arguments, its input, its output and its status") {
  const CommandResult result = sanitized({"sh", "-c", R"(printf '<%s>' "$@"; cat; exit 7)", "sh",
                                          "[a,b]", "", "--", "--seed", "++", "run", "a b"},
                                         {}, {}, "input");
  CHECK(result.out == "<[a,b]><><--><--seed><++><run><a b>input");
  CHECK(result.status == 7);
  CHECK(has(result.err, "the program exited with status 7"));
}

TEST_CASE("the dashes before the program are optional") {
  const CommandResult result =
      run_with({"ASAN_OPTIONS=detect_leaks=0"}, "warpsmith",
               {"sanitize", "--seed", "3", "echo", "[a,b]", "--seed", "--", "x"});
  CHECK(result.out == "[a,b] --seed -- x\n");
  CHECK(result.status == 0);
}

TEST_CASE("a program that a signal ends gives 128 plus the signal") {
  const CommandResult result = sanitized_script("kill -KILL $$");
  CHECK(result.status == 137);
  CHECK(has(result.err, "signal 9 (Killed) ended the program"));
}

TEST_CASE("the program ignores the same signals as it would alone") {
  const Words show = {"grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"};
  CHECK(sanitized(show).out == run_command(show).out);
}

TEST_CASE("a run with no kernel says so, and can be made to fail") {
  const CommandResult result = sanitized({"true"});
  CHECK(result.status == 0);
  CHECK(result.err ==
        "warpsmith: warning: no kernel ran, so nothing was checked [unchecked]\n"
        "warpsmith: 0 launches of 0 kernels: 0 errors, 1 warning, 0 allowed\n");
  CHECK(sanitized({"true"}, {"--deny", "unchecked"}).status == 1);
}

TEST_CASE("the substitutes come first on the library path, which is otherwise kept") {
  const std::string ours = fs::canonical(WARPSMITH_SUBSTITUTES_DIR);
  const std::string show = "echo $LD_LIBRARY_PATH";
  CHECK(sanitized_script(show, {}, {"LD_LIBRARY_PATH=/a:/b"}).out == ours + ":/a:/b\n");
  CHECK(sanitized_script(show, {}, {"LD_LIBRARY_PATH="}).out == ours + "\n");
}

TEST_CASE("a mistake on the command line is an error before the program runs") {
  const TempFolder folder;
  const std::string trace = folder.path() / "ran";
  const auto check_refused = [&](Words options, std::string_view message) {
    options.insert(options.begin(), "sanitize");
    options.insert(options.end(), {"--", "touch", trace});
    check_failure(options, 2, message);
    CHECK(!fs::exists(trace));
  };
  check_refused({"--kernel", "a("}, "--kernel 'a(' is not a regular expression");
  check_refused({"--allow", "racee"}, "did you mean 'race'?");
  check_refused({"--target", "sm_91"}, "sm_91");
  check_refused({"--target", "gfx942"}, "needs an NVIDIA target");
  check_refused({"--kernal", "a"}, "sanitize has no option '--kernal'");
  check_refused({"--findings", folder.path() / "missing/f.sarif"}, "cannot write");
  check_refused({"--findings", folder.path()}, "cannot write");
  check_refused({"--findings", trace}, "would replace its input");
}

TEST_CASE("a program that cannot be run is named, and the findings file is left alone") {
  const TempFolder folder;
  const std::string text = folder.write("text", "words");
  check_failure({"sanitize"}, 2, "name the program to run");
  check_failure({"sanitize", "--"}, 2, "name the program to run");
  check_failure({"sanitize", "--", "no-such-program"}, 2, "it is not on the PATH");
  check_failure({"sanitize", "--", text}, 2, "it is not executable");
  check_failure({"sanitize", "--findings", text, "--", "./missing"}, 2, "no such file");
  CHECK(read_file(text) == "words");
}

TEST_CASE("a run leaves no temporary file") {
  const TempFolder folder;
  const CommandResult result =
      sanitized_script("ls \"$TMPDIR\"", {}, {"TMPDIR=" + folder.path().string()});
  CHECK(result.out.starts_with("warpsmith-sanitize-"));
  CHECK(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace warpsmith::test
