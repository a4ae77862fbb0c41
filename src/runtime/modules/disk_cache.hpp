// Stores compiled modules in a folder that many processes share without a lock. An entry is created
// by an atomic rename, and contains its whole key and a checksum, so a wrong or damaged entry is
// never used.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "runtime/cuda/ptxas.hpp"

namespace warpsmith {

class DiskCache {
 public:
  DiskCache(std::filesystem::path folder, std::uint64_t most_bytes);

  /// Throws for an entry that is damaged or unreadable.
  std::optional<MachineCode> find(const std::string& key) const;
  /// Throws if the folder cannot be written.
  void store(const std::string& key, const MachineCode& code) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
};

/// Creates the folder if necessary. Throws `Unavailable` if it cannot.
void make_folder(const std::filesystem::path& folder);

}  // namespace warpsmith
