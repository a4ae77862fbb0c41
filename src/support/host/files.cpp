#include "warpsmith/support/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
using Status = struct stat;

// The number of symbolic links that Linux follows in one path.
constexpr int most_links = 40;
// Keeps the temporary file's name, with its suffix, under the limit of 255 bytes.
constexpr std::size_t longest_draft_stem = 200;

void require_success(bool holds) {
  if (!holds) {
    throw std::system_error(errno, std::generic_category());
  }
}

[[noreturn]] void fail_on(std::string_view action, const fs::path& path, std::string_view reason) {
  throw Unavailable(fmt::format("cannot {} '{}': {}", action, path.string(), reason));
}

std::string read_all(std::FILE* file, const std::string& name, std::uint64_t most) {
  Status status = {};
  if (file == nullptr || fstat(fileno(file), &status) != 0) {
    fail_on("read", name, std::generic_category().message(errno));
  }
  const std::uint64_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
  require_file_size(size, name, most);
  return within_memory("read it", name, [&] {
    std::string bytes;
    bytes.reserve(size);
    std::array<char, 65536> chunk = {};
    while (std::feof(file) == 0) {
      const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
      if (std::ferror(file) != 0) {
        fail_on("read", name, std::generic_category().message(errno));
      }
      require_file_size(bytes.size() + count, name, most);
      bytes.append(chunk.data(), count);
    }
    return bytes;
  });
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Returns N for /proc/self/fd/N, which is where /dev/stdout and /dev/fd/N lead.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code missing;
  return fs::equivalent(folder_of(path), "/proc/self/fd", missing)
             ? parse_number<int>(path.filename().string())
             : std::nullopt;
}

// Unlike `fs::canonical`, this follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  for (int link = 0; link < most_links && !descriptor_named(path); ++link) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(path, no_link);
    if (no_link) {
      break;
    }
    path = path.parent_path() / next;
  }
  return path;
}

// Takes ownership of the descriptor.
File open_for_writing(int descriptor) {
  require_success(descriptor >= 0);
  File file(fdopen(descriptor, "wb"), std::fclose);
  if (!file) {
    close(descriptor);
  }
  require_success(file != nullptr);
  return file;
}

void write_all(const File& file, std::string_view bytes) {
  require_success(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1);
  require_success(std::fflush(file.get()) == 0);
}

// A descriptor is duplicated, not reopened. If it is redirected to a file, reopening would start at
// offset 0 and overwrite earlier output.
void write_stream(const fs::path& path, std::string_view bytes) {
  const std::optional<int> own = descriptor_named(path);
  std::fflush(stdout);
  write_all(open_for_writing(own ? fcntl(*own, F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY)),
            bytes);
}

// Only root can change a file's owner. If the group cannot be kept either, its permissions are
// dropped so that they do not pass to a different group.
void copy_rights(const Status& old, int descriptor) {
  const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                         fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & (has_group ? ALLPERMS : S_IRWXU | S_IRWXO));
}

void replace(const fs::path& path, std::string_view bytes) {
  Status old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  require_success(exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT);
  if (exists && (old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {  // `access` lets root pass.
    throw std::system_error(std::make_error_code(std::errc::permission_denied));
  }
  std::random_device random;
  const fs::path draft =
      folder_of(path) / fmt::format("{}.{:x}{:x}{}",
                                    path.filename().string().substr(0, longest_draft_stem),
                                    random(), random(), draft_extension);
  File file = open_for_writing(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                    exists ? S_IRUSR | S_IWUSR : DEFFILEMODE));
  try {
    write_all(file, bytes);
    if (exists) {
      copy_rights(old, fileno(file.get()));
      require_success(fsync(fileno(file.get())) == 0);  // Otherwise a crash could lose both files.
    }
    require_success(std::fclose(file.release()) == 0);
    fs::rename(draft, path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void require_file_size(std::uint64_t bytes, const std::string& name, std::uint64_t most) {
  if (bytes > most) {
    throw Error(Diagnostic{FindingKind::limit,
                           "the file is larger than the limit of " + size_in_words(most), name});
  }
}

std::string read_file(const fs::path& path, std::uint64_t most) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  return read_all(file.get(), path.native(), most);
}

std::string read_standard_input() {
  return read_all(stdin, "<stdin>", max_file_bytes);
}

void write_file(const fs::path& path, std::string_view bytes) {
  try {
    if (is_stream(path)) {
      write_stream(follow_links(path), bytes);
    } else {
      replace(follow_links(path), bytes);
    }
  } catch (const std::system_error& error) {
    fail_on("write", path, error.code().message());
  }
}

bool is_stream(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || descriptor_named(follow_links(path));
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (fs::exists(a, missing)) {
    return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
  }
  const fs::path first = follow_links(a);
  const fs::path second = follow_links(b);
  return first.filename() == second.filename() &&
         fs::equivalent(folder_of(first), folder_of(second), missing);
}

// The lock is on the folder, since the file itself is replaced. Some file systems have no locks,
// and there an update must still go ahead.
UpdateLock::UpdateLock(const fs::path& path)
    : folder_(open(folder_of(follow_links(path)).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  while (flock(folder_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

UpdateLock::~UpdateLock() {
  close(folder_);
}

}  // namespace warpsmith
