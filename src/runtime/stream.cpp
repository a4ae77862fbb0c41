#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"
#include "runtime/graph_resources.hpp"
#include "runtime/modules/entry_point.hpp"

namespace warpsmith {

Stream::Stream(Device device, std::shared_ptr<void> handle)
    : device_(std::move(device)), handle_(std::move(handle)) {}

Backend& Stream::backend_of(const std::shared_ptr<Backend>& other, std::string_view what) const {
  if (other != device_.backend_) {
    throw Error(
        FindingKind::argument,
        fmt::format("this {} was made by a different Device object ({}) than the stream ({})", what,
                    to_string(other->info().id), to_string(device_.info().id)));
  }
  return *other;
}

void Stream::launch(const Function& function, const LaunchConfig& config,
                    std::span<const ParameterBytes> parameters) const {
  launch(function, config, parameters, {});
}

void Stream::launch(const Function& function, const LaunchConfig& config,
                    std::span<const ParameterBytes> parameters,
                    std::span<const Footprint> tensors) const {
  Backend& backend = backend_of(function.backend_, "function");
  const LaunchConfig checked = checked_launch(*function.entry_, backend.info(), config, parameters);
  std::array<void*, max_parameters> pointers;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    pointers[i] = const_cast<void*>(parameters[i].data);  // A device only reads them.
  }
  backend.launch(native(), function.handle_, checked, pointers.data(), tensors);
  if (GraphResources* graph = GraphResources::recording(native())) {
    graph->keep_launch(function.handle_, *function.entry_, pointers.data());
  }
}

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  const auto target = reinterpret_cast<std::uintptr_t>(to);
  const auto source = reinterpret_cast<std::uintptr_t>(from);
  if (target != source && std::max(target, source) - std::min(target, source) < bytes) {
    throw Error(FindingKind::argument,
                fmt::format("a copy of {} bytes overlaps its own source", bytes));
  }
  device_.backend_->copy(native(), to, from, bytes);
  if (GraphResources* graph = GraphResources::recording(native())) {
    graph->keep_buffer_at(target);
    graph->keep_buffer_at(source);
  }
}

void Stream::clear(void* to, std::size_t bytes) const {
  device_.backend_->clear(native(), to, bytes);
  if (GraphResources* graph = GraphResources::recording(native())) {
    graph->keep_buffer_at(reinterpret_cast<std::uintptr_t>(to));
  }
}

void Stream::record(const Event& event) const {
  backend_of(event.backend_, "event").record(native(), event.handle_);
  if (GraphResources* graph = GraphResources::recording(native())) {
    graph->keep(event.handle_);
  }
}

void Stream::wait(const Event& event) const {
  backend_of(event.backend_, "event").wait(native(), event.handle_);
}

void Stream::synchronize() const {
  device_.backend_->synchronize(native());
}

Graph Stream::capture(const std::function<void()>& work) const {
  if (native() == nullptr) {
    throw Error(FindingKind::argument,
                "the default stream cannot be captured; use create_stream()");
  }
  Graph graph;
  graph.backend_ = device_.backend_;
  graph.handle_ =
      GraphResources::record(native(), [&] { return device_.backend_->capture(native(), work); });
  return graph;
}

bool Stream::is_capturing() const {
  return device_.backend_->is_capturing(native());
}

void Stream::launch(const Graph& graph) const {
  backend_of(graph.backend_, "graph").launch_graph(native(), graph.handle_);
  if (GraphResources* outer = GraphResources::recording(native())) {
    outer->keep(graph.handle_);
  }
}

}  // namespace warpsmith
