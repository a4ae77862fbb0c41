// Helpers for the parts of a Hopper kernel that are easy to get wrong. Each says what it emits.
#pragma once

#include <cstdint>
#include <string_view>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::ptx {

/// Declares a tensor map parameter, and returns the generic address that TMA instructions take.
/// Emits `mov` and `cvta.param`.
Reg tensor_map_param(Builder& k, std::string_view name, Location where = Location::here());
/// The same, but the runtime encodes the map at each launch, from a tensor of the signature.
Reg tensor_map_param(Builder& k, std::string_view name, const pass::Map& map,
                     Location where = Location::here());

/// The modifier `.m64nNkK`.
Mod wgmma_shape(int n, int k, Location where = Location::here());

/// How an operand of wgmma or tcgen05.mma lies in shared memory. The offsets are multiples of 16
/// below 256 KiB. A `tile::SharedLayout` derives them.
struct MatrixLayout {
  Swizzle swizzle = Swizzle::none;
  std::uint32_t leading_bytes = 0;  ///< The PTX ISA's leading dimension byte offset.
  std::uint32_t stride_bytes = 0;   ///< The PTX ISA's stride dimension byte offset.
};

/// The descriptor of a wgmma operand, or on a target with tcgen05, of a tcgen05.mma operand. It is
/// kept as two halves, so that a step along K is one 32-bit add, which ptxas does in a uniform
/// register.
class MatrixDescriptor {
 public:
  /// Emits `and` and `shr` on the shared address, and `or` if there is a leading offset.
  MatrixDescriptor(Builder& k, const Expr& address, const MatrixLayout& layout,
                   Location where = Location::here());

  /// Matrix `index` of several that lie `bytes` apart, such as a ring's stages. Emits `mad`.
  MatrixDescriptor nth(Reg index, std::uint32_t bytes, Location where = Location::here()) const;

  /// The descriptor of the matrix that starts `bytes` further on. Emits `add` and `mov.b64`.
  Reg advanced(std::uint32_t bytes, Location where = Location::here()) const;

 private:
  Builder* k_;
  Reg low_;
  Reg high_;
};

/// Emits a loop of `mbarrier.try_wait.parity` that ends when the phase of this parity has ended.
/// With `DebugOptions::wait_limit`, the loop also reads `%globaltimer`, and reports and traps once
/// the limit has passed.
void mbarrier_wait(Builder& k, const Expr& address, const Expr& parity,
                   Location where = Location::here());

/// The modifiers of a wait that is not the default `.acquire.cta`.
struct WaitOrder {
  Mod semantics = Mod::none;
  Mod scope = Mod::none;
};

void mbarrier_wait(Builder& k, const Expr& address, const Expr& parity, WaitOrder order,
                   Location where = Location::here());

/// The barriers of a pipeline. Each stage has a `full` barrier, on which consumers wait for the
/// producer, and an `empty` one, on which the producer waits for them.
class MbarrierRing {
 public:
  static constexpr std::uint32_t barrier_bytes = 8;

  /// A place in the ring. Every thread has its own.
  struct Cursor {
    Reg stage;
    Reg phase;
  };

  /// Takes 16 bytes of dynamic shared memory for each stage. Emits a `mov` of their address.
  /// Findings call the barriers `full[i]` and `empty[i]`, or `name.full[i]` and `name.empty[i]`.
  MbarrierRing(Builder& k, int stages, std::string_view name = {},
               Location where = Location::here());

  /// Emits `mbarrier.init` for each barrier. Run it in one thread, and follow it with a barrier.
  void init(std::uint32_t full_arrivals, std::uint32_t empty_arrivals,
            Location where = Location::here()) const;

  /// Each emits two `mov`. A producer does not wait on its first pass: every stage starts empty.
  Cursor producer(Location where = Location::here()) const;
  Cursor consumer(Location where = Location::here()) const;

  /// The shared addresses of a stage's barriers.
  Expr full(const Expr& stage) const;
  Expr empty(const Expr& stage) const;

  /// Each emits an `mbarrier_wait`.
  void wait_full(Cursor at, Location where = Location::here()) const;
  void wait_empty(Cursor at, Location where = Location::here()) const;

  /// Moves to the next stage, and flips the phase after the last. Emits four instructions.
  void advance(Cursor at, Location where = Location::here()) const;

 private:
  Cursor cursor(int phase, Location where) const;

  Builder* k_;
  int stages_;
  Reg barriers_;  // The `full` barriers, then the `empty` barriers.
};

}  // namespace warpsmith::ptx
