// The part of XLA's foreign function interface that the handlers use, in its version 0.1. It is
// declared here, so that building the package needs no jaxlib. A test validates these declarations
// against jaxlib's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsmith::python::xla {

// Later versions of XLA serve a handler that asks for this one.
inline constexpr int major_version = 0;
inline constexpr int minor_version = 1;

inline constexpr int extension_metadata = 1;
inline constexpr std::uint32_t command_buffer_compatible = 1;

inline constexpr int error_cancelled = 1;
inline constexpr int error_invalid_argument = 3;

inline constexpr int attribute_scalar = 3;
inline constexpr int attribute_string = 4;

enum class DataType : int {
  s8 = 2,
  s16 = 3,
  s32 = 4,
  s64 = 5,
  u8 = 6,
  u16 = 7,
  u32 = 8,
  u64 = 9,
  f16 = 10,
  f32 = 11,
  f64 = 12,
  bf16 = 16,
  e5m2 = 19,
  e4m3 = 20,
  e5m2fnuz = 24,
  e4m3fnuz = 25,
  ue8m0 = 33,
};

struct Error;

struct Extension {
  std::size_t size;
  int type;
  Extension* next;
};

/// Most structures begin with this.
struct Header {
  std::size_t size;
  Extension* extension = nullptr;
};

struct Version {
  Header header;
  int major_version;
  int minor_version;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct NewError {
  Header header;
  const char* message;
  int code;
};

struct StreamQuery {
  Header header;
  void* context;
  void* stream = nullptr;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(NewError*);
  const void* get_error_message;
  const void* destroy_error;
  const void* register_handler;
  Error* (*get_stream)(StreamQuery*);
};

struct Buffer {
  Header header;
  DataType dtype;
  void* data;
  std::int64_t rank;
  const std::int64_t* sizes;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* buffers;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Scalar {
  DataType dtype;
  const void* value;
};

struct Attributes {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const void* const* values;
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

}  // namespace warpsmith::python::xla
