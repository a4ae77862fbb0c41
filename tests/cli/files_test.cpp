// What the command line does to files: it writes them, walks folders of them, and bounds them.
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/running.hpp"
#include "harness/texts.hpp"
#include "warpsmith/kernels/tuning.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* good_ptx =
    ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n";
constexpr const char* bare_launch =
    R"({"kernel": "k", "grid": [1], "block": [32], "buffers": {}, "args": []})";

// Runs a script in the folder, where `ws` is the command line.
CommandResult shell(const TempFolder& folder, const std::string& script) {
  const CommandResult result = run_command(
      {"env", "-C", folder.path(), no_gpu, "sh", "-c",
       fmt::format(R"(ws() {{ "{}/warpsmith" "$@"; }}; {})", WARPSMITH_BINARY_DIR, script)});
  UNSCOPED_INFO(script << "\n" << result.out << result.err);
  return result;
}

void put(const TempFolder& folder, const fs::path& name, std::string_view bytes) {
  fs::create_directories((folder.path() / name).parent_path());
  folder.write(name, bytes);
}

std::ptrdiff_t count_entries(const TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

std::string amdgcn_saxpy() {
  return read_file(source_path("tests/data/embedding/saxpy.s"));
}

TEST_CASE("a rewritten file keeps its mode and the links to it") {
  const TempFolder folder;
  const fs::path file = folder.path() / std::string(255, 'f');
  const fs::path link = folder.path() / "link";
  fs::create_symlink(file.filename(), link);
  write_file(link, "first");
  fs::permissions(file, fs::perms(0640));
  write_file(link, "second");
  CHECK(fs::is_symlink(link));
  CHECK(read_file(file) == "second");
  CHECK(fs::status(file).permissions() == fs::perms(0640));

  fs::permissions(file, fs::perms(0444));
  CHECK(has(error_of([&] { write_file(link, "third"); }).message, "Permission denied"));
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK(has(error_of([&] { write_file(folder.path() / "loop", ""); }).message, "cannot write"));
  CHECK(read_file(file) == "second");
  CHECK(count_entries(folder) == 3);
}

TEST_CASE("a failed write keeps the old file and leaves no draft") {
  for (const char* command : {"layout mma.m16n8k16.a --svg", "bench gemm --list --json",
                              "compile softmax --target sm_80 --text-only -o"}) {
    const TempFolder folder;
    const std::string path = folder.write("out", "old");
    CHECK(shell(folder, fmt::format("ulimit -f 1; ws {} out", command)).status == 2);
    CHECK(read_file(path) == "old");
    CHECK(count_entries(folder) == 1);
  }
}

TEST_CASE("a pipe and an open descriptor are written to and not replaced") {
  const TempFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(pipe, "text");
  std::string got(4, ' ');
  CHECK(read(reader, got.data(), got.size()) == 4);
  close(reader);
  CHECK(got == "text");
  CHECK(fs::is_fifo(pipe));

  // The link is what /dev/stdout is.
  fs::create_symlink("/proc/self/fd/1", folder.path() / "stdout");
  shell(folder, "{ echo before; ws layout mma.m16n8k16.a --svg stdout; echo after; } >log");
  const std::string log = read_file(folder.path() / "log");
  CHECK(log.starts_with("before\n<"));
  CHECK(log.ends_with("</svg>\nafter\n"));
  const std::string out =
      shell(folder, fmt::format("export {}; unset CUDA_VISIBLE_DEVICES; ws bench softmax swiglu "
                                "--shape 2x64 --json stdout | grep -c '\"results\"'",
                                stand_in))
          .out;
  CHECK(out == "1\n");
}

TEST_CASE("no output replaces an input or another output") {
  const TempFolder folder;
  folder.write("k.s", ".include \"defs.inc\"\n" + amdgcn_saxpy());
  folder.write("defs.inc", ".set N, 1");
  folder.write("t.json", R"({"version": 2, "choices": []})");
  fs::create_symlink("k.s", folder.path() / "soft");
  fs::create_hard_link(folder.path() / "k.s", folder.path() / "hard");
  fs::create_symlink("new", folder.path() / "to_new");
  for (const char* arguments : {"k.s -o soft", "soft -o ./hard", "- -o k.s <k.s", "k.s -o defs.inc",
                                "k.s --signature t.json -o t.json"}) {
    CHECK(
        has(shell(folder, fmt::format("ws compile --target gfx942 --text-only {}", arguments)).err,
            "would replace its input"));
  }
  for (const char* command :
       {"bench gemm --tuning t.json --json ./t.json", "tune gemm -o t.json --json t.json",
        "tune gemm -o new --json to_new"}) {
    CHECK(has(shell(folder, fmt::format("ws {}", command)).err, "would replace its input"));
  }
  CHECK(has(shell(folder, "ws bench gemm --json new --svg to_new").err, "are the same file"));
  CHECK(count_entries(folder) == 6);
}

TEST_CASE("writers of one tuning file keep each other's choices") {
  const TempFolder folder;
  const fs::path path = folder.path() / "tuning.json";
  const auto add = [&](int problem) {
    kernels::Tuning one;
    one.set({}, {"kernel", std::to_string(problem)}, "best");
    one.add_to(path);
  };
  std::array<std::future<void>, 16> writers;
  for (int i = 0; i < std::ssize(writers); ++i) {
    writers.at(i) = std::async(std::launch::async, add, i);
  }
  std::ranges::for_each(writers, &std::future<void>::get);
  const kernels::Tuning all = kernels::Tuning::read(path);
  for (int i = 0; i < std::ssize(writers); ++i) {
    CHECK(all.find({}, {"kernel", std::to_string(i)}).has_value());
  }
}

TEST_CASE("a broken standard output fails and a broken standard error does not") {
  const TempFolder folder;
  folder.write("k.ptx", good_ptx);
  folder.write("bad.ptx", "bad");
  for (const char* command : {"--version", "fmt k.ptx", "isa", "check k.ptx"}) {
    CHECK(shell(folder, fmt::format("ws {} >&-", command)).status == 2);
    CHECK(shell(folder, fmt::format("ulimit -f 0; ws {} >full", command)).status == 2);
  }
  CHECK(shell(folder, "ws check bad.ptx 2>&-").status == 1);
  CHECK(shell(folder, "ws check missing.ptx 2>&-").status == 2);
  CHECK(shell(folder, "ws compile k.ptx --target sm_80 --text-only -o k.wsb 2>&-").status == 0);
  CHECK(has(shell(folder, "ws check - <&-").err, "cannot read '<stdin>'"));
}

TEST_CASE("a walk takes any letter case and follows links and goes on") {
  const TempFolder folder;
  put(folder, "in/A.PTX", good_ptx);
  put(folder, "in/deep/er/b.S", amdgcn_saxpy());
  put(folder, "outside/c.Ptx", good_ptx);
  REQUIRE(shell(folder, "mkdir empty; cd in; ln -s ../outside out; ln -s . self; ln -s loop loop")
              .status == 0);
  const CommandResult whole = shell(folder, "ws check in");
  CHECK(whole.status == 0);
  CHECK(whole.out == "3 files: 0 errors, 0 warnings\n");
  CHECK(has(whole.err, "skipping the link 'in/loop'"));

  const CommandResult broken =
      shell(folder, "ln -s gone in/gone.ptx; mkfifo in/pipe.s; ws roundtrip empty in");
  CHECK(broken.status == 2);
  CHECK(broken.out.ends_with("\n3 passed, 3 failed\n"));
  CHECK(has(broken.err, "no .ptx or .s file in 'empty'"));
}

TEST_CASE("a walk reports a folder that it may not read") {
  // Without these capabilities, root obeys permissions too.
  Words command;
  if (geteuid() == 0) {
    NEEDS_TOOL("setpriv");
    command = {"setpriv", "--bounding-set=-dac_override,-dac_read_search"};
    SKIP_UNLESS(run_command({command[0], command[1], "true"}).status == 0,
                "root cannot give up its capabilities here");
  }
  const TempFolder folder;
  put(folder, "closed/a.ptx", good_ptx);
  put(folder, "open/b.ptx", good_ptx);
  command.insert(command.end(), {WARPSMITH_BINARY_DIR "/warpsmith", "roundtrip", folder.path()});
  fs::permissions(folder.path() / "closed", fs::perms::none);
  const CommandResult result = run_command(command);
  fs::permissions(folder.path() / "closed", fs::perms::owner_all);
  CHECK(result.status == 2);
  CHECK(result.out.ends_with("\n1 passed, 1 failed\n"));
  CHECK(has(result.err, "closed': Permission denied"));
}

TEST_CASE("run finds nested cases and passes over no kernel in silence") {
  const TempFolder folder;
  for (const char* name : {"a/launch.json", "a/in/ner/Launch.JSON", "both/launch.json"}) {
    put(folder, name, bare_launch);
  }
  for (const char* name : {"a/kernel.ptx", "a/in/ner/KERNEL.PTX", "both/kernel.ptx",
                           "both/Kernel.S", "lone/kernel.ptx", "stray.ptx"}) {
    put(folder, name, good_ptx);
  }
  const CommandResult result = shell(folder, "ws run .");
  CHECK(result.status == 1);
  CHECK(result.out.ends_with("2 passed, 2 failed\n"));
  CHECK(has(result.err, "'./a/in/ner' compares nothing"));
  CHECK(has(result.err, "./both: error: this case has both Kernel.S and kernel.ptx"));
  CHECK(has(result.err, "./lone: error: this case has no launch.json"));
  CHECK(has(result.err, "skipping './stray.ptx'"));
  CHECK(shell(folder, "cd a/in/ner; ws run Launch.JSON").status == 0);
  CHECK(shell(folder, "mkdir empty; ws run empty").status == 2);
}

void check_limit(const TempFolder& folder, const std::string& command) {
  const CommandResult result = shell(folder, command);
  CHECK((result.status == 1 && has(result.err, "[limit]")));
}

TEST_CASE("an oversized file is refused before it is read") {
  const TempFolder folder;
  const std::string huge = folder.write("huge", "");
  fs::resize_file(huge, std::uintmax_t{1} << 43U);
  folder.write("k.ptx", good_ptx);
  folder.write("k.s", ".include \"huge\"\n" + amdgcn_saxpy());
  folder.write("zeros.s", amdgcn_saxpy() + ".data\n.zero 1 << 40\n");
  put(folder, "kernel/launch.json", bare_launch);
  put(folder, "data/launch.json", replaced(bare_launch, "{}", R"({"a": {"file": "../huge"}})"));
  fs::create_symlink(huge, folder.path() / "kernel/kernel.ptx");
  fs::create_symlink(huge, folder.path() / "huge.json");
  for (const char* command : {"fmt huge", "lift - <huge", "check k.s", "run kernel", "run data",
                              "run huge.json", "bench gemm --tuning huge", "tune gemm -o huge",
                              "compile zeros.s --target gfx942 --text-only -o out",
                              "compile k.ptx --target sm_80 --signature huge -o out"}) {
    check_limit(folder, fmt::format("ws {}", command));
  }
}

TEST_CASE("what a case or a kernel asks for is bounded") {
  const auto check_case = [](const std::string& name, const std::string& text,
                             const std::string& launch) {
    const TempFolder folder;
    folder.write(name, text);
    folder.write("launch.json", launch);
    check_limit(folder, "ws run .");
  };
  check_case("kernel.ptx", good_ptx,
             replaced(bare_launch, "{}", R"({"a": {"bytes": 18446744073709551615}})"));
  for (const char* space : {"local", "shared", "global", "const"}) {
    const std::string array = fmt::format(".{} .b8 a[5000000000];", space);
    const std::string use = " .reg .b64 p; mov.u64 p, a;";
    check_case("kernel.ptx",
               std::string_view(space) == "local"
                   ? replaced(good_ptx, "ret;", array + use)
                   : replaced(replaced(good_ptx, "ret;", use), ".entry", array + " .entry"),
               bare_launch);
  }
  const std::string launch = replaced(bare_launch, R"("k")", R"("saxpy")");
  const std::string scratch = replaced(
      replaced(amdgcn_saxpy(), ".private_segment_fixed_size: 0",
               ".private_segment_fixed_size: 2000000000"),
      ".end_amdhsa_kernel", ".amdhsa_private_segment_fixed_size 2000000000\n.end_amdhsa_kernel");
  for (const std::string& text :
       {scratch, replaced(amdgcn_saxpy(), "segment_size: 28", "segment_size: 4000000000"),
        amdgcn_saxpy() + ".bss\n.rept 100\n.zero 1000000000\n.endr\n",
        amdgcn_saxpy() + ".data\n.fill 1000000000, 8, 1\n"}) {
    check_case("kernel.s", text, launch);
  }
  check_limit({}, fmt::format("export {}; unset CUDA_VISIBLE_DEVICES; "
                              "ws bench gemm --shape 20000000x8x20000000",
                              stand_in));
  check_limit({}, "ws emit attention --target sm_90a --shape 1048576x1048576x1048576x128");
}

TEST_CASE("compile with no assembler refuses the targets that ptxas does") {
  const TempFolder folder;
  for (const auto& [own, wanted, status] : {std::tuple("sm_80", "sm_75", 1),
                                            {"sm_80", "sm_90a", 0},
                                            {"sm_90a", "sm_90", 1},
                                            {"sm_90a", "sm_100a", 1},
                                            {"sm_100f", "sm_103", 0},
                                            {"sm_100f", "sm_120", 1}}) {
    folder.write("k.ptx", replaced(replaced(good_ptx, "sm_80", own), "8.0", "9.0"));
    const std::string command = fmt::format("ws compile k.ptx --target {} -o k.wsb", wanted);
    CHECK(shell(folder, command + " --text-only").status == status);
    if (has_tool("ptxas")) {
      CHECK(shell(folder, command).status == status);
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
