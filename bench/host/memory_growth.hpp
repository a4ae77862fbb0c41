#pragma once

namespace warpsmith::bench {

/// How much the process's resident memory has grown since this was made.
class MemoryGrowth {
 public:
  MemoryGrowth();

  double bytes() const;

 private:
  double before_;
};

}  // namespace warpsmith::bench
