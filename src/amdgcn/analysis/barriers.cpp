#include "amdgcn/analysis/barriers.hpp"

#include "amdgcn/analysis/waits.hpp"

namespace warpsmith::amdgcn {
namespace {

bool is_barrier(const Match& match) {
  return match.name == "s_barrier";
}

// The permutes and the swizzle use the hardware of LDS, but not its memory. A flat load, a call or
// a jump to a computed address may read LDS too.
bool may_read_lds(const Match& match) {
  const bool is_exchange = match.name.ends_with("permute_b32") || match.name == "ds_swizzle_b32";
  const bool has_access = (match.unit == Unit::lds && !is_exchange) || match.unit == Unit::flat;
  return (has_access && result_of(match) != nullptr) || match.name == "s_swappc_b64" ||
         match.name == "s_setpc_b64";
}

// Marks the steps after which a wanted one can follow with no barrier between them.
std::vector<bool> steps_followed_by(const std::vector<Step>& steps,
                                    bool (*is_wanted)(const Match&)) {
  std::vector<bool> is_followed(steps.size());
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (is_wanted(steps[index].match)) {
      open.push_back(index);
    }
  }
  while (!open.empty()) {
    const std::size_t index = open.back();
    open.pop_back();
    for (const std::size_t before : steps[index].predecessors) {
      if (!is_followed[before] && !is_barrier(steps[before].match)) {
        open.push_back(before);
      }
      is_followed[before] = true;
    }
  }
  return is_followed;
}

}  // namespace

// A wavefront's last barrier counts too, since the readers may be wavefronts on another branch.
std::vector<bool> barriers_that_publish_lds(const Program& program) {
  std::vector<bool> publishes = steps_followed_by(program.steps, may_read_lds);
  const std::vector<bool> has_later = steps_followed_by(program.steps, is_barrier);
  for (std::size_t index = 0; index < publishes.size(); ++index) {
    publishes[index] = publishes[index] || !has_later[index];
  }
  return publishes;
}

}  // namespace warpsmith::amdgcn
