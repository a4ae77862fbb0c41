#include "interp/memory/spoiled_bytes.hpp"

namespace warpsmith::interp {

void SpoiledBytes::add(std::uint64_t address, std::uint64_t size, const Access& cause) {
  const Access* first = cause.spoiled_by;
  if (first == nullptr) {
    first = &reads_.try_emplace({cause.site.step, cause.address}, cause).first->second;
  }
  for (std::uint64_t at = address; at < address + size; ++at) {
    causes_[at] = first;
  }
}

void SpoiledBytes::remove(std::uint64_t address, std::uint64_t size) {
  causes_.erase(causes_.lower_bound(address), causes_.lower_bound(address + size));
}

const Access* SpoiledBytes::cause_in(std::uint64_t address, std::uint64_t size) const {
  const auto found = causes_.lower_bound(address);
  return found != causes_.end() && found->first < address + size ? found->second : nullptr;
}

}  // namespace warpsmith::interp
