/* The C interface: kernels called with DLPack tensors. examples/c_host has a whole program.
 *
 * No function throws, and each may be called from any thread. A tensor is never copied, and is
 * validated against the kernel's signature before the launch. A stream is a CUstream or hipStream_t
 * of the device; null is the default stream, and the only one that the CPU device takes.
 */
#ifndef WARPSMITH_WARPSMITH_H
#define WARPSMITH_WARPSMITH_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  WARPSMITH_OK = 0,
  WARPSMITH_BAD_INPUT = 1,    /* An argument, a module or a signature is at fault. */
  WARPSMITH_UNAVAILABLE = 2,  /* The machine lacks a driver, a GPU or memory. */
  WARPSMITH_KERNEL_FAULT = 3, /* The CPU device has a finding, such as a race. */
  WARPSMITH_FAILED = 4        /* Anything else, such as a failed call of the driver. */
} WarpsmithStatus;

/* A device, with the kernels that it has loaded. */
typedef struct WarpsmithDevice WarpsmithDevice;
/* A loaded kernel. It keeps its device open. */
typedef struct WarpsmithKernel WarpsmithKernel;

/* This value of `is_integer` says that `integer` holds the bits of a uint64_t. */
enum { WARPSMITH_UINT64 = 64 };

/* Write {.real = 0.5} or {.integer = 7}. An integer serves for a float too. A value from 2^63 on is
 * {.is_integer = WARPSMITH_UINT64, .integer = (int64_t)value}; any other `is_integer` but 0 says
 * that `integer` is the field in use. A number that the kernel's type cannot hold is refused. */
typedef struct {
  int32_t is_integer;
  int64_t integer;
  double real;
} WarpsmithScalar;

/* In the order of the kernel's signature. */
typedef struct {
  const DLTensor* tensors;
  size_t tensor_count;
  const WarpsmithScalar* scalars;
  size_t scalar_count;
} WarpsmithArguments;

/* "MAJOR.MINOR.PATCH". */
const char* warpsmith_version(void);

/* Why this thread's last failed call failed, or "". It lasts until the thread's next failure. */
const char* warpsmith_last_error(void);

/* Sends this process's warnings to `handler`, each once, in place of standard error; null sends
 * them there again. A warning reports a register spill or another loss of speed in a kernel, or
 * trouble with the cache. The handler runs on the thread that loads, and must not call Warpsmith.
 */
typedef void (*WarpsmithWarningHandler)(const char* text, void* user_data);
WarpsmithStatus warpsmith_set_warning_handler(WarpsmithWarningHandler handler, void* user_data);

/* `id` is kDLCPU, kDLCUDA or kDLROCM. A CUDA GPU is opened in the thread's current context if that
 * is one of its own, and otherwise in its primary context. Close it before a context of yours is
 * destroyed. */
WarpsmithStatus warpsmith_open(DLDevice id, WarpsmithDevice** device);
void warpsmith_close(WarpsmithDevice* device);

/* Reads a file that `warpsmith tune` wrote. From then on it picks the configurations for this
 * device's calls by name, and the variants of the bundles loaded on it. Null goes back to the
 * defaults. If the file cannot be used, nothing changes. Ask for a workspace's size afterwards. */
WarpsmithStatus warpsmith_use_tuning(WarpsmithDevice* device, const char* path);

/* Loads the bytes that `warpsmith compile` wrote. `entry` may be null if one kernel has a
 * signature. */
WarpsmithStatus warpsmith_load_bundle(const WarpsmithDevice* device, const void* bytes, size_t size,
                                      const char* entry, WarpsmithKernel** kernel);
/* Loads PTX, with a signature in JSON. */
WarpsmithStatus warpsmith_load_ptx(const WarpsmithDevice* device, const char* text,
                                   const char* signature, WarpsmithKernel** kernel);
/* Loads AMDGCN, with a signature in JSON. */
WarpsmithStatus warpsmith_load_amdgcn(const WarpsmithDevice* device, const char* text,
                                      const char* signature, WarpsmithKernel** kernel);
/* The kernel's launches must have ended, and any graph that holds one must be destroyed. */
void warpsmith_unload(WarpsmithKernel* kernel);

/* On a GPU it neither allocates nor waits. Of a bundle's variants it launches the tuned one, or
 * else the first that accepts the arguments. */
WarpsmithStatus warpsmith_launch(const WarpsmithKernel* kernel, void* stream,
                                 WarpsmithArguments arguments);

/* Launches a kernel of the library, such as "gemm" or "gemm+bias+gelu". The first call that
 * needs a variant builds and loads it. docs/embedding.md lists the names and their arguments. */
WarpsmithStatus warpsmith_call(const WarpsmithDevice* device, const char* name, void* stream,
                               WarpsmithArguments arguments);

/* The size of the u8 tensor that the call takes last, or 0 if it takes none. Only the types and
 * shapes of the tensors before it are read. */
WarpsmithStatus warpsmith_workspace_bytes(const WarpsmithDevice* device, const char* name,
                                          WarpsmithArguments arguments, size_t* bytes);
/* The same for a loaded kernel, which takes a workspace only if it has several launches. */
WarpsmithStatus warpsmith_kernel_workspace_bytes(const WarpsmithKernel* kernel,
                                                 WarpsmithArguments arguments, size_t* bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
