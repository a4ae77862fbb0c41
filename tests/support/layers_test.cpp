// The build's layers: a file of src/ cannot include a header of a layer above its own.
#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

// Preprocesses one #include with the include path that the build gives to a target.
bool can_include(const std::string& target, const std::string& header) {
  const std::string flags = WARPSMITH_INCLUDE_PATHS "/" + target + ".txt";
  const CommandResult result = run_command(
      {WARPSMITH_COMPILER, "-std=c++20", "-E", "-o/dev/null", "@" + flags, "-xc++", "-"},
      "#include <" + header + ">\n");
  INFO(result.err);
  CHECK((result.status == 0 || has(result.err, header)));
  return result.status == 0;
}

TEST_CASE("a layer sees the headers of the layers below it") {
  CHECK(can_include("warpsmith_runtime", "interp/interpreter.hpp"));
  CHECK(can_include("warpsmith_tile", "warpsmith/ptx/builder.hpp"));
  CHECK(can_include("warpsmith_kernels", "warpsmith/runtime/kernel.hpp"));
}

TEST_CASE("an include of a layer above or beside fails to compile") {
  CHECK_FALSE(can_include("warpsmith_support", "ptx/ir/lexer.hpp"));
  CHECK_FALSE(can_include("warpsmith_support", "warpsmith/ptx/ir.hpp"));
  CHECK_FALSE(can_include("warpsmith_ptx_ir", "warpsmith/ptx/check.hpp"));
  CHECK_FALSE(can_include("warpsmith_interp", "ptx/checker/spec.hpp"));
  CHECK_FALSE(can_include("warpsmith_tile", "warpsmith/runtime/device.hpp"));
  CHECK_FALSE(can_include("warpsmith_runtime", "warpsmith/ptx/builder.hpp"));
  CHECK_FALSE(can_include("warpsmith_runtime", "warpsmith/kernels/gemm.hpp"));
}

TEST_CASE("code outside src/ cannot include a private header") {
  for (const char* target :
       {"warpsmith_kernels", "warpsmith", "warpsmith_bench", "warpsmith_commands"}) {
    INFO(target);
    CHECK_FALSE(can_include(target, "support/bits.hpp"));
    CHECK_FALSE(can_include(target, "src/support/bits.hpp"));
  }
}

TEST_CASE("no file goes around the layers with a relative path") {
  for (const char* folder : {"src", "include", "kernels", "bench", "bindings", "tools"}) {
    for (const char* extension : {".cpp", ".hpp"}) {
      for (const std::filesystem::path& file : files_under(source_path(folder), extension)) {
        INFO(file);
        CHECK(read_file(file).find("#include \"../") == std::string::npos);
      }
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
