// Prints each line on which `check` and ptxas disagree, for whoever is mending the spec.
#include <exception>

#include <fmt/core.h>

#include "sweep/sweep.hpp"
#include "warpsmith/support/text.hpp"

namespace {

using namespace warpsmith;

int report(const sweep::Comparison& comparison, std::size_t total, std::string_view noun) {
  const std::size_t differing = comparison.disagreements.size();
  const std::size_t excused = comparison.for_older_ptxas.size();
  if (excused != 0) {
    fmt::print("ptxas 13.0 accepts these, so check does too:\n{}\n",
               to_string(comparison.for_older_ptxas));
  }
  fmt::print("{}check and {} agree on {} of {} {}; on {} more, check follows ptxas 13.0\n",
             to_string(comparison.disagreements), sweep::newest_ptxas, total - differing - excused,
             total, noun, excused);
  return differing == 0 ? 0 : 1;
}

int run(std::vector<std::string_view> arguments) {
  const bool is_deep = std::erase(arguments, "--machine-code") > 0;
  const bool is_of_modules = std::erase(arguments, "--directives") > 0;
  arguments.resize(std::max<std::size_t>(arguments.size(), 3));
  const auto seed = parse_number<std::uint32_t>(arguments[0]);
  const auto rounds = parse_number<int>(arguments[1]);
  if (!seed || !rounds || arguments.size() > 3) {
    fmt::print(stderr,
               "usage: warpsmith-sweep SEED ROUNDS [OPCODE] [--machine-code]\n"
               "       warpsmith-sweep SEED ROUNDS --directives\n");
    return 2;
  }
  if (is_of_modules) {
    const std::vector<sweep::SmallModule> modules = sweep::sample_modules(*seed, *rounds);
    return report(sweep::compare(modules), modules.size(), "modules");
  }
  const std::vector<sweep::Line> lines = sweep::sample(*seed, *rounds, arguments[2]);
  const sweep::Depth depth = is_deep ? sweep::Depth::machine_code : sweep::Depth::front_end;
  return report(sweep::compare(lines, depth), lines.size(), "lines");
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
