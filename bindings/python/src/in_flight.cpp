#include "in_flight.hpp"

#include <deque>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "registry.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

struct Launch {
  Event end;
  nb::object tensors;
  nb::object workspace;
};

// The GIL guards it.
struct Held {
  std::map<std::tuple<DeviceKind, int, void*>, std::deque<Launch>> by_stream;
  std::vector<nb::object> of_graphs;
};

// Never destroyed, because Python is gone by then.
Held& held() {
  static Held& instance = *new Held;
  return instance;
}

// Freeing a tensor may run any Python code, so that is left to the caller.
std::vector<Launch> take_ended() {
  std::vector<Launch> ended;
  for (auto& [stream, launches] : held().by_stream) {
    while (!launches.empty() && launches.front().end.is_done()) {
      ended.push_back(std::move(launches.front()));
      launches.pop_front();
    }
  }
  std::erase_if(held().by_stream, [](const auto& entry) { return entry.second.empty(); });
  return ended;
}

}  // namespace

void hold_until_done(LaunchPlace place, nb::object tensors, nb::object workspace) {
  if (place.device.kind == DeviceKind::cpu) {
    return;
  }
  const Stream stream = device_for(place.device).borrow_stream(place.stream);
  if (stream.is_capturing()) {
    if (!workspace.is_none()) {
      held().of_graphs.push_back(std::move(workspace));
    }
    return;
  }
  const Event end = stream.device().create_event();
  stream.record(end);
  held().by_stream[{place.device.kind, place.device.index, place.stream}].push_back(
      {end, std::move(tensors), std::move(workspace)});
  take_ended();
}

void release_held_tensors() {
  const Held released = std::exchange(held(), {});
}

}  // namespace warpsmith::python
