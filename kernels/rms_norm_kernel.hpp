// RMSNorm's device code.
#pragma once

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels {

/// How a block covers its row. One pass of all its threads over `accesses` each is a chunk.
struct RmsNormVariant {
  Type dtype;
  int access_bytes;
  int accesses;
  int threads;
  /// Whether the row is at most one chunk. Then it stays in registers; otherwise it is read twice.
  bool is_resident;

  int access_elements() const { return access_bytes / size_of(dtype); }
  int chunk_elements() const { return threads * accesses * access_elements(); }
};

/// Its parameters are the pointers x, weight and y, the row strides of x and y in bytes as s64,
/// the width as u32, and epsilon. Block r takes row r.
void build_rms_norm(ptx::Builder& k, const RmsNormVariant& variant);

}  // namespace warpsmith::kernels
