// The ways in which a user can build a program.
#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* source = "command/reverse.cu";

TEST_CASE("a program for Blackwell alone gets its target, or is told which to pass") {
  NEEDS_TOOL("nvcc");
  const std::string program = cuda_program(source, {"-arch=sm_100a"});
  const CommandResult alone = sanitized({program});
  CHECK(alone.out == "126 0\n");
  CHECK(has(alone.err, "the target is sm_100a"));

  for (const CommandResult& result :
       {sanitized({program}, {"--target", "sm_90a"}), sanitized({"env", program})}) {
    CHECK(result.out == "cudaErrorNoKernelImageForDevice\n");
    CHECK(has(result.err, "has PTX for sm_100 or sm_100a, which sm_90a cannot run [target]"));
    CHECK(has(result.err, "pass --target sm_100a"));
    CHECK(result.status == 1);
  }
}

TEST_CASE("a program with only machine code is told what to build") {
  NEEDS_TOOL("nvcc");
  const CommandResult result = sanitized({built_by_nvcc(
      {sanitize_source(source), "-cudart", "shared", "-gencode=arch=compute_90a,code=sm_90a"})});
  CHECK(has(result.err, "has no PTX"));
  CHECK(has(result.err, "-gencode arch=compute_90a,code=compute_90a"));
  CHECK(result.status == 1);
}

TEST_CASE("machine code with line information runs, and has source lines") {
  NEEDS_TOOL("nvcc");
  const std::string program = cuda_program(source, {"-gencode=arch=compute_90a,code=sm_90a"});
  CHECK(sanitized({program}).out == "126 0\n");
  const CommandResult result = sanitized({program, "race"});
  CHECK(has(result.err, place_of(source, "// The write.") + ": error: "));
  CHECK(has(result.err, place_of(source, "// The read.") + ", in mirrored"));
  CHECK(has(result.err, place_of(source, "// The call.")));
}

TEST_CASE("separately compiled files are linked, each with its own private names") {
  NEEDS_TOOL("nvcc");
  const std::string program =
      cuda_program("command/linked_main.cu",
                   {sanitize_source("command/linked_part.cu"), "-rdc=true", "-arch=sm_100a"});
  const CommandResult result = sanitized({program});
  INFO(result.err);
  CHECK(result.out == "part says two\nmain says one\n1134\n");
  CHECK(result.status == 0);

  const CommandResult overrun = sanitized({program, "overrun"});
  CHECK(has(overrun.err, place_of("command/linked_part.cu", "// The overrun.")));
  CHECK(has(overrun.err, place_of("command/linked_main.cu", "look_up(out")));
}

TEST_CASE("neither DT_RPATH nor a script's library path brings back the real runtime") {
  NEEDS_TOOL("nvcc");
  // The loader would stop at these files, which are not libraries.
  const std::string folder = WARPSMITH_PROGRAMS_DIR "/toolkit";
  std::filesystem::create_directories(folder);
  for (const char* name : {"/libcudart.so.12", "/libcudart.so.13"}) {
    write_file(folder + name, std::string(4096, 'x'));
  }
  const std::string program =
      cuda_program(source, {"-Xlinker", "--disable-new-dtags,-rpath," + folder});
  REQUIRE(run_command({program}).status == 127);
  CHECK(sanitized({program}).out == "126 0\n");
  CHECK(sanitized({"env", "LD_LIBRARY_PATH=" + folder, cuda_program(source)}).out == "126 0\n");
}

TEST_CASE("a program that is built with ASan runs") {
  NEEDS_TOOL("nvcc");
  SKIP_UNLESS(!is_under_address_sanitizer(), "a process cannot have two copies of ASan");
  CHECK(sanitized({cuda_program(source, {"-Xcompiler", "-fsanitize=address"})}).out == "126 0\n");
}

}  // namespace
}  // namespace warpsmith::test
