#include "sanitize/driver/entry_points.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <dlfcn.h>
#include <fmt/core.h>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/call_site.hpp"
#include "sanitize/driver/contexts.hpp"

namespace warpsmith::sanitize {
namespace {

struct Revision {
  std::string_view name;
  int since;
  const char* suffix;
};

// The calls whose parameters have changed since CUDA 11, with the latest revision first. Any other
// call's current symbol ends in "_v2" if there is such a symbol.
constexpr auto revisions = std::to_array<Revision>({
    {"cuCtxCreate", 12050, "_v4"},
    {"cuCtxCreate", 11040, "_v3"},
    {"cuCtxGetDevice", 13000, "_v2"},
    {"cuCtxGetDevice", 0, ""},
    {"cuCtxSynchronize", 13000, "_v2"},
    {"cuCtxSynchronize", 0, ""},
    {"cuGetProcAddress", 12000, "_v2"},
    {"cuGetProcAddress", 0, ""},
    {"cuGraphExecUpdate", 12000, "_v2"},
    {"cuGraphExecUpdate", 0, ""},
    {"cuMemAdvise", 12020, "_v2"},
    {"cuMemAdvise", 0, ""},
    {"cuMemPrefetchAsync", 12020, "_v2"},
    {"cuMemPrefetchAsync", 0, ""},
    {"cuStreamGetCaptureInfo", 12030, "_v3"},
    {"cuStreamGetCtx", 12050, "_v2"},
    {"cuStreamGetCtx", 0, ""},
});

// The symbols that could stand for the call, with the best first.
std::vector<std::string> symbols_for(const std::string& name, int version, bool is_per_thread) {
  const auto revision = std::ranges::find_if(
      revisions, [&](const Revision& row) { return row.name == name && row.since <= version; });
  std::vector<std::string> symbols;
  for (const std::string& symbol : revision != revisions.end()
                                       ? std::vector{name + revision->suffix}
                                       : std::vector{name + "_v2", name}) {
    if (is_per_thread) {
      symbols.insert(symbols.end(), {symbol + "_ptsz", symbol + "_ptds"});
    }
    symbols.push_back(symbol);
  }
  return symbols;
}

void* find_own_symbol(const std::vector<std::string>& symbols) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  for (const std::string& symbol : symbols) {
    if (void* found = symbol.starts_with("cu") ? dlsym(library, symbol.c_str()) : nullptr) {
      return found;
    }
  }
  return nullptr;
}

Diagnostic explain_caller(const std::filesystem::path& object) {
  constexpr std::array libraries = {"libcublas", "libcudnn",    "libcufft",    "libcupti",
                                    "libcurand", "libcusolver", "libcusparse", "libcutensor",
                                    "libnccl",   "libnpp",      "libnvjpeg"};
  const std::string name = object.filename();
  const auto finding = [&](std::string_view problem, std::string_view cure) {
    return Diagnostic{.kind = FindingKind::unsupported,
                      .message = fmt::format("{} {}", name, problem),
                      .file = object,
                      .notes = {fmt::format("likely cure: {}", cure)}};
  };
  if (name.starts_with("libcudart")) {
    return finding("is NVIDIA's own runtime, which needs NVIDIA's driver",
                   "load it as libcudart.so.12 or libcudart.so.13, and not by a path; if a "
                   "DT_RPATH finds it, link with -Wl,--enable-new-dtags");
  }
  if (std::ranges::any_of(libraries, [&](const char* own) { return name.starts_with(own); })) {
    return finding("cannot run on the CPU device, because it needs NVIDIA's driver",
                   "leave its calls out of this run, or replace them with host code or with "
                   "kernels that you build, such as CUTLASS's");
  }
  return finding("has the CUDA runtime linked into it statically, which needs NVIDIA's driver",
                 "link it again with 'nvcc -cudart shared', or set CMAKE_CUDA_RUNTIME_LIBRARY to "
                 "Shared");
}

}  // namespace

// Both functions use the loader, and so must not hold our lock.
void get_entry_point(const char* name, void** function, int version, std::uint64_t flags,
                     int* status) {
  constexpr std::uint64_t per_thread_flag = 2;
  refuse_unless(name != nullptr && function != nullptr && flags <= per_thread_flag);
  if (current_call().api == Api::runtime) {
    initialize(0);
  }
  const bool is_per_thread =
      flags == 0 ? current_call().has_per_thread_stream : flags == per_thread_flag;
  run_unlocked([&] { *function = find_own_symbol(symbols_for(name, version, is_per_thread)); });
  store_if_wanted(status, *function == nullptr);
}

void get_export_table(const void** table, const void* /*id*/) {
  store_if_wanted(table, nullptr);
  std::filesystem::path caller;
  run_unlocked([&] { caller = calling_object(); });
  // These compilers only look for the driver's cache, and work without it.
  const std::string name = caller.filename();
  if (!name.starts_with("libnvrtc") && !name.starts_with("libnvJitLink")) {
    report_fatal(explain_caller(caller));
  }
  throw Refusal(error::not_supported);
}

}  // namespace warpsmith::sanitize
