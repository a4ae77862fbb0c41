// Reading and writing whole files. Each function throws `Unavailable` if a system call fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpsmith {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t max_json_bytes = std::size_t{16} << 20U;

/// Throws an error of kind "limit", which names the file, if `bytes` is over `most`.
void require_file_size(std::uint64_t bytes, const std::string& name,
                       std::uint64_t most = max_file_bytes);

/// Returns the file's exact bytes. A file larger than `most` is rejected before it is read, and a
/// stream as soon as it exceeds `most`.
std::string read_file(const std::filesystem::path& path, std::uint64_t most = max_file_bytes);
std::string read_standard_input();

/// The extension of the temporary file that `write_file` renames into place. A process that is
/// killed may leave such a file behind.
inline constexpr std::string_view draft_extension = ".part";

/// Replaces the file atomically, so a reader never sees a partial file. The mode and owner are
/// kept, symbolic links are followed, and a read-only file is rejected. A stream is written to
/// directly.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether the path is a device, a pipe, or a descriptor of this process such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// Whether both paths refer to the same regular file, or would once it is written.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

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
