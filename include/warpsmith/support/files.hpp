// Reading and writing whole files. Each function throws `Unavailable` if the system refuses.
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

/// The bytes, untouched. A file of over `most` is refused before it is read, and a stream as soon
/// as it has given more.
std::string read_file(const std::filesystem::path& path, std::uint64_t most = max_file_bytes);
std::string read_standard_input();

/// A draft has this extension until it is whole. A process that is killed may leave one.
inline constexpr std::string_view draft_extension = ".part";

/// A reader sees the old file or the new one, never a part. The new one has the old one's mode and
/// owner, symbolic links lead to it, and a read-only file is refused. A stream is just written to.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether the path is a device, a pipe, or a descriptor of this process such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// Whether both lead to one regular file, or would once it is written.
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
