#include "runtime/modules/disk_cache.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "support/host/file_updates.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;
using FileClock = fs::file_time_type::clock;

constexpr SectionFormat entry_format = {FindingKind::cache, 1};
constexpr std::string_view entry_extension = ".wsmodule";

// No write takes this long, so an older temporary file was left by a killed process.
constexpr auto draft_lifetime = std::chrono::minutes(10);

struct StoredEntry {
  fs::file_time_type last_use;
  std::uintmax_t size;
  fs::path path;
};

// The folder may hold other people's files too, and those are left alone.
std::vector<StoredEntry> entries_in(const fs::path& folder) {
  std::vector<StoredEntry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator();
       file.increment(error)) {
    const std::string name = file->path().filename().string();
    if (name.find(entry_extension) != checksum("").size()) {
      continue;
    }
    std::error_code gone;
    const StoredEntry entry = {file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone && name.ends_with(entry_extension)) {
      entries.push_back(entry);
    } else if (!gone && name.ends_with(draft_extension) &&
               entry.last_use < FileClock::now() - draft_lifetime) {
      fs::remove(entry.path, gone);
    }
  }
  return entries;
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw Unavailable(
        fmt::format("cannot make the folder '{}': {}", folder.string(), error.message()));
  }
}

DiskCache::DiskCache(fs::path folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {}

// The format version is part of the name, so that different releases can share the folder.
fs::path DiskCache::path_of(const std::string& key) const {
  return folder_ / (checksum(std::to_string(entry_format.version) + key) += entry_extension);
}

std::optional<MachineCode> DiskCache::find(const std::string& key) const {
  const fs::path path = path_of(key);
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    return std::nullopt;
  }
  SectionFormat::Sections sections = entry_format.unpack(read_file(path), path.string());
  if (sections["key"] != key) {
    return std::nullopt;
  }
  fs::last_write_time(path, FileClock::now(), error);  // This may fail for a read-only cache.
  return MachineCode{std::move(sections["image"]), std::move(sections["log"])};
}

void DiskCache::store(const std::string& key, const MachineCode& code) const {
  make_folder(folder_);
  write_file(path_of(key),
             entry_format.pack({{"key", key}, {"image", code.image}, {"log", code.log}}));
  trim();
}

void DiskCache::trim() const {
  std::vector<StoredEntry> entries = entries_in(folder_);
  std::ranges::sort(entries, std::ranges::greater(), &StoredEntry::last_use);
  std::uintmax_t kept = 0;
  for (const StoredEntry& entry : entries) {
    if (entry.size <= most_bytes_ - kept) {
      kept += entry.size;
    } else {
      std::error_code gone;
      fs::remove(entry.path, gone);
    }
  }
}

}  // namespace warpsmith
