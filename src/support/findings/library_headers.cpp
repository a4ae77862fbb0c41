#include "warpsmith/support/library_headers.hpp"

#include <algorithm>
#include <array>

namespace warpsmith {
namespace {

// Where the toolkit, CCCL, Triton and the system keep their headers, however they were installed.
// The last three are the parts of CUTLASS that only wrap instructions.
constexpr auto library_folders = std::to_array<std::string_view>(
    {"-linux/include/", "/usr/include/", "/usr/lib/", "/include/c++/", "/lib/clang/",
     "/cuda/include/", "/usr/local/cuda", "/site-packages/nvidia/", "/triton/language/", "/cccl/",
     "/libcudacxx/", "/include/cuda/", "/include/crt/", "/cub/", "/thrust/", "/cooperative_groups/",
     "/include/cute/", "/cutlass/arch/", "/cutlass/pipeline/"});

}  // namespace

bool is_library_header(std::string_view file) {
  const auto is_in = [&](std::string_view folder) {
    return file.find(folder) != std::string_view::npos;
  };
  return !file.ends_with(".cu") && std::ranges::any_of(library_folders, is_in);
}

}  // namespace warpsmith
