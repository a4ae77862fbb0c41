#include "runtime/cuda/cuda_target.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cuda {
namespace {

std::optional<int> sm_of(std::string_view name) {
  if (!remove_prefix(name, "sm_")) {
    return std::nullopt;
  }
  return parse_number<int>(name.substr(0, name.find_first_of("af")));
}

}  // namespace

std::string architecture_of(int sm) {
  return fmt::format("sm_{}{}", sm, sm >= 90 ? "a" : "");
}

std::string target_for(int sm) {
  int newest = 0;
  for (const Target target : Target::all(GpuVendor::nvidia)) {
    newest = target.sm() <= sm ? std::max(newest, target.sm()) : newest;
  }
  return newest == sm ? architecture_of(sm) : fmt::format("sm_{}", newest);
}

// Machine code also runs on the later GPUs of its major version, unless its target ends in "a".
bool runs_on(std::string_view target, std::string_view architecture) {
  const std::optional<int> code = sm_of(target);
  const std::optional<int> gpu = sm_of(architecture);
  if (!code || !gpu) {
    return false;
  }
  return target.ends_with('a') ? *code == *gpu : *code / 10 == *gpu / 10 && *code <= *gpu;
}

}  // namespace warpsmith::cuda
