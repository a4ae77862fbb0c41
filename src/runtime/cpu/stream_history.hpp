// The CPU device does a stream's work at once, but a GPU could still be running it. This remembers
// what that work touched until the host waits for it, so that unordered work can be checked.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "interp/memory/touched_bytes.hpp"

namespace warpsmith {

class StreamHistory {
 public:
  using Work = std::shared_ptr<const interp::EarlierWork>;

  std::vector<Work> on_other_streams(const void* stream) const;
  /// The stream's last work if that is a launch, which a dependent launch may overlap, or null.
  Work last_launch(const void* stream) const;

  /// No launch may be running on another thread, because this changes work that it has been given.
  void add(const void* stream, interp::EarlierWork work, bool is_launch);

  void synchronize(const void* stream);
  void synchronize_all();

 private:
  struct Unfinished {
    std::map<std::string, std::shared_ptr<interp::EarlierWork>> by_name;
    Work last_launch;
  };

  mutable std::mutex mutex_;
  std::map<const void*, Unfinished> streams_;
};

}  // namespace warpsmith
