#include "harness/lifted.hpp"

#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

std::vector<std::string> run_lifted(const std::vector<std::string>& lifted,
                                    const std::string& language,
                                    const std::string& text_of_module) {
  const TempFolder folder;
  std::string program =
      "#include <iostream>\n#include \"warpsmith/" + language + "/builder.hpp\"\n";
  std::string calls;
  for (std::size_t i = 0; i < lifted.size(); ++i) {
    const std::string name = "m" + std::to_string(i);
    program += "namespace " + name + " {\n#include \"" + folder.write(name + ".cpp", lifted[i]) +
               "\"\n}\n";
    calls += "{ auto module = " + name + "::build_module();\n";
    calls += "std::cout << " + text_of_module + " << '\\f'; }\n";
  }
  const std::string binary = (folder.path() / "program").string();
  const CommandResult compiled = run_command(
      {WARPSMITH_COMPILER, folder.write("all.cpp", program + "int main() {\n" + calls + "}\n"),
       "-o", binary, std::string("@") + WARPSMITH_USER_FLAGS});
  INFO(compiled.err.substr(0, 4000));
  REQUIRE(compiled.status == 0);
  const CommandResult ran = run_command({binary});
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  const std::vector<std::string_view> modules = split(ran.out, '\f');
  return {modules.begin(), modules.end() - 1};
}

}  // namespace warpsmith::test
