#include "warpsmith/warpsmith.h"

#include <bit>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "dlpack.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/arguments.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/current_tuning.hpp"
#include "warpsmith/support/text.hpp"

struct WarpsmithDevice {
  warpsmith::Device device;
  std::shared_ptr<warpsmith::CurrentTuning> tuning = std::make_shared<warpsmith::CurrentTuning>();
};

struct WarpsmithKernel {
  warpsmith::Device device;
  warpsmith::Kernel kernel;
  std::shared_ptr<const warpsmith::CurrentTuning> tuning;  ///< Null if it has no variants.
};

namespace {

using namespace warpsmith;

thread_local std::string error_text;
thread_local const char* last_error = "";

WarpsmithStatus fail(WarpsmithStatus status, const char* message) noexcept {
  try {
    error_text = message;
    last_error = error_text.c_str();
  } catch (const std::bad_alloc&) {
    last_error = "there is no memory for the message of this error";
  }
  return status;
}

WarpsmithStatus status_of(Category category) {
  switch (category) {
    case Category::input:
      return WARPSMITH_BAD_INPUT;
    case Category::fault:
      return WARPSMITH_KERNEL_FAULT;
    case Category::unavailable:
      return WARPSMITH_UNAVAILABLE;
    case Category::device:
      break;
  }
  return WARPSMITH_FAILED;
}

template <class Action>
WarpsmithStatus guarded(const Action& action) noexcept {
  try {
    action();
    return WARPSMITH_OK;
  } catch (const Error& error) {
    return fail(status_of(error.category()), error.what());
  } catch (const std::bad_alloc&) {
    return fail(WARPSMITH_UNAVAILABLE, "the host is out of memory");
  } catch (const std::exception& error) {
    return fail(WARPSMITH_FAILED, error.what());
  } catch (...) {
    return fail(WARPSMITH_FAILED, "an exception of an unknown kind");
  }
}

template <class T>
T* not_null(T* pointer, std::string_view name) {
  if (pointer == nullptr) {
    throw Error(FindingKind::argument, fmt::format("'{}' must not be null", name));
  }
  return pointer;
}

// A designated initializer leaves the other fields 0, so the one that is not 0 is the one meant.
Number number_of(const WarpsmithScalar& scalar, std::size_t index) {
  const bool has_real = std::bit_cast<std::uint64_t>(scalar.real) != 0;
  if (has_real && (scalar.is_integer != 0) != (scalar.integer != 0)) {
    throw Error(FindingKind::argument,
                fmt::format("scalar {}, counting from 0, is given both as an integer and as the "
                            "real {}; leave the other fields 0",
                            index, scalar.real));
  }
  if (scalar.is_integer == WARPSMITH_UINT64) {
    return static_cast<std::uint64_t>(scalar.integer);
  }
  return has_real && scalar.is_integer == 0 ? Number(scalar.real) : Number(scalar.integer);
}

void convert(const WarpsmithArguments& from, KernelArguments& to) {
  for (std::size_t i = 0; i < from.tensor_count; ++i) {
    to.add(capi::from_dlpack(not_null(from.tensors, "tensors")[i], i));
  }
  for (std::size_t i = 0; i < from.scalar_count; ++i) {
    to.add(number_of(not_null(from.scalars, "scalars")[i], i));
  }
}

WarpsmithKernel* new_kernel(const WarpsmithDevice* opened, const Bundle& bundle,
                            const char* entry) {
  const Device& device = not_null(opened, "device")->device;
  return new WarpsmithKernel{device, Kernel(device, bundle, entry != nullptr ? entry : ""),
                             bundle.variants().empty() ? nullptr : opened->tuning};
}

}  // namespace

const char* warpsmith_version() {
  return WARPSMITH_VERSION;
}

const char* warpsmith_last_error() {
  return last_error;
}

WarpsmithStatus warpsmith_set_warning_handler(WarpsmithWarningHandler handler, void* user_data) {
  const auto pass_on = [=](const Diagnostic& warning) {
    handler(to_string(warning).c_str(), user_data);
  };
  return guarded([&] { set_warning_handler(handler != nullptr ? pass_on : WarningHandler()); });
}

WarpsmithStatus warpsmith_open(DLDevice id, WarpsmithDevice** device) {
  return guarded([&] {
    *not_null(device, "device") = nullptr;
    *device = new WarpsmithDevice{Device::open(to_string(capi::from_dlpack(id)))};
  });
}

void warpsmith_close(WarpsmithDevice* device) {
  delete device;
}

WarpsmithStatus warpsmith_use_tuning(WarpsmithDevice* device, const char* path) {
  return guarded([&] {
    not_null(device, "device")->tuning->use(path != nullptr ? std::optional(path) : std::nullopt);
  });
}

WarpsmithStatus warpsmith_load_bundle(const WarpsmithDevice* device, const void* bytes, size_t size,
                                      const char* entry, WarpsmithKernel** kernel) {
  return guarded([&] {
    *not_null(kernel, "kernel") = nullptr;
    const std::string_view stored(static_cast<const char*>(not_null(bytes, "bytes")), size);
    *kernel = new_kernel(device, Bundle::parse(stored), entry);
  });
}

WarpsmithStatus warpsmith_load_ptx(const WarpsmithDevice* device, const char* text,
                                   const char* signature, WarpsmithKernel** kernel) {
  return guarded([&] {
    *not_null(kernel, "kernel") = nullptr;
    Bundle bundle(not_null(text, "text"));
    bundle.add_signature_json(not_null(signature, "signature"));
    *kernel = new_kernel(device, bundle, nullptr);
  });
}

// The language is detected from the text.
WarpsmithStatus warpsmith_load_amdgcn(const WarpsmithDevice* device, const char* text,
                                      const char* signature, WarpsmithKernel** kernel) {
  return warpsmith_load_ptx(device, text, signature, kernel);
}

void warpsmith_unload(WarpsmithKernel* kernel) {
  delete kernel;
}

WarpsmithStatus warpsmith_launch(const WarpsmithKernel* kernel, void* stream,
                                 WarpsmithArguments arguments) {
  return guarded([&] {
    not_null(kernel, "kernel");
    KernelArguments converted;
    convert(arguments, converted);
    const auto tuning = kernel->tuning ? kernel->tuning->get() : nullptr;
    kernel->kernel.launch(kernel->device.borrow_stream(stream), converted.tensors(),
                          converted.scalars(), tuning.get());
  });
}

WarpsmithStatus warpsmith_call(const WarpsmithDevice* device, const char* name, void* stream,
                               WarpsmithArguments arguments) {
  return guarded([&] {
    KernelArguments converted;
    convert(arguments, converted);
    std::string_view kernel = not_null(name, "name");
    const std::string_view options = cut(kernel, "+");
    const Stream borrowed = not_null(device, "device")->device.borrow_stream(stream);
    const auto tuning = device->tuning->get();
    kernels::find_kernel(kernel).launch(
        borrowed, {converted.tensors(), converted.scalars(), options, tuning.get()});
  });
}

WarpsmithStatus warpsmith_workspace_bytes(const WarpsmithDevice* device, const char* name,
                                          WarpsmithArguments arguments, size_t* bytes) {
  return guarded([&] {
    KernelArguments converted;
    convert(arguments, converted);
    std::string_view kernel = not_null(name, "name");
    const std::string_view options = cut(kernel, "+");
    const DeviceInfo& info = not_null(device, "device")->device.info();
    const auto tuning = device->tuning->get();
    *not_null(bytes, "bytes") = kernels::find_kernel(kernel).workspace_bytes(
        info, {converted.tensors(), converted.scalars(), options, tuning.get()});
  });
}

WarpsmithStatus warpsmith_kernel_workspace_bytes(const WarpsmithKernel* kernel,
                                                 WarpsmithArguments arguments, size_t* bytes) {
  return guarded([&] {
    KernelArguments converted;
    convert(arguments, converted);
    *not_null(bytes, "bytes") =
        not_null(kernel, "kernel")
            ->kernel.workspace_bytes(converted.tensors(), converted.scalars());
  });
}
