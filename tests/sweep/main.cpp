// Prints each line on which `check` and ptxas disagree, for whoever is mending the spec.
#include <exception>

#include <fmt/core.h>

#include "sweep/sweep.hpp"
#include "warpsmith/support/text.hpp"

namespace {

using namespace warpsmith;

int run(std::vector<std::string_view> arguments) {
  const bool is_deep = std::erase(arguments, "--machine-code") > 0;
  arguments.resize(std::max<std::size_t>(arguments.size(), 3));
  const auto seed = parse_number<std::uint32_t>(arguments[0]);
  const auto rounds = parse_number<int>(arguments[1]);
  if (!seed || !rounds || arguments.size() > 3) {
    fmt::print(stderr, "usage: warpsmith-sweep SEED ROUNDS [OPCODE] [--machine-code]\n");
    return 2;
  }
  const std::vector<sweep::Line> lines = sweep::sample(*seed, *rounds, arguments[2]);
  const auto found =
      sweep::disagreements(lines, is_deep ? sweep::Depth::machine_code : sweep::Depth::front_end);
  for (const sweep::Disagreement& disagreement : found) {
    fmt::print("{}\n", to_string(disagreement));
  }
  fmt::print("check and ptxas agree on {} of {} lines\n", lines.size() - found.size(),
             lines.size());
  return found.empty() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
  }
}
