#include "warpsmith/support/language.hpp"

#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("the extension decides a file's language, then the target, then the text") {
  CHECK(language_of(".version 8.0", "KERNEL.S", "sm_80") == Language::amdgcn);
  CHECK(language_of("s_endpgm", "k.Ptx", "gfx942") == Language::ptx);
  CHECK(language_of(".version 8.0", "k.txt", "gfx1100") == Language::amdgcn);
  CHECK(language_of("s_endpgm", "", "sm_80") == Language::ptx);
  CHECK(language_of("\xEF\xBB\xBF\ts_endpgm\r\n") == Language::amdgcn);
  CHECK(language_of("") == Language::ptx);
}

TEST_CASE("a comment does not change a module's language") {
  CHECK(language_of("/*\nv_scale is a register\n*/\n.version 8.0\n") == Language::ptx);
  CHECK(language_of("// Ported from code with .amdhsa_kernel\n.version 8.0\n") == Language::ptx);
  CHECK(language_of("/*\n.entry point\n*/\n.version \"1\"\n.amdgcn_target \"x\"") ==
        Language::amdgcn);
}

}  // namespace
}  // namespace warpsmith::test
