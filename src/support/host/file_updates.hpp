// The parts of reading and writing files that only the library needs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "warpsmith/support/files.hpp"

namespace warpsmith {

/// Throws an error of kind "limit", which names the file, if `bytes` is over `most`.
void require_file_size(std::uint64_t bytes, const std::string& name,
                       std::uint64_t most = max_file_bytes);

/// The extension of the temporary file that `write_file` renames into place. A process that is
/// killed may leave such a file behind.
inline constexpr std::string_view draft_extension = ".part";

/// Lets one process or thread at a time read a file and write it back.
class UpdateLock {
 public:
  explicit UpdateLock(const std::filesystem::path& path);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int folder_;
};

}  // namespace warpsmith
