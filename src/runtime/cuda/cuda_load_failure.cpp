#include "runtime/cuda/cuda_load_failure.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "runtime/cuda/cuda_context.hpp"
#include "runtime/gpu/gpu_calls.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cuda {
namespace {

// Each PTX version, with the CUDA release that brought it, as the driver numbers those.
struct Release {
  std::string_view ptx;
  int cuda;
};

constexpr std::array<Release, 10> releases = {{{"8.0", 12000},
                                               {"8.1", 12010},
                                               {"8.2", 12020},
                                               {"8.3", 12030},
                                               {"8.4", 12040},
                                               {"8.5", 12050},
                                               {"8.6", 12070},
                                               {"8.7", 12080},
                                               {"8.8", 12090},
                                               {"9.0", 13000}}};

// Empty if the text has none, or is no PTX.
std::string stated_version(const std::string& text) {
  try {
    const ptx::Module module = ptx::parse(text);
    const ptx::Node directive = ptx::find_directive(module.root(), ".version");
    const std::vector<ptx::Node> words =
        directive ? ptx::items(directive) : std::vector<ptx::Node>();
    return words.empty() ? "" : std::string(words.back().text());
  } catch (const Error&) {
    return "";
  }
}

// Empty unless the version is what the driver objects to.
std::string explain_version(Result result, const std::string& text) {
  int installed = 0;
  const std::string stated = stated_version(text);
  if (stated.empty() || driver().cuDriverGetVersion(&installed) != success) {
    return "";
  }
  const auto* wanted = std::ranges::find(releases, stated, &Release::ptx);
  const bool is_known = wanted != releases.end();
  const bool is_newer = is_known && wanted->cuda > installed;
  if (result != error_unsupported_ptx_version && !is_newer) {
    return "";
  }
  const auto* too_new = std::ranges::upper_bound(releases, installed, {}, &Release::cuda);
  const bool knows_limit = too_new != releases.begin() && installed <= releases.back().cuda;
  return fmt::format(
      "this module is PTX {}{}, but the driver is {}; update the driver, or lower .version{}",
      stated, is_known ? ", which needs " + release_name(wanted->cuda) : "",
      release_name(installed), knows_limit ? fmt::format(" to {}", (too_new - 1)->ptx) : "");
}

}  // namespace

Diagnostic load_failure(Result result, const std::string& image, const std::string& name,
                        const std::string& log) {
  Diagnostic failure = {FindingKind::jit, explain_version(result, image), name};
  if (result == error_capture_unsupported) {
    failure.message =
        "this driver cannot load a module while a graph is being captured (CUDA 12.3 and later "
        "can); call the kernel once before the capture, with the same shapes";
  }
  if (failure.message.empty()) {
    failure.message = "the driver refused this module: " + describe(result);
  }
  for (const std::string_view line : split(log, '\n')) {
    if (!trim(line).empty()) {
      failure.notes.emplace_back(trim(line));
    }
  }
  return failure;
}

}  // namespace warpsmith::cuda
