#include "bench/baselines/cublas.hpp"

#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::bench {
namespace {

using cublas::check;

cublas::Api open_cublas() {
  const SharedLibrary library = cublas::open_library("libcublas", "cuBLAS, the GEMM's baseline,");
  cublas::Api api = {};
  library.bind(api.get_property, "cublasGetProperty");
  library.bind(api.create, "cublasCreate_v2");
  library.bind(api.destroy, "cublasDestroy_v2");
  library.bind(api.set_stream, "cublasSetStream_v2");
  library.bind(api.set_workspace, "cublasSetWorkspace_v2");
  library.bind(api.gemm, "cublasGemmEx");
  return api;
}

}  // namespace

void cublas::check(int status, std::string_view action) {
  if (status != 0) {
    throw Unavailable(fmt::format("cuBLAS cannot {}: its status is {}", action, status));
  }
}

std::vector<std::string> cublas::files_from_pip(const std::string& name) {
  // Run through `env`, so that a missing python3 gives an empty list instead of an exception.
  const CommandResult folders =
      run_command({"env", "python3", "-c", R"(import nvidia; print(*nvidia.__path__, sep="\n"))"});
  std::vector<std::string> files;
  for (const std::filesystem::path folder : split(trim(folders.out), '\n')) {
    for (const std::string& file :
         {"cu13/lib/" + name + ".so.13", "cublas/lib/" + name + ".so.12"}) {
      if (folders.status == 0 && std::filesystem::exists(folder / file)) {
        files.push_back(folder / file);
      }
    }
  }
  return files;
}

SharedLibrary cublas::open_library(const std::string& name, const std::string& purpose) {
  try {
    return {purpose, {name + ".so.13", name + ".so.12", "/usr/local/cuda/lib64/" + name + ".so"}};
  } catch (const Unavailable&) {
    const std::vector<std::string> files = files_from_pip(name);
    if (files.empty()) {
      throw;
    }
    return {purpose, files};
  }
}

std::optional<std::string> cublas::version() {
  try {
    const Api api = open_cublas();
    std::array<int, 3> parts = {};
    for (const int property : {major_version, minor_version, patch_level}) {
      check(api.get_property(property, &parts.at(property)), "give its version");
    }
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
  } catch (const Unavailable&) {
    return std::nullopt;
  }
}

cublas::Handle::Handle(const Device& device, int (*create)(void**), int (*destroy)(void*))
    : context_(device.info().id.index) {
  void* handle = nullptr;
  context_.run([&] { check(create(&handle), "start"); });
  handle_.reset(handle, [context = context_, destroy](void* ended) {
    context.clean_up([&] { destroy(ended); });
  });
}

Cublas::Cublas(const Stream& stream)
    : api_(open_cublas()),
      stream_(stream),
      workspace_(stream.device().allocate(cublas::workspace_bytes)),
      handle_(stream.device(), api_.create, api_.destroy) {
  handle_.context().run([&] {
    // Setting the stream resets the workspace, so the stream is set first.
    check(api_.set_stream(handle_.get(), stream_.native()), "take the stream");
    check(api_.set_workspace(handle_.get(), workspace_.data(), workspace_.size()),
          "take a workspace");
  });
}

// cuBLAS is column-major, so it is asked for the transpose: c^T = b * a^T.
void Cublas::gemm(const Tensor& a, const Tensor& b, const Tensor& c) const {
  const float one = 1;
  const float zero = 0;
  const auto m = static_cast<int>(a.shape[0]);
  const auto n = static_cast<int>(b.shape[0]);
  const auto k = static_cast<int>(a.shape[1]);
  const int type = a.dtype == f16 ? cublas::type_f16 : cublas::type_bf16;
  handle_.context().run([&] {
    check(api_.gemm(handle_.get(), cublas::transposed, cublas::as_is, n, m, k, &one, b.data, type,
                    k, a.data, type, k, &zero, c.data, type, n, cublas::compute_f32,
                    cublas::default_algorithm),
          "multiply");
  });
}

}  // namespace warpsmith::bench
