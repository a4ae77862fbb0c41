#include "sanitize/driver/call_site.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>

#include "sanitize/driver/call.hpp"
#include "warpsmith/support/library_headers.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// The innermost calls that one object made, as the addresses that its own file gives them.
struct CallChain {
  auto operator<=>(const CallChain&) const = default;

  std::string object;
  std::vector<std::string> addresses;
};

const link_map* object_at(const void* address) {
  Dl_info info = {};
  void* object = nullptr;
  dladdr1(address, &info, &object, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(object);
}

std::filesystem::path path_of(const link_map& object) {
  std::error_code ignored;
  return *object.l_name != '\0' ? object.l_name
                                : std::filesystem::read_symlink("/proc/self/exe", ignored);
}

// The stack's first frames are a sanitizer's, if it intercepts `backtrace`, and then our own.
CallChain chain_of_caller() {
  std::array<void*, 48> stack = {};
  const int depth = backtrace(stack.data(), stack.size());
  const std::filesystem::path substitutes =
      path_of(*object_at(reinterpret_cast<void*>(&object_at))).parent_path();
  CallChain chain;
  bool has_passed_ours = false;
  for (const void* address : std::span(stack).first(depth)) {
    const link_map* object = object_at(address);
    const std::filesystem::path path = object == nullptr ? "" : path_of(*object);
    const bool is_ours = path.parent_path() == substitutes;
    has_passed_ours |= is_ours;
    if (is_ours || !has_passed_ours || object == nullptr) {
      continue;
    }
    if (!chain.object.empty() && chain.object != path) {
      break;
    }
    chain.object = path;
    // A return address lies just after its call.
    const std::uintptr_t call = std::bit_cast<std::uintptr_t>(address) - object->l_addr - 1;
    chain.addresses.push_back(fmt::format("{:#x}", call));
  }
  return chain;
}

// addr2line prints two lines for each frame: the function, and then "file:line".
std::vector<SourceFrame> read_frames(std::string_view output) {
  std::vector<SourceFrame> frames;
  const std::vector<std::string_view> lines = split(output, '\n');
  bool follows_stub = false;
  for (std::size_t i = 0; i + 1 < lines.size(); i += 2) {
    std::string_view place = lines[i + 1];
    cut(place, " (discriminator");
    const std::size_t colon = place.rfind(':');
    const std::string_view file = place.substr(0, colon);
    const int line = parse_number<int>(place.substr(colon + 1)).value_or(0);
    // nvcc turns a launch into a call of a function with the kernel's name, which calls a stub.
    const bool is_stub = lines[i].find("__device_stub_") != std::string_view::npos;
    if (is_stub || follows_stub) {
      frames.clear();
    } else {
      frames.push_back(
          {std::string(file), line, 0, std::string(lines[i]), is_library_header(file)});
    }
    follows_stub = is_stub;
  }
  return frames;
}

std::vector<SourceFrame> frames_of(const CallChain& chain) {
  std::vector<std::string> command = {"addr2line", "-Cfi", "-e", chain.object};
  command.insert(command.end(), chain.addresses.begin(), chain.addresses.end());
  try {
    return read_frames(run_command(command).out);
  } catch (const Unavailable&) {
    return {};
  }
}

// A loop can repeat one bad call many times.
std::vector<SourceFrame> cached_frames_of(const CallChain& chain) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [found, is_new] =
      immortal<std::map<CallChain, std::vector<SourceFrame>>>().try_emplace(chain);
  if (is_new) {
    found->second = frames_of(chain);
  }
  return found->second;
}

}  // namespace

std::string calling_object() {
  return chain_of_caller().object;
}

CallSite::CallSite(std::string call) : call_(std::move(call)) {
  const CallChain chain = chain_of_caller();
  object_ = chain.object;
  frames_ = cached_frames_of(chain);
}

void CallSite::add_to(Diagnostic& finding) const {
  const SourceFrame* caller = users_frame(frames_);
  const bool has_line = caller != nullptr && caller->line != 0;
  if (!finding.file.empty()) {
    if (has_line) {
      finding.notes.push_back(fmt::format("{} is at {}:{}", call_, caller->file, caller->line));
    }
  } else if (has_line) {
    finding.file = caller->file;
    finding.line = caller->line;
    finding.frames = frames_;
    std::erase_if(finding.frames, [](const SourceFrame& frame) { return frame.line == 0; });
  } else {
    finding.file = object_;
    if (caller != nullptr && caller->function != "??") {
      finding.notes.push_back(
          fmt::format("called from {}; build with -g to see the line", caller->function));
    }
  }
}

}  // namespace warpsmith::sanitize
