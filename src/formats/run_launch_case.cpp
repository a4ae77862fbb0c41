#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

#include <fmt/core.h>

#include "formats/launch_case.hpp"
#include "formats/previous_launch.hpp"
#include "runtime/modules/entry_point.hpp"
#include "runtime/timing/method.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/host_memory.hpp"

namespace warpsmith {
namespace {

using Buffers = std::map<std::string, Buffer>;

std::uint64_t element_bits(std::string_view bytes, std::size_t index, std::size_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + index * size, size);
  return bits;
}

bool is_close(double got, double want, const Expectation& expectation) {
  if (!std::isfinite(got) || !std::isfinite(want)) {
    return got == want || (std::isnan(got) && std::isnan(want));
  }
  return std::abs(got - want) <= expectation.atol + expectation.rtol * std::abs(want);
}

std::string show(std::uint64_t bits, Type type) {
  const bool is_number = is_float(type) && type != f16x2 && type != bf16x2;
  return is_number ? fmt::format("{:.9g} ({:#x})", decode_float(type, bits), bits)
                   : fmt::format("{:#x}", bits);
}

std::optional<std::string> describe_mismatch(const std::string& name, std::string_view got,
                                             const Expectation& expectation) {
  const Type type = expectation.dtype.value_or(u8);
  const std::size_t size = size_of(type);
  const bool is_exact = expectation.rtol == 0 && expectation.atol == 0;
  std::size_t differences = 0;
  std::string first;
  for (std::size_t i = 0; i < got.size() / size; ++i) {
    const std::uint64_t have = element_bits(got, i, size);
    const std::uint64_t want = element_bits(expectation.bytes, i, size);
    if (have == want ||
        (!is_exact && is_close(decode_float(type, have), decode_float(type, want), expectation))) {
      continue;
    }
    if (differences++ == 0) {
      first = fmt::format("at index {} it is {}, not {}", i, show(have, type), show(want, type));
    }
  }
  if (differences > 0) {
    return fmt::format("buffer '{}' differs in {} of {} {}; {}", name, differences,
                       got.size() / size, expectation.dtype ? "elements" : "bytes", first);
  }
  return std::nullopt;
}

void require_room_on_host(const LaunchCase& launch) {
  std::uint64_t total = 0;
  for (const auto& [name, spec] : launch.buffers) {
    require_host_memory(spec.size, fmt::format("hold the buffer '{}'", name));
    total += spec.size + (spec.content ? spec.size : 0) + (spec.expectation ? 2 * spec.size : 0);
  }
  require_host_memory(total, "hold this case's buffers");
}

TensorMap encode_map(const CaseMap& map, const Buffers& buffers, const Device& device) {
  TensorMapSpec spec = map.spec;
  spec.base = buffers.at(map.buffer).data();
  return device.encode(spec);
}

void store_maps(const CaseBuffer& spec, const Buffer& buffer, const Buffers& buffers,
                const Device& device) {
  std::vector<std::byte> bytes = buffer.download<std::byte>();
  auto next = bytes.begin();
  for (const CaseMap& map : spec.tensor_maps) {
    next = std::ranges::copy(encode_map(map, buffers, device).bytes, next).out;
  }
  buffer.write(bytes);
}

Buffers upload(const LaunchCase& launch, const Device& device) {
  if (device.info().id.kind == DeviceKind::cpu) {
    require_room_on_host(launch);
  }
  Buffers buffers;
  for (const auto& [name, spec] : launch.buffers) {
    const Buffer& buffer = buffers.emplace(name, device.allocate(spec.size)).first->second;
    if (spec.content) {
      buffer.write(std::as_bytes(std::span(*spec.content)));
    } else {
      buffer.fill(spec.fill);
    }
  }
  for (const auto& [name, spec] : launch.buffers) {
    if (!spec.tensor_maps.empty()) {
      store_maps(spec, buffers.at(name), buffers, device);
    }
  }
  return buffers;
}

void encode_member(const LaunchCase::Member& member, const Buffers& buffers, const Device& device,
                   std::byte* to) {
  if (const auto* map = std::get_if<CaseMap>(&member)) {
    std::ranges::copy(encode_map(*map, buffers, device).bytes, to);
    return;
  }
  LaunchCase::ScalarArgument word = {u64, 0};
  if (const auto* pointer = std::get_if<LaunchCase::BufferArgument>(&member)) {
    word.bits = reinterpret_cast<std::uintptr_t>(buffers.at(pointer->buffer).data());
  } else {
    word = std::get<LaunchCase::ScalarArgument>(member);
  }
  std::memcpy(to, &word.bits, size_of(word.type));
}

Diagnostic finding_in(const LaunchCase& launch, FindingKind kind, std::string message,
                      Severity severity) {
  return {.kind = kind,
          .message = std::move(message),
          .file = launch.launch_path.string(),
          .severity = severity,
          .kernel = launch.kernel};
}

// This is only a warning, because a case may deliberately pass a float as its bits.
void warn_of_misread_arguments(const LaunchCase& launch, const EntryPoint& entry,
                               const Device& device) {
  for (std::size_t i = 0; i < std::min(launch.arguments.size(), entry.parameters.size()); ++i) {
    const LaunchCase::Argument& argument = launch.arguments[i];
    const auto* scalar = std::get_if<LaunchCase::ScalarArgument>(&argument.members[0].second);
    const Type type = scalar != nullptr ? scalar->type : u64;
    if (!argument.is_struct && is_misread(entry, i, type)) {
      device.report(finding_in(launch, FindingKind::argument, describe_misreading(entry, i, type),
                               Severity::warning));
    }
  }
}

// A launch's arguments, with buffers of its own.
class CaseArguments {
 public:
  CaseArguments(const LaunchCase& launch, const Device& device)
      : buffers_(upload(launch, device)), storage_(launch.arguments.size()) {
    parameters_.reserve(storage_.size());
    for (std::size_t i = 0; i < storage_.size(); ++i) {
      const LaunchCase::Argument& argument = launch.arguments[i];
      storage_[i].resize(argument.size);
      for (const auto& [offset, member] : argument.members) {
        encode_member(member, buffers_, device, &storage_[i][offset]);
      }
      parameters_.emplace_back(storage_[i].data(), argument.size);
    }
  }
  CaseArguments(const CaseArguments&) = delete;
  CaseArguments& operator=(const CaseArguments&) = delete;

  const Buffers& buffers() const { return buffers_; }
  std::span<const ParameterBytes> parameters() const { return parameters_; }

 private:
  Buffers buffers_;
  std::vector<std::vector<std::byte>> storage_;
  std::vector<ParameterBytes> parameters_;
};

Function load_function(const LaunchCase& launch, const Device& device) {
  return device.load(launch.text, launch.kernel_path.string()).function(launch.kernel);
}

int run_and_compare(const LaunchCase& launch, const Device& device) {
  const Function function = load_function(launch, device);
  warn_of_misread_arguments(launch, function.entry_point(), device);
  const CaseArguments arguments(launch, device);
  const Stream stream = device.create_stream();
  std::vector<const Buffer*> written_before;
  for (const auto& [name, spec] : launch.buffers) {
    if (spec.is_written_by_previous && launch.config.dependent) {
      written_before.push_back(&arguments.buffers().at(name));
    }
  }
  if (!written_before.empty()) {
    launch_previous(stream, written_before);
  }
  stream.launch(function, launch.config, arguments.parameters());
  stream.synchronize();

  int compared = 0;
  for (const auto& [name, spec] : launch.buffers) {
    if (spec.expectation) {
      std::string got(spec.size, '\0');
      arguments.buffers().at(name).read(std::as_writable_bytes(std::span(got)));
      if (const std::optional<std::string> mismatch =
              describe_mismatch(name, got, *spec.expectation)) {
        device.report(finding_in(launch, FindingKind::mismatch, *mismatch, Severity::error));
      }
      ++compared;
    }
  }
  return compared;
}

}  // namespace

int run_launch_case(const LaunchCase& launch, const Device& device) {
  try {
    return run_and_compare(launch, device);
  } catch (const Unavailable&) {
    throw;
  } catch (const Error& error) {
    if (!error.diagnostic().file.empty()) {
      throw;
    }
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.file = launch.launch_path.string();
    throw Error(std::move(diagnostic));
  }
}

int run_launch_case(const std::filesystem::path& path, const Device& device) {
  return run_launch_case(read_launch_case(path), device);
}

std::vector<std::filesystem::path> launch_case_files(const std::filesystem::path& path) {
  LaunchCase launch = read_launch_case(path);
  launch.data_paths.insert(launch.data_paths.begin(), {launch.launch_path, launch.kernel_path});
  return launch.data_paths;
}

CaseTiming time_launch_case(const std::filesystem::path& path, const Stream& stream) {
  require_timeable(stream);
  const Device& device = stream.device();
  const LaunchCase launch = read_launch_case(path);
  CaseTiming result = {launch.kernel};
  for (const auto& [name, spec] : launch.buffers) {
    result.bytes += static_cast<double>(spec.size);
    result.compared += spec.expectation ? 1 : 0;
  }
  result.mismatch = find_mismatch([&] { run_launch_case(launch, device); });
  if (result.mismatch) {
    return result;
  }
  const Function function = load_function(launch, device);
  std::deque<CaseArguments> sets;
  while (sets.size() < count_buffer_sets(device.info(), result.bytes)) {
    sets.emplace_back(launch, device);
  }
  const SetLauncher launcher = [&](std::size_t set) {
    stream.launch(function, launch.config, sets[set].parameters());
  };
  result.timing = time_launches(stream, sets.size(), {launcher})[0];
  return result;
}

}  // namespace warpsmith
