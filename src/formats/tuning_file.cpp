// The stored form of a `Tuning`. docs/tuning.md gives the format.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "formats/json_field.hpp"
#include "support/host/file_updates.hpp"
#include "warpsmith/runtime/tuning.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith {
namespace {

constexpr std::uint64_t tuning_format_version = 2;

struct TuningEntry {
  std::string device;
  TuningKey key;
  std::string config;
};

int read_config_size(const Field& field) {
  const auto size = static_cast<int>(field.integer(s32));
  field.require(size >= 1 && size <= 256, "an integer from 1 to 256");
  return size;
}

// Version 1 holds only GEMMs, with a field for each part of the configuration.
TuningEntry read_tuning_entry_of_version_1(const Field& field) {
  field.allow_keys({"device", "problem", "tile_m", "tile_n", "multicast", "splits", "swapped"});
  const int tile_m = read_config_size(field["tile_m"]);
  const int tile_n = read_config_size(field["tile_n"]);
  const int multicast = read_config_size(field["multicast"]);
  const int splits = read_config_size(field["splits"]);
  std::string config = fmt::format("{}x{}", tile_m, tile_n);
  config += multicast == 1 ? "" : fmt::format(".multicast{}", multicast);
  config += splits == 1 ? "" : fmt::format(".split{}", splits);
  config += field["swapped"].boolean() ? ".swapped" : "";
  return {field["device"].text(), {"gemm", field["problem"].text()}, config};
}

TuningEntry read_tuning_entry(const Field& field) {
  field.allow_keys({"device", "kernel", "problem", "config"});
  return {field["device"].text(),
          {field["kernel"].text(), field["problem"].text()},
          field["config"].text()};
}

void read_choices(const Field& root, Tuning& tuning) {
  const std::uint64_t version = root["version"].integer(u32);
  root.require_version(tuning_format_version);
  const std::string list = version == 1 ? "gemm" : "choices";
  root.allow_keys({"version", list});
  for (const Field& field : root[list].elements()) {
    const TuningEntry entry =
        version == 1 ? read_tuning_entry_of_version_1(field) : read_tuning_entry(field);
    const DeviceInfo device = {.name = entry.device};
    if (tuning.find(device, entry.key).value_or(entry.config) != entry.config) {
      field.fail("makes a second choice for the same device, kernel and problem; keep one");
    }
    tuning.set(device, entry.key, entry.config);
  }
}

}  // namespace

Tuning Tuning::read(const std::filesystem::path& path) {
  Tuning tuning;
  read_json(read_file(path, max_json_bytes), path.string(), FindingKind::tuning,
            [&](const Field& root) { read_choices(root, tuning); });
  return tuning;
}

void Tuning::write(const std::filesystem::path& path) const {
  using Json = nlohmann::ordered_json;
  Json json = {{"version", tuning_format_version}, {"choices", Json::array()}};
  for (const auto& [key, config] : configs_) {
    const auto& [device, kernel, problem] = key;
    json["choices"].push_back(
        {{"device", device}, {"kernel", kernel}, {"problem", problem}, {"config", config}});
  }
  const std::string text = json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  require_file_size(text.size(), path.string(), max_json_bytes);
  write_file(path, text);
}

void Tuning::add_to(const std::filesystem::path& path) const {
  const UpdateLock lock(path);
  Tuning all = *this;
  if (std::error_code missing; std::filesystem::exists(path, missing) && !is_stream(path)) {
    all.configs_.merge(read(path).configs_);
  }
  all.write(path);
}

}  // namespace warpsmith
