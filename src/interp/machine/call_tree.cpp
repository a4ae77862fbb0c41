#include "interp/machine/call_tree.hpp"

namespace warpsmith::interp {

Calls CallTree::after(CodePoint call) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = chains_.find(call); known != chains_.end()) {
    return known->second;
  }
  Calls chain = call.calls;
  while (chain != Calls::none && last_of(chain).step != call.step) {
    chain = last_of(chain).calls;
  }
  if (chain == Calls::none && last_calls_.size() + 1 < 1U << calls_bits) {
    last_calls_.push_back(call);
    chain = static_cast<Calls>(last_calls_.size());
  }
  chains_.emplace(call, chain);
  return chain;
}

std::vector<std::uint32_t> CallTree::steps_of(Calls calls) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint32_t> steps;
  for (; calls != Calls::none; calls = last_of(calls).calls) {
    steps.push_back(last_of(calls).step);
  }
  return steps;
}

}  // namespace warpsmith::interp
