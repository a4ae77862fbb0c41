#include "runtime/cpu/stream_history.hpp"

#include <utility>

namespace warpsmith {

std::vector<StreamHistory::Work> StreamHistory::on_other_streams(const void* stream) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Work> found;
  for (const auto& [other, unfinished] : streams_) {
    for (const auto& [name, work] : unfinished.by_name) {
      if (other != stream) {
        found.push_back(work);
      }
    }
  }
  return found;
}

StreamHistory::Work StreamHistory::last_launch(const void* stream) const {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(stream);
  return found == streams_.end() ? nullptr : found->second.last_launch;
}

void StreamHistory::add(const void* stream, interp::EarlierWork work, bool is_launch) {
  const std::scoped_lock lock(mutex_);
  Unfinished& unfinished = streams_[stream];
  // Frameworks use the default stream on their own memory, and never wait for a CPU device.
  if (stream != nullptr) {
    std::shared_ptr<interp::EarlierWork>& all = unfinished.by_name[work.name];
    if (all == nullptr) {
      all = std::make_shared<interp::EarlierWork>(interp::EarlierWork{work.name, {}});
    }
    all->bytes.add(work.bytes);
  }
  unfinished.last_launch =
      is_launch ? std::make_shared<const interp::EarlierWork>(std::move(work)) : nullptr;
}

void StreamHistory::synchronize(const void* stream) {
  const std::scoped_lock lock(mutex_);
  streams_.erase(stream);
}

void StreamHistory::synchronize_all() {
  const std::scoped_lock lock(mutex_);
  streams_.clear();
}

}  // namespace warpsmith
