#include "common.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/amdgcn/builder.hpp"

namespace warpsmith::kernels {

void refuse(std::string_view kernel, const std::string& reason) {
  throw Error("argument", fmt::format("{}: {}", kernel, reason));
}

void require_size(std::string_view kernel, std::string_view name, std::int64_t size) {
  if (size < 0 || size > max_size) {
    refuse(kernel, fmt::format("{} must be 0 to {}, but is {}", name, max_size, size));
  }
}

void require_matrix(std::string_view kernel, std::string_view name, const Tensor& tensor) {
  if (tensor.shape.size() != 2) {
    refuse(kernel,
           fmt::format("'{}' must have rank 2, but has rank {}", name, tensor.shape.size()));
  }
}

bool is_gfx(std::string_view target) {
  if (!target.starts_with("gfx")) {
    return false;
  }
  const amdgcn::ModuleBuilder known(target, {}, Location());
  return true;
}

ptx::ModuleBuilder new_module(std::string_view target) {
  const ptx::Version version = std::max(ptx::Version{8, 0}, ptx::Target(target).first_version());
  return ptx::ModuleBuilder(target, {.version = version});
}

}  // namespace warpsmith::kernels
