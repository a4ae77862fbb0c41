#include "in_flight.hpp"

#include <deque>
#include <map>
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
  std::map<std::pair<DeviceKey, void*>, std::deque<Launch>> by_stream;
  std::vector<nb::object> of_graphs;
  std::map<DeviceKey, std::vector<Event>> spare_events;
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
      held().spare_events[stream.first].push_back(launches.front().end);
      ended.push_back(std::move(launches.front()));
      launches.pop_front();
    }
  }
  return ended;
}

Event spare_event(const Device& device) {
  std::vector<Event>& spare = held().spare_events[key_of(device.info().id)];
  if (spare.empty()) {
    return device.create_event();
  }
  Event event = std::move(spare.back());
  spare.pop_back();
  return event;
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
  Event end = spare_event(stream.device());
  stream.record(end);
  const std::vector<Launch> ended = take_ended();
  held().by_stream[{key_of(place.device), place.stream}].push_back(
      {std::move(end), std::move(tensors), std::move(workspace)});
  std::erase_if(held().by_stream, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<Event> ends_of_held_launches(DeviceId device) {
  std::vector<Event> ends;
  for (const auto& [stream, launches] : held().by_stream) {
    if (stream.first == key_of(device) && !launches.empty()) {
      ends.push_back(launches.back().end);
    }
  }
  return ends;
}

void release_held_tensors() {
  const Held released = std::exchange(held(), {});
}

}  // namespace warpsmith::python
