#include "runtime/cpu/cpu_backend.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "interp/ptx/module_image.hpp"
#include "runtime/cpu/delivery.hpp"
#include "support/debug_variables.hpp"
#include "warpsmith/support/language.hpp"

namespace warpsmith {
namespace {

// A graph's work runs on the stream that the graph is launched on.
using Work = std::function<void(void* stream)>;
using Recording = std::vector<Work>;
using Clock = std::chrono::steady_clock;

struct CpuStream {
  explicit CpuStream(StreamKind kind) : queue(kind) {}

  CpuQueue queue;
  std::optional<Recording> recording;
};

struct CpuEvent {
  std::optional<Clock::time_point> time;
  WorkClock work = {};
};

using CpuModule =
    std::variant<std::shared_ptr<interp::ModuleImage>, std::shared_ptr<interp::gcn::Image>>;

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

}  // namespace

CpuBackend::CpuBackend(const CpuOptions& options, const ModuleOptions& modules, bool is_for_driver)
    : target_(options.target, Location()),
      info_{.name = "CPU device",
            .target = options.target,
            .multiprocessors = options.multiprocessors},
      worker_(options, modules, is_for_driver),
      default_queue_(StreamKind::non_blocking),
      legacy_stream_(std::make_shared<CpuStream>(StreamKind::legacy)) {
  if (options.multiprocessors < 1) {
    throw Error(FindingKind::argument, "the CPU device needs at least one multiprocessor");
  }
  if (is_for_driver) {
    info_.max_cluster_blocks = target_.limits().large_cluster_blocks;
  }
  default_queue_.is_remembered = false;
}

Handle CpuBackend::allocate(std::size_t bytes) {
  return {worker_.allocate(nullptr, bytes, interp::Residence::device),
          [self = shared_from_this()](void* start) { self->worker_.release(nullptr, start); }};
}

void CpuBackend::write(void* to, std::span<const std::byte> from) {
  worker_.order().finish_all();
  std::ranges::copy(from, static_cast<std::byte*>(to));
}

void CpuBackend::read(std::span<std::byte> to, const void* from) {
  worker_.order().finish_all();
  std::ranges::copy(std::span(static_cast<const std::byte*>(from), to.size()), to.begin());
}

void CpuBackend::fill(void* to, std::size_t bytes, std::byte value) {
  worker_.order().finish_all();
  std::fill_n(static_cast<std::byte*>(to), bytes, value);
}

// An image frees its variables when it is destroyed, which needs the lock.
template <class Image>
std::shared_ptr<Image> CpuBackend::unloaded_under_lock(std::shared_ptr<Image> image) {
  Image* const pointer = image.get();
  return {pointer, [self = shared_from_this(), image = std::move(image)](Image*) mutable {
            self->worker_.with_memory([&](interp::GlobalMemory&) { image.reset(); });
          }};
}

CompiledModule CpuBackend::load_module(const std::string& text, const std::string& name,
                                       bool /*line_info*/) {
  if (language_of(text) == Language::amdgcn) {
    auto image = worker_.with_memory(
        [&](interp::GlobalMemory& memory) { return interp::load_amdgcn(text, name, memory); });
    return {std::make_shared<CpuModule>(unloaded_under_lock(std::move(image)))};
  }
  ptx::Module module = ptx::parse(text, name);
  auto image = worker_.with_memory([&](interp::GlobalMemory& memory) {
    return std::make_shared<interp::ModuleImage>(std::move(module), memory);
  });
  return {std::make_shared<CpuModule>(unloaded_under_lock(std::move(image)))};
}

Handle CpuBackend::find_function(const Handle& module, const EntryPoint& entry) {
  const auto decode = [&](const auto& image) {
    return worker_.with_memory(
        [&](interp::GlobalMemory&) { return interp::decode(image, entry.name); });
  };
  CpuFunction function = {std::visit(decode, *static_cast<CpuModule*>(module.get())),
                          entry.amd_target.value_or(target_), entry.name};
  for (const EntryPoint::Parameter& parameter : entry.parameters) {
    function.parameter_sizes.push_back(parameter.size);
  }
  return std::make_shared<CpuFunction>(std::move(function));
}

std::span<std::byte> CpuBackend::find_variable(const Handle& module, const std::string& name) {
  const auto find = [&](const auto& image) {
    return interp::find_variable(*image, name);
  };
  return std::visit(find, *static_cast<CpuModule*>(module.get()));
}

// Time means little here, and the device's own report of a deadlock says more. So no wait gives up.
void CpuBackend::prepare_waits(const Handle& module, const std::vector<BoundedWait>& /*waits*/) {
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  const std::span<std::byte> limit = find_variable(module, std::string(debug::wait_limit_variable));
  std::memcpy(limit.data(), &never, std::min(limit.size(), sizeof never));
}

std::uint32_t CpuBackend::static_shared_bytes(void* function) {
  return interp::static_shared_bytes(*static_cast<CpuFunction*>(function)->program);
}

int CpuBackend::resident_clusters(void* /*function*/, const LaunchConfig& config) {
  return std::max(info_.multiprocessors / static_cast<int>(config.cluster.volume()), 1);
}

Handle CpuBackend::create_stream() {
  auto stream = std::make_shared<CpuStream>(StreamKind::non_blocking);
  return {stream.get(), [self = shared_from_this(), stream](void*) {
            StreamOrder& order = self->worker_.order();
            order.finish(order.record(stream->queue.order));
          }};
}

Handle CpuBackend::create_stream(StreamKind kind) {
  return kind == StreamKind::legacy ? legacy_stream_ : std::make_shared<CpuStream>(kind);
}

CpuQueue& CpuBackend::queue_of(void* stream) {
  require_not_capturing(stream, "run work at once on");
  return stream == nullptr ? default_queue_ : static_cast<CpuStream*>(stream)->queue;
}

const CpuFunction& CpuBackend::own(const std::shared_ptr<Backend>& device,
                                   const Handle& function) const {
  if (device.get() != this) {
    throw Error(FindingKind::argument, "this function was made by a different device");
  }
  return *static_cast<const CpuFunction*>(function.get());
}

CpuLaunch CpuBackend::launch_of(const Handle& function, const LaunchConfig& config,
                                const void* const* parameters) {
  CpuLaunch launch = {std::static_pointer_cast<CpuFunction>(function), config, {}};
  const std::vector<std::size_t>& sizes = launch.function->parameter_sizes;
  const std::span<const std::uint64_t> offsets =
      interp::parameter_offsets(*launch.function->program);
  launch.parameters.resize(offsets.back());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::copy_n(static_cast<const std::byte*>(parameters[i]), sizes[i],
                launch.parameters.data() + offsets[i]);
  }
  return launch;
}

void CpuBackend::launch(void* stream, const Handle& function, const LaunchConfig& config,
                        void** parameters, std::span<const Footprint> tensors) {
  CpuLaunch launch = launch_of(function, config, parameters);
  launch.loans = loans_of(tensors);
  submit(stream, [this, launch = std::move(launch)](void* on) {
    deliver(worker_.run(queue_of(on), launch), worker_.sink());
  });
}

void CpuBackend::copy(void* stream, void* to, const void* from, std::size_t bytes) {
  transfer(stream, {.to = {to}, .from = Pitched{from}, .size = {bytes}});
}

void CpuBackend::clear(void* stream, void* to, std::size_t bytes) {
  static constexpr std::byte zero = {};
  transfer(stream, {.to = {to}, .pattern = {&zero, 1}, .size = {bytes}});
}

// As on a GPU, both sides must be device memory.
void CpuBackend::transfer(void* stream, const Transfer& transfer) {
  submit(stream, [this, transfer](void* on) {
    worker_.with_memory([&](const interp::GlobalMemory& memory) {
      for (const Pitched& side : {transfer.to, transfer.from.value_or(transfer.to)}) {
        const auto address = std::bit_cast<std::uintptr_t>(side.start);
        if (memory.find(address, transfer.size.row_bytes) == nullptr) {
          throw Error(FindingKind::argument,
                      fmt::format("{} at {}", transfer.in_words(), memory.describe(address)));
        }
      }
    });
    deliver(worker_.run(queue_of(on), transfer), worker_.sink());
  });
}

void CpuBackend::synchronize(void* stream) {
  require_not_capturing(stream, "wait for");
  worker_.order().finish(worker_.order().record(queue_of(stream).order));
}

Handle CpuBackend::create_event() {
  return std::make_shared<CpuEvent>();
}

void CpuBackend::record(void* stream, const Handle& event) {
  submit(stream, [this, event](void* on) {
    WorkClock work = worker_.order().record(queue_of(on).order);
    const std::scoped_lock lock(events_mutex_);
    *static_cast<CpuEvent*>(event.get()) = {Clock::now(), std::move(work)};
  });
}

void CpuBackend::wait(void* stream, const Handle& event) {
  require_not_capturing(stream, "put a wait in");
  const std::scoped_lock lock(events_mutex_);
  worker_.order().wait(queue_of(stream).order, static_cast<CpuEvent*>(event.get())->work);
}

bool CpuBackend::is_done(void* event) {
  synchronize_event(event);
  return true;
}

void CpuBackend::synchronize_event(void* event) {
  const std::scoped_lock lock(events_mutex_);
  worker_.order().finish(static_cast<CpuEvent*>(event)->work);
}

double CpuBackend::milliseconds_between(void* start, void* end) {
  synchronize_event(end);
  const std::scoped_lock lock(events_mutex_);
  const auto& first = static_cast<CpuEvent*>(start)->time;
  const auto& last = static_cast<CpuEvent*>(end)->time;
  if (!first || !last) {
    throw Error(FindingKind::argument, "an event has no time until it is recorded");
  }
  return std::chrono::duration<double, std::milli>(*last - *first).count();
}

Handle CpuBackend::capture(void* stream, const std::function<void()>& work) {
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

bool CpuBackend::is_capturing(void* stream) {
  return recording_of(stream) != nullptr;
}

void CpuBackend::launch_graph(void* stream, const Handle& graph) {
  for (const Work& work : *static_cast<Recording*>(graph.get())) {
    submit(stream, work);
  }
}

std::shared_ptr<Backend> open_cpu(const CpuOptions& options, const ModuleOptions& modules) {
  return std::make_shared<CpuBackend>(options, modules, false);
}

}  // namespace warpsmith
