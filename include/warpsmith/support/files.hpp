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

/// Returns the file's exact bytes. A file larger than `most` is rejected before it is read, and a
/// stream as soon as it exceeds `most`.
std::string read_file(const std::filesystem::path& path, std::uint64_t most = max_file_bytes);
std::string read_standard_input();

/// Replaces the file atomically, so a reader never sees a partial file. The mode and owner are
/// kept, symbolic links are followed, and a read-only file is rejected. A stream is written to
/// directly.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether the path is a device, a pipe, or a descriptor of this process such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// Whether both paths refer to the same regular file, or would once it is written.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace warpsmith
