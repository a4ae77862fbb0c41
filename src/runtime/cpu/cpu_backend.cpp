// The CPU device: host memory, and streams that do their work at once.
#include <algorithm>
#include <bit>
#include <cfenv>
#include <chrono>
#include <cstring>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "interp/interpreter.hpp"
#include "interp/ptx/module_image.hpp"
#include "runtime/backend.hpp"
#include "runtime/cpu/stream_history.hpp"
#include "runtime/findings/sink.hpp"
#include "support/debug_variables.hpp"
#include "warpsmith/runtime/cpu_host.hpp"
#include "warpsmith/support/language.hpp"

namespace warpsmith {
namespace {

// A graph's work runs on the stream that the graph is launched on.
using Work = std::function<void(void* stream)>;
using Recording = std::vector<Work>;
using Clock = std::chrono::steady_clock;

void (*hosts_pause)() = nullptr;

struct CpuStream {
  std::optional<Recording> recording;
};

struct CpuEvent {
  std::optional<Clock::time_point> time;
  const void* stream = nullptr;
};

using CpuModule =
    std::variant<std::shared_ptr<interp::ModuleImage>, std::shared_ptr<interp::gcn::Image>>;

struct CpuFunction {
  std::shared_ptr<const interp::Program> program;
  Target target;  ///< The GPU whose limits apply to it.
  std::string name;
  std::vector<std::size_t> parameter_sizes = {};
};

Recording* recording_of(void* stream) {
  if (stream == nullptr) {
    return nullptr;
  }
  std::optional<Recording>& recording = static_cast<CpuStream*>(stream)->recording;
  return recording ? &*recording : nullptr;
}

void submit(void* stream, Work work) {
  if (Recording* recording = recording_of(stream)) {
    recording->push_back(std::move(work));
  } else {
    work(stream);
  }
}

void require_not_capturing(void* stream, std::string_view action) {
  if (recording_of(stream) != nullptr) {
    throw Error(FindingKind::argument,
                fmt::format("cannot {} a stream while it is being captured", action));
  }
}

interp::ElementLayout layout_of(const Tensor& tensor) {
  std::vector<interp::ElementLayout::Dimension> dimensions;
  dimensions.reserve(tensor.shape.size());
  for (std::size_t i = 0; i < tensor.shape.size(); ++i) {
    dimensions.push_back({tensor.shape[i], tensor.stride(i)});
  }
  return {static_cast<std::uint32_t>(size_of(tensor.dtype)), dimensions};
}

std::vector<interp::GlobalMemory::Loan> loans_of(std::span<const Footprint> tensors) {
  std::vector<interp::GlobalMemory::Loan> loans;
  for (const Footprint& tensor : tensors) {
    if (tensor.end > tensor.begin) {
      const TensorSpec& spec = *tensor.spec;
      loans.push_back({{tensor.begin, tensor.end - tensor.begin,
                        std::bit_cast<std::byte*>(tensor.begin), !tensor.is_written},
                       fmt::format("'{}'", spec.name),
                       layout_of(*tensor.tensor),
                       spec.direction == Direction::output && !spec.is_partly_written});
    }
  }
  return loans;
}

// A copy, or with no source, a clear.
struct Transfer {
  void* to;
  std::optional<const void*> from;
  std::size_t bytes;
};

// A framework's thread may flush subnormal numbers to zero, as XLA's do, or trap on a NaN.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_ = {};
};

class CpuBackend final : public Backend, public std::enable_shared_from_this<CpuBackend> {
 public:
  CpuBackend(const CpuOptions& options, const ModuleOptions& modules)
      : target_(options.target, Location()),
        info_{.name = "CPU device",
              .target = options.target,
              .multiprocessors = options.multiprocessors},
        options_(options),
        sink_(modules) {}

  const DeviceInfo& info() const override { return info_; }
  std::string architecture() const override { return info_.target; }

  Handle allocate(std::size_t bytes) override {
    std::byte* memory = locked([&] { return memory_.allocate(bytes); });
    if (memory == nullptr) {
      throw Unavailable(fmt::format("the CPU device cannot allocate {} bytes", bytes));
    }
    return {memory, [self = shared_from_this()](void* base) {
              self->history_.synchronize_all();
              self->locked([&] { self->memory_.free(reinterpret_cast<std::uintptr_t>(base)); });
            }};
  }

  void write(void* to, std::span<const std::byte> from) override {
    history_.synchronize_all();
    std::ranges::copy(from, static_cast<std::byte*>(to));
  }

  void read(std::span<std::byte> to, const void* from) override {
    history_.synchronize_all();
    std::ranges::copy(std::span(static_cast<const std::byte*>(from), to.size()), to.begin());
  }

  void fill(void* to, std::size_t bytes, std::byte value) override {
    history_.synchronize_all();
    std::fill_n(static_cast<std::byte*>(to), bytes, value);
  }

  TensorMap encode(const TensorMapSpec& spec) override { return interp::encode_tensor_map(spec); }

  CompiledModule load_module(const std::string& text, const std::string& name,
                             bool /*line_info*/) override {
    if (language_of(text) == Language::amdgcn) {
      auto image = locked([&] { return interp::load_amdgcn(text, name, memory_); });
      return {std::make_shared<CpuModule>(unloaded_under_lock(std::move(image)))};
    }
    ptx::Module module = ptx::parse(text, name);
    auto image =
        locked([&] { return std::make_shared<interp::ModuleImage>(std::move(module), memory_); });
    return {std::make_shared<CpuModule>(unloaded_under_lock(std::move(image)))};
  }

  Handle find_function(const Handle& module, const EntryPoint& entry) override {
    const auto decode = [&](const auto& image) {
      return locked([&] { return interp::decode(image, entry.name); });
    };
    CpuFunction function = {std::visit(decode, *static_cast<CpuModule*>(module.get())),
                            entry.amd_target.value_or(target_), entry.name};
    for (const EntryPoint::Parameter& parameter : entry.parameters) {
      function.parameter_sizes.push_back(parameter.size);
    }
    return std::make_shared<CpuFunction>(std::move(function));
  }

  std::span<std::byte> find_variable(const Handle& module, const std::string& name) override {
    const auto find = [&](const auto& image) {
      return interp::find_variable(*image, name);
    };
    return std::visit(find, *static_cast<CpuModule*>(module.get()));
  }

  // Time means little here, and the device's own report of a deadlock says more. So no wait gives
  // up.
  void prepare_waits(const Handle& module, const std::vector<BoundedWait>& /*waits*/) override {
    constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
    const std::span<std::byte> limit =
        find_variable(module, std::string(debug::wait_limit_variable));
    std::memcpy(limit.data(), &never, std::min(limit.size(), sizeof never));
  }

  std::uint32_t static_shared_bytes(void* function) override {
    return interp::static_shared_bytes(*static_cast<CpuFunction*>(function)->program);
  }

  std::uint32_t local_bytes(void* /*function*/) override { return 0; }

  int resident_clusters(void* /*function*/, const LaunchConfig& config) override {
    return std::max(info_.multiprocessors / static_cast<int>(config.cluster.volume()), 1);
  }

  Handle create_stream() override {
    auto stream = std::make_shared<CpuStream>();
    return {stream.get(), [self = shared_from_this(), stream](void* closed) {
              self->history_.synchronize(closed);
            }};
  }

  void launch(void* stream, const Handle& function, const LaunchConfig& config, void** parameters,
              std::span<const Footprint> tensors) override {
    const CpuFunction& kernel = *static_cast<CpuFunction*>(function.get());
    const std::vector<std::size_t>& sizes = kernel.parameter_sizes;
    const std::span<const std::uint64_t> offsets = interp::parameter_offsets(*kernel.program);
    std::vector<std::byte> packed(offsets.back());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      std::copy_n(static_cast<const std::byte*>(parameters[i]), sizes[i],
                  packed.data() + offsets[i]);
    }
    submit(stream, [this, kernel, config, packed = std::move(packed),
                    lent = loans_of(tensors)](void* on) {
      deliver(run(on, kernel, {config, packed, &options_, kernel.target, sink_.rules()}, lent));
    });
  }

  void copy(void* stream, void* to, const void* from, std::size_t bytes) override {
    submit(stream, [=, this](void* on) { deliver(run(on, {to, from, bytes})); });
  }

  void clear(void* stream, void* to, std::size_t bytes) override {
    submit(stream, [=, this](void* on) { deliver(run(on, {to, std::nullopt, bytes})); });
  }

  void synchronize(void* stream) override {
    require_not_capturing(stream, "wait for");
    history_.synchronize(stream);
  }

  Handle create_event() override { return std::make_shared<CpuEvent>(); }

  void record(void* stream, const Handle& event) override {
    submit(stream,
           [event](void* on) { *static_cast<CpuEvent*>(event.get()) = {Clock::now(), on}; });
  }

  bool is_done(void* event) override {
    history_.synchronize(static_cast<CpuEvent*>(event)->stream);
    return true;
  }

  double milliseconds_between(void* start, void* end) override {
    const auto& first = static_cast<CpuEvent*>(start)->time;
    const auto& last = static_cast<CpuEvent*>(end)->time;
    if (!first || !last) {
      throw Error(FindingKind::argument, "an event has no time until it is recorded");
    }
    is_done(end);
    return std::chrono::duration<double, std::milli>(*last - *first).count();
  }

  Handle capture(void* stream, const std::function<void()>& work) override {
    require_not_capturing(stream, "capture");
    std::optional<Recording>& recording = static_cast<CpuStream*>(stream)->recording;
    Recording& recorded = recording.emplace();
    try {
      work();
    } catch (...) {
      recording.reset();
      throw;
    }
    Handle graph = std::make_shared<Recording>(std::move(recorded));
    recording.reset();
    return graph;
  }

  bool is_capturing(void* stream) override { return recording_of(stream) != nullptr; }

  void launch_graph(void* stream, const Handle& graph) override {
    for (const Work& work : *static_cast<Recording*>(graph.get())) {
      submit(stream, work);
    }
  }

 private:
  std::vector<Diagnostic> run(void* stream, const CpuFunction& kernel, interp::Launch launch,
                              const std::vector<interp::GlobalMemory::Loan>& loans) {
    std::unique_lock lock = lock_in_turn();
    const DefaultFloatEnvironment environment;
    memory_.lend(loans);
    Clock::time_point last_pause = Clock::now();
    launch.between_rounds = [&] {
      if (hosts_pause == nullptr || Clock::now() - last_pause < cpu_pause_interval) {
        return;
      }
      lock.unlock();
      hosts_pause();
      lock = lock_in_turn();
      memory_.lend(loans);
      last_pause = Clock::now();
    };
    launch.on_other_streams = history_.on_other_streams(stream);
    launch.previous = launch.config.dependent ? history_.last_launch(stream) : nullptr;
    interp::Outcome outcome = interp::run(*kernel.program, launch);
    history_.add(stream, {fmt::format("a launch of '{}'", kernel.name), std::move(outcome.touched)},
                 true);
    return std::move(outcome.findings);
  }

  std::vector<Diagnostic> run(void* stream, Transfer transfer) {
    const std::unique_lock lock = lock_in_turn();
    memory_.lend({});
    const auto [to, from, bytes] = transfer;
    interp::EarlierWork work = {from ? "a copy" : "a clear", {}};
    if (from) {
      std::memmove(device_bytes(to, bytes), device_bytes(*from, bytes), bytes);
      work.bytes.add(std::bit_cast<std::uintptr_t>(*from), bytes, interp::Use::read, {});
    } else {
      std::memset(device_bytes(to, bytes), 0, bytes);
    }
    work.bytes.add(std::bit_cast<std::uintptr_t>(to), bytes, interp::Use::write, {});
    std::vector<Diagnostic> findings;
    for (const StreamHistory::Work& other : history_.on_other_streams(stream)) {
      const Diagnostic race = {
          .kind = FindingKind::race,
          .message = fmt::format("{} of {} bytes races with {}, which is on another stream",
                                 work.name, bytes, other->name),
          .notes = {"likely cure: use one stream for both, or synchronize the other stream first"}};
      if (work.bytes.interferes_with(other->bytes) && !sink_.rules().allows(race)) {
        findings.push_back(race);
      }
    }
    history_.add(stream, std::move(work), false);
    return findings;
  }

  // The device is unlocked here, so a warning's handler may use it.
  void deliver(std::vector<Diagnostic> findings) const {
    const auto warnings = std::ranges::stable_partition(
        findings, [](const Diagnostic& finding) { return finding.severity == Severity::error; });
    for (const Diagnostic& warning : warnings) {
      sink_.report(warning);
    }
    findings.erase(warnings.begin(), warnings.end());
    if (!findings.empty()) {
      throw KernelFault(std::move(findings));
    }
  }

  // Locks fairly. Otherwise a paused launch would retake the lock before a waiting thread wakes.
  std::unique_lock<std::mutex> lock_in_turn() {
    const std::scoped_lock first_in_line(line_);
    return std::unique_lock(mutex_);
  }

  template <class F>
  std::invoke_result_t<F> locked(const F& act) {
    const std::unique_lock lock = lock_in_turn();
    return act();
  }

  // An image frees its variables when it is destroyed, which needs the lock.
  template <class Image>
  std::shared_ptr<Image> unloaded_under_lock(std::shared_ptr<Image> image) {
    Image* const pointer = image.get();
    return {pointer, [self = shared_from_this(), image = std::move(image)](Image*) mutable {
              self->locked([&] { image.reset(); });
            }};
  }

  std::byte* device_bytes(const void* pointer, std::size_t size) const {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    std::byte* bytes = memory_.find(address, size);
    if (bytes == nullptr) {
      throw Error(FindingKind::argument,
                  fmt::format("a copy of {} bytes at {}", size, memory_.describe(address)));
    }
    return bytes;
  }

  Target target_;
  DeviceInfo info_;
  CpuOptions options_;
  FindingSink sink_;
  StreamHistory history_;
  std::mutex line_;
  std::mutex mutex_;  // Held during a launch, so that no buffer vanishes under a kernel.
  interp::GlobalMemory memory_;
};

}  // namespace

void set_cpu_pause(void (*pause)()) {
  hosts_pause = pause;
}

void mark_unwritten(std::span<std::byte> bytes) {
  interp::GlobalMemory::fill_with_poison(bytes);
}

std::shared_ptr<Backend> open_cpu(const CpuOptions& options, const ModuleOptions& modules) {
  if (options.multiprocessors < 1) {
    throw Error(FindingKind::argument, "the CPU device needs at least one multiprocessor");
  }
  return std::make_shared<CpuBackend>(options, modules);
}

}  // namespace warpsmith
