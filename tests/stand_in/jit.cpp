#include "stand_in/jit.hpp"

#include "runtime/cuda/cuda_target.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;

// What follows a directive of the header.
std::string header_word(const ptx::Module& module, std::string_view directive) {
  const ptx::Node found = ptx::find_directive(module.root(), directive);
  return found && found.first().next() ? std::string(found.first().next().text()) : "";
}

// PTX runs on its own GPU and on later ones, unless its target has a suffix.
bool runs_here(const std::string& target) {
  const int sm = std::stoi(target.substr(target.find('_') + 1));
  const int gpu = compute_capability();
  if (target.ends_with('a')) {
    return sm == gpu;
  }
  return sm <= gpu && (!target.ends_with('f') || sm / 10 == gpu / 10);
}

Compilation compile_with(const std::string& ptxas, const std::string& text) {
  const std::string architecture = "-arch=" + cuda::architecture_of(compute_capability());
  const CommandResult result =
      run_command({ptxas, "-v", architecture, "-o", "/dev/null", "/proc/self/fd/0"}, text);
  if (result.status != 0) {
    return {invalid_ptx, result.err};
  }
  std::string_view before = result.err;
  cut(before, " bytes stack frame");
  return {.log = setting("STAND_IN_JIT_IS_CACHED").empty() ? result.err : "",
          .local_bytes = parse_number<int>(before.substr(before.rfind(' ') + 1)).value_or(0)};
}

}  // namespace

Compilation compile(const std::string& text) {
  const ptx::Module module = ptx::parse(text);
  std::string version = header_word(module, ".version");
  std::erase(version, '.');
  if (parse_number<int>(version) > newest_ptx_version()) {
    return {cuda::error_unsupported_ptx_version};
  }
  const std::string target = header_word(module, ".target");
  if (!target.empty() && !runs_here(target)) {
    return {invalid_ptx, "ptxas fatal   : .target " + target + " does not run here"};
  }
  const std::string ptxas = setting("STAND_IN_PTXAS");
  return ptxas.empty() ? Compilation() : compile_with(ptxas, text);
}

}  // namespace stand_in
