// Does the work of the CPU device's streams, one piece at a time, and checks each piece against the
// work that a GPU could still be running.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "interp/interpreter.hpp"
#include "runtime/cpu/transfer.hpp"
#include "runtime/cpu/work_history.hpp"
#include "runtime/findings/sink.hpp"

namespace warpsmith {

/// The order of a stream's work.
struct CpuQueue {
  explicit CpuQueue(StreamKind kind) : order(kind) {}

  StreamOrder::Queue order;
  /// Frameworks use the library's default stream on their own memory, and never wait for a CPU
  /// device. So its work is not remembered.
  bool is_remembered = true;
  /// The stream's last work if that is a launch, which a dependent launch may overlap.
  std::shared_ptr<const interp::PreviousLaunch> last_launch;
  Moment last_moment;
};

struct CpuFunction {
  std::shared_ptr<const interp::Program> program;
  Target target;  ///< The GPU whose limits apply to it.
  std::string name;
  std::vector<std::size_t> parameter_sizes = {};
  /// The source lines of the instructions that have accessed global memory.
  std::map<interp::CodePoint, std::shared_ptr<const std::vector<SourceFrame>>> frames = {};
};

struct CpuLaunch {
  std::shared_ptr<CpuFunction> function;
  LaunchConfig config;
  std::vector<std::byte> parameters;
  std::vector<interp::GlobalMemory::Loan> loans = {};
  Checks checks = Checks::all;
};

class CpuWorker {
 public:
  CpuWorker(CpuOptions options, const ModuleOptions& modules, bool names_source_lines);

  WorkReport run(CpuQueue& queue, const CpuLaunch& request);
  WorkReport run(CpuQueue& queue, const Transfer& transfer);

  /// Without a queue, the memory is ready at once, and a release waits for all work.
  void* allocate(CpuQueue* queue, std::size_t bytes, interp::Residence residence);
  WorkReport release(CpuQueue* queue, const void* start);

  /// Calls `act` with the memory, while no work runs.
  template <class F>
  std::invoke_result_t<F, interp::GlobalMemory&> with_memory(const F& act) {
    const std::unique_lock lock = lock_in_turn();
    memory_.lend({});
    return act(memory_);
  }

  StreamOrder& order() { return order_; }
  const FindingSink& sink() const { return sink_; }

 private:
  std::unique_lock<std::mutex> lock_in_turn();
  StreamOrder::Turn begin_work(CpuQueue& queue);
  /// Checks and remembers work other than a launch. `subject` starts a finding's message.
  WorkReport add_work(CpuQueue& queue, const std::string& subject, interp::EarlierWork work,
                      const interp::TouchedBytes& bytes);

  CpuOptions options_;
  FindingSink sink_;
  bool names_source_lines_;
  StreamOrder order_;
  std::mutex line_;
  std::mutex mutex_;  // Guards the following. No buffer can vanish under a kernel that holds it.
  WorkHistory history_;
  interp::GlobalMemory memory_;
};

}  // namespace warpsmith
