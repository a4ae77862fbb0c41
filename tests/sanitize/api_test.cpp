// What CUDA's calls do under `warpsmith sanitize`. The programs in api/ check the calls' results.
#include <fmt/core.h>

#include "sanitize/driver/model/errors.hpp"
#include "sanitize/sanitizing.hpp"

namespace warpsmith::test {
namespace {

struct Mistake {
  std::string name;  ///< Of the case, and in a comment on the line that the finding must name.
  std::string kind;
  std::string message;
};

// With BIND_NOW, a program starts only if every call that it links exists.
std::string api_program(const std::string& file, Words flags = {}) {
  flags.insert(flags.end(), {"-g", "-Xlinker=-z,now", "-lcuda"});
  return cuda_program("api/" + file, flags);
}

void check_correct(const Words& command, const Words& environment = {}) {
  const CommandResult result = sanitized(command, {}, environment);
  INFO(result.err);
  CHECK(result.out == "ok\n");
  CHECK(result.status == 0);
  CHECK_FALSE(has(result.err, "warning:"));
}

void check_mistakes(const std::string& file, const std::vector<Mistake>& mistakes,
                    const Words& flags = {}) {
  const std::string program = api_program(file, flags);
  for (const Mistake& mistake : mistakes) {
    const CommandResult result = sanitized({program, mistake.name});
    INFO(mistake.name << '\n' << result.out << result.err);
    CHECK(result.out.ends_with("ok\n"));
    CHECK(result.status == 1);
    CHECK(has(result.err, place_of("api/" + file, "// " + mistake.name)));
    CHECK(has(result.err, "[" + mistake.kind + "]"));
    CHECK(has(result.err, mistake.message));
    CHECK(result.err.find("error: ") == result.err.rfind("error: "));
  }
}

void check_compiles(const std::string& source) {
  const CommandResult result =
      run_command({"nvcc", "-std=c++20", "-Xcompiler=-fsyntax-only", "-x", "c++", "-c",
                   "/proc/self/fd/0", "-o", "/dev/null", "-I" + source_path("include").string(),
                   "-I" + source_path("tools").string(), "-I" + sanitize_source("")},
                  source);
  INFO(result.err);
  CHECK(result.status == 0);
}

TEST_CASE("memory of every kind is allocated, copied and described") {
  NEEDS_TOOL("nvcc");
  check_correct({api_program("memory.cu")});
  check_mistakes("memory.cu",
                 {{"copy_too_long", "out-of-bounds", "cudaMemcpy returned cudaErrorInvalidValue"},
                  {"wrong_way", "argument", "destination must be device memory"},
                  {"narrow_pitch", "argument", "do not fit in a pitch of 8"},
                  {"freed_twice", "use-after-free", "cudaFree returned"},
                  {"wrong_free", "argument", "device memory, which is released with cudaFree"},
                  {"past_symbol", "out-of-bounds", "does not fit in a variable of 16 bytes"},
                  {"no_symbol", "argument", "is not a __device__"},
                  {"texture_array", "unsupported", "does not support cudaMallocArray"}});
}

TEST_CASE("streams, events and graphs order work") {
  NEEDS_TOOL("nvcc");
  check_correct({api_program("streams.cu")});
  check_mistakes("streams.cu", {{"closed_early", "race", "a launch of 'set'"},
                                {"stale_stream", "argument", "the stream has been destroyed"},
                                {"missing_edge", "race", "a launch of 'add'"},
                                {"unjoined", "argument", "has waited for the work of the others"},
                                {"unsafe_call", "argument", "during a capture"},
                                {"call_in_callback", "argument", "must not call CUDA"}});
}

TEST_CASE("a per-thread default stream is not ordered with other streams") {
  NEEDS_TOOL("nvcc");
  const Words per_thread = {"--default-stream=per-thread"};
  check_correct({api_program("streams.cu"), "default_stream"});
  check_correct({api_program("streams.cu", per_thread)});
  check_mistakes("streams.cu", {{"default_stream", "race", "a launch of 'set'"}}, per_thread);
}

TEST_CASE("launches follow their kernel's attributes, and fail as on a GPU") {
  NEEDS_TOOL("nvcc");
  const std::string plug_in = cuda_program("api/plug_in.cu", {"-shared", "-Xcompiler=-fPIC"});
  check_correct({api_program("launches.cu")}, {"PLUG_IN=" + plug_in});
  check_mistakes("launches.cu",
                 {{"large_block", "launch", "cannot launch 'set(int*, int)': the block is"},
                  {"empty_grid", "launch", "the grid is (0, 1, 1)"},
                  {"no_opt_in", "launch", "cudaFuncAttributeMaxDynamicSharedMemorySize"},
                  {"ragged_cluster", "launch", "not a multiple of the cluster"},
                  {"large_grid", "launch", "fit on the device at once"},
                  {"odd_attribute", "unsupported", "launch attribute 7"},
                  {"wild_store", "out-of-bounds", "a write of 4 bytes"},
                  {"failed_assertion", "trap", "value > 0"}});
  CHECK(sanitized({api_program("launches.cu"), "failed_assertion"}).out == "the value is -4\nok\n");
  CHECK(sanitized({api_program("launches.cu"), "wild_store"}).out == "ok\n");
}

TEST_CASE("the driver's calls reach the runtime's device") {
  NEEDS_TOOL("nvcc");
  check_correct({api_program("driver.cu")});
  check_mistakes("driver.cu",
                 {{"no_context", "argument", "cuMemAlloc returned CUDA_ERROR_INVALID_CONTEXT"},
                  {"driver_block", "launch", "cuLaunchKernel returned CUDA_ERROR_INVALID_VALUE"},
                  {"bad_stride", "tensor-map", "a stride of 40 bytes"},
                  {"skipping_map", "unsupported", "skips elements"},
                  {"address_range", "unsupported", "does not support cuMemAddressReserve"}});
}

TEST_CASE("a call's finding names the calling function if the program has no debug information") {
  NEEDS_TOOL("nvcc");
  const CommandResult result = sanitized({cuda_program("api/memory.cu"), "wrong_free"});
  CHECK(has(result.err, "called from wrong_free(); build with -g"));
}

TEST_CASE("a separately compiled program runs, though nvcc links its device runtime into it") {
  NEEDS_TOOL("nvcc");
  const std::string program = cuda_program("api/memory.cu", {"-rdc=true"});
  check_correct({program});
  // Such a build gives the name of a static kernel a prefix.
  CHECK(has(sanitized({program, "static_kernel"}).err, "cannot launch 'clear(int*)'"));
}

TEST_CASE("a static runtime is told to link the shared one") {
  NEEDS_TOOL("nvcc");
  const CommandResult result =
      sanitized({built_by_nvcc({sanitize_source("api/memory.cu"), "-std=c++20"})});
  CHECK(result.status == 1);
  CHECK(has(result.err, "link it again with 'nvcc -cudart shared'"));
}

TEST_CASE("a call into cuBLAS is refused by name") {
  NEEDS_TOOL("nvcc");
  const std::string toolkit = run_command({"sh", "-c", "command -v nvcc"}).out;
  const auto folder = std::filesystem::canonical(trim(toolkit)).parent_path() / "../lib64";
  SKIP_UNLESS(std::filesystem::exists(folder / "libcublas.so"), "cuBLAS is not installed");
  const CommandResult result = sanitized({cuda_program("api/blas.cu", {"-lcublas"})}, {},
                                         {"LD_LIBRARY_PATH=" + folder.string()});
  CHECK(result.status == 1);
  CHECK(has(result.err, "libcublas"));
  CHECK(has(result.err, "cannot run on the CPU device"));
}

TEST_CASE("a program that embeds Warpsmith opens the substitute as its GPU") {
  const std::string program = WARPSMITH_BINARY_DIR "/warpsmith";
  const CommandResult result =
      sanitized({program, "run", "--device", "cuda", source_path("tests/data/h100/nvcc_saxpy")});
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK(has(result.err, "1 launch"));
}

TEST_CASE("the substitutes' declarations agree with NVIDIA's headers") {
  NEEDS_TOOL("nvcc");
  std::string source = "#include \"api/declarations.cuh\"\n";
  for (const sanitize::ErrorNames& error : sanitize::known_errors()) {
    for (const char* name : {error.driver, error.runtime}) {
      source += name == nullptr ? "" : fmt::format("static_assert({} == {});\n", name, error.code);
    }
  }
  check_compiles(source);
}

}  // namespace
}  // namespace warpsmith::test
