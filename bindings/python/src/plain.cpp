// Modules that are loaded without a signature, their launches, and any module's variables.
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "in_flight.hpp"
#include "launch.hpp"
#include "parts.hpp"
#include "turns.hpp"
#include "warnings.hpp"
#include "warpsmith/runtime/plain_launch.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// A user's code on one device, from `_variables.Place`.
struct Place {
  explicit Place(nb::handle place)
      : key(nb::cast<std::string>(place.attr("key"))),
        code(find_kernel(key)),
        device{nb::cast<DeviceKind>(place.attr("kind")), nb::cast<int>(place.attr("number"))} {}

  // Calls `act(stream)` without the GIL.
  template <class Act>
  auto use(void* stream, const Act& act) const {
    const nb::gil_scoped_release unlocked;
    const Turn turn(device.kind);
    return act(device_for(device).borrow_stream(device.kind == DeviceKind::cpu ? nullptr : stream));
  }

  std::string key;
  std::shared_ptr<UserKernel> code;
  DeviceId device;
};

// Loading unloads what has been dropped, unless the given stream is being captured.
std::vector<std::string> load_on_device(nb::handle given, std::uintptr_t handle) {
  const Place place(given);
  std::vector<std::string> variables =
      place.use(std::bit_cast<void*>(handle),
                [&](const Stream& stream) { return place.code->module_on(stream).variables(); });
  issue_warnings();
  return variables;
}

void require_function(nb::handle given, const std::string& name) {
  const Place place(given);
  place.use(nullptr, [&](const Stream& stream) { place.code->function_on(stream, name); });
  issue_warnings();
}

std::vector<std::byte> bytes_in(nb::handle bytes) {
  const std::string text = string_of(nb::borrow<nb::bytes>(bytes));
  const std::span all = std::as_bytes(std::span(text));
  return {all.begin(), all.end()};
}

// From `_plain.Pointer`.
PlainTensor plain_tensor(nb::handle pointer, std::size_t position, Views& views) {
  const View view = views.view(pointer.attr("tensor"), position);
  return {view.tensor,
          view.why_unwritable != nullptr || nb::cast<bool>(pointer.attr("is_constant"))};
}

PlainArgument plain_argument(nb::handle argument, std::size_t position, Views& views) {
  if (nb::isinstance<nb::bytes>(argument)) {
    return bytes_in(argument);
  }
  if (!nb::isinstance<nb::tuple>(argument)) {
    return number_of(argument);
  }
  PlainTensor tensor = plain_tensor(argument, position, views);
  const nb::object map = argument.attr("map");
  if (map.is_none()) {
    return tensor;
  }
  return PlainMap{
      std::move(tensor), nb::cast<std::vector<std::uint32_t>>(map.attr("box")),
      static_cast<Swizzle>(nb::cast<int>(map.attr("swizzle"))),
      nb::cast<bool>(map.attr("fills_nan")) ? OutOfBoundsFill::nan : OutOfBoundsFill::zero,
      nb::cast<bool>(map.attr("is_tf32"))};
}

// From `_plain.Config`.
LaunchConfig config_in(nb::handle config) {
  const auto dim3 = [&](const char* name) {
    const auto [x, y, z] = nb::cast<std::array<std::uint32_t, 3>>(config.attr(name));
    return Dim3{x, y, z};
  };
  return {dim3("grid"),
          dim3("block"),
          dim3("cluster"),
          nb::cast<std::uint32_t>(config.attr("shared_bytes")),
          nb::cast<bool>(config.attr("dependent")),
          nb::cast<bool>(config.attr("cooperative"))};
}

void launch_plain(nb::handle given, const std::string& name, nb::handle config,
                  const nb::tuple& parameters, const nb::tuple& indirect,
                  std::optional<std::uintptr_t> handle, bool holds_tensors) {
  const Place place(given);
  Views views(stream_of(handle), Views::Types::any);
  PlainArguments arguments;
  for (const nb::handle argument : parameters) {
    arguments.parameters.push_back(plain_argument(argument, arguments.parameters.size(), views));
  }
  for (const nb::handle pointer : indirect) {
    const std::size_t position = parameters.size() + arguments.indirect.size();
    arguments.indirect.push_back(plain_tensor(pointer, position, views));
  }
  const LaunchConfig shape = config_in(config);
  place.use(views.stream(), [&](const Stream& stream) {
    const Function function = place.code->function_on(stream, name);
    if (stream.is_capturing()) {
      keep_for_good(place.key);
    }
    stream.launch_with(function, shape, arguments);
  });
  if (holds_tensors) {
    hold_until_done({place.device, views.stream()}, nb::make_tuple(parameters, indirect),
                    nb::none());
  }
  issue_warnings();
}

std::size_t variable_size(nb::handle given, const std::string& name, std::uintptr_t handle) {
  const Place place(given);
  const std::size_t size = place.use(std::bit_cast<void*>(handle), [&](const Stream& stream) {
    return place.code->variable_on(stream, name).size();
  });
  issue_warnings();
  return size;
}

// Calls `act(buffer)` once the launches before this call have ended.
template <class Act>
void use_variable(nb::handle given, const std::string& name, std::uintptr_t handle,
                  const Act& act) {
  const Place place(given);
  const std::vector<Event> ends = ends_of_held_launches(place.device);
  place.use(std::bit_cast<void*>(handle), [&](const Stream& stream) {
    if (stream.is_capturing()) {
      throw Error(FindingKind::argument,
                  "the host cannot read or write '" + name + "' during a graph capture");
    }
    for (const Event& end : ends) {
      end.milliseconds_since(end);  // This waits for it.
    }
    stream.synchronize();
    act(place.code->variable_on(stream, name));
  });
}

nb::bytearray read_variable(nb::handle place, const std::string& name, std::uintptr_t stream) {
  std::vector<std::byte> bytes;
  use_variable(place, name, stream,
               [&](const Buffer& buffer) { bytes = buffer.download<std::byte>(); });
  return nb::bytearray(bytes.data(), bytes.size());
}

void write_variable(nb::handle place, const std::string& name, std::uintptr_t stream,
                    const nb::bytes& data, std::size_t offset) {
  const std::vector<std::byte> bytes = bytes_in(data);
  use_variable(place, name, stream, [&](const Buffer& buffer) { buffer.write(bytes, offset); });
}

}  // namespace

void add_plain(nb::module_& module) {
  using namespace nb::literals;
  module.def("load_on_device", load_on_device);
  module.def("require_function", require_function);
  module.def("launch_plain", launch_plain, "place"_a, "name"_a, "config"_a, "parameters"_a,
             "indirect"_a, "stream"_a.none(), "holds_tensors"_a);
  module.def("variable_size", variable_size);
  module.def("read_variable", read_variable);
  module.def("write_variable", write_variable);
}

}  // namespace warpsmith::python
