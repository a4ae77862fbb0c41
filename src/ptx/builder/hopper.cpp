#include "warpsmith/ptx/hopper.hpp"

#include <bit>
#include <string>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "ptx/checker/spec.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::ptx {
namespace {

// In a cluster, the top byte of a shared address is the block's rank, which a descriptor omits.
constexpr std::uint32_t descriptor_address_mask = 0x3FFFF;

// Bit 46 of the descriptor. Apart from it, tcgen05 reads the descriptors of wgmma alike.
constexpr std::uint32_t tcgen05_descriptor_mark = 1U << 14U;

// A descriptor holds addresses and offsets in units of 16 bytes.
std::uint32_t descriptor_field(std::uint32_t bytes, Location where) {
  if (bytes % 16 != 0 || bytes > descriptor_address_mask) {
    throw Error(FindingKind::operand,
                fmt::format("an offset in a matrix descriptor must be a multiple of 16 below "
                            "256 KiB, not {}",
                            bytes),
                where);
  }
  return bytes / 16;
}

std::uint32_t swizzle_field(Swizzle swizzle) {
  switch (swizzle) {
    case Swizzle::bytes128:
      return 1;
    case Swizzle::bytes64:
      return 2;
    case Swizzle::bytes32:
      return 3;
    default:
      return 0;
  }
}

}  // namespace

Reg tensor_map_param(Builder& k, std::string_view name, Location where) {
  const Builder::OnBehalfOf scope(k, where);
  const Reg address = k.let(k.param_bytes(sizeof(TensorMap), alignof(TensorMap), name), name);
  k << cvta.param.u64(address, address);
  return address;
}

Reg tensor_map_param(Builder& k, std::string_view name, const pass::Map& map, Location where) {
  const Reg address = tensor_map_param(k, name, where);
  k.signature().parameters.emplace_back(map);
  return address;
}

Mod wgmma_shape(int n, int k, Location where) {
  const std::optional<Mod> shape = spec::find_modifier(fmt::format(".m64n{}k{}", n, k));
  if (!shape) {
    throw Error(FindingKind::modifier, fmt::format("wgmma has no shape m64n{}k{}", n, k), where);
  }
  return *shape;
}

MatrixDescriptor::MatrixDescriptor(Builder& k, const Expr& address, const MatrixLayout& layout,
                                   Location where)
    : k_(&k) {
  const Builder::OnBehalfOf scope(k, where);
  const std::uint32_t leading = descriptor_field(layout.leading_bytes, scope.caller());
  const std::uint32_t stride = descriptor_field(layout.stride_bytes, scope.caller());
  const Expr start = (address & descriptor_address_mask) >> 4;
  low_ = k.let(leading == 0 ? start : start | (leading << 16U));
  const std::uint32_t mark = has_tcgen05(k.target()) ? tcgen05_descriptor_mark : 0;
  high_ = k.let(stride | mark | (swizzle_field(layout.swizzle) << 30U));
}

MatrixDescriptor MatrixDescriptor::nth(Reg index, std::uint32_t bytes, Location where) const {
  const Builder::OnBehalfOf scope(*k_, where);
  MatrixDescriptor chosen = *this;
  chosen.low_ = k_->reg(u32);
  *k_ << mad.lo.u32(chosen.low_, index, descriptor_field(bytes, scope.caller()), low_);
  return chosen;
}

Reg MatrixDescriptor::advanced(std::uint32_t bytes, Location where) const {
  Builder& k = *k_;
  const Builder::OnBehalfOf scope(k, where);
  const Reg low = bytes == 0 ? low_ : k.let(low_ + descriptor_field(bytes, scope.caller()));
  const Reg descriptor = k.reg(b64);
  k << mov.b64(descriptor, {low, high_});
  return descriptor;
}

void mbarrier_wait(Builder& k, const Expr& address, const Expr& parity, Location where) {
  mbarrier_wait(k, address, parity, WaitOrder(), where);
}

void mbarrier_wait(Builder& k, const Expr& address, const Expr& parity, WaitOrder order,
                   Location where) {
  const Builder::OnBehalfOf scope(k, where);
  const Reg barrier_address = k.let(address);
  const Reg awaited = k.let(parity);
  const Reg is_over = k.reg(pred);
  // `try_wait` needs sm_90. Earlier targets have only `test_wait`, which returns at once.
  const Mod wait = k.target().sm() >= 90 ? Mod::try_wait : Mod::test_wait;
  const Instruction poll =
      mbarrier[wait][Mod::parity][order.semantics][order.scope][Mod::shared][b64](
          is_over, mem(barrier_address), awaited);
  if (FunctionState::of(k).debug_options().wait_limit.count() > 0) {
    emit_bounded_wait(k, poll, {is_over, barrier_address, awaited});
    return;
  }
  const Label retry = k.label("wait");
  k.bind(retry);
  k << poll;
  k.when(!is_over) << bra(retry);
}

MbarrierRing::MbarrierRing(Builder& k, int stages, std::string_view name, Location where)
    : k_(&k), stages_(stages) {
  const Builder::OnBehalfOf scope(k, where);
  if (stages < 1 || stages > 1024) {
    throw Error(FindingKind::operand, fmt::format("a ring has 1 to 1024 stages, not {}", stages),
                scope.caller());
  }
  const std::string prefix = name.empty() ? "" : fmt::format("{}.", name);
  const std::uint32_t bytes = stages * barrier_bytes;
  const Variable first = k.dynamic_shared(bytes, barrier_bytes, prefix + "full", stages);
  k.dynamic_shared(bytes, barrier_bytes, prefix + "empty", stages);
  barriers_ = k.let(first, "barriers");
}

void MbarrierRing::init(std::uint32_t full_arrivals, std::uint32_t empty_arrivals,
                        Location where) const {
  const Builder::OnBehalfOf scope(*k_, where);
  for (std::int64_t stage = 0; stage < stages_; ++stage) {
    *k_ << mbarrier.init.shared.b64(mem(barriers_, stage * barrier_bytes), full_arrivals);
    *k_ << mbarrier.init.shared.b64(mem(barriers_, (stages_ + stage) * barrier_bytes),
                                    empty_arrivals);
  }
}

MbarrierRing::Cursor MbarrierRing::cursor(int phase, Location where) const {
  return {k_->let(0, "stage", where), k_->let(phase, "phase", where)};
}

MbarrierRing::Cursor MbarrierRing::producer(Location where) const {
  return cursor(1, where);  // A wait for parity 1 passes on a fresh barrier.
}

MbarrierRing::Cursor MbarrierRing::consumer(Location where) const {
  return cursor(0, where);
}

Expr MbarrierRing::full(const Expr& stage) const {
  return stage * barrier_bytes + barriers_;
}

Expr MbarrierRing::empty(const Expr& stage) const {
  return full(stage) + stages_ * barrier_bytes;
}

void MbarrierRing::wait_full(Cursor at, Location where) const {
  mbarrier_wait(*k_, full(at.stage), at.phase, where);
}

void MbarrierRing::wait_empty(Cursor at, Location where) const {
  mbarrier_wait(*k_, empty(at.stage), at.phase, where);
}

void MbarrierRing::advance(Cursor at, Location where) const {
  Builder& k = *k_;
  const Builder::OnBehalfOf scope(k, where);
  k.set(at.stage, at.stage + 1);
  if (std::has_single_bit(static_cast<unsigned>(stages_))) {
    k.set(at.phase, at.phase ^ (at.stage / stages_));
    k.set(at.stage, at.stage % stages_);
    return;
  }
  k.when(at.stage == stages_) << mov.u32(at.stage, 0) << xor_.b32(at.phase, at.phase, 1);
}

}  // namespace warpsmith::ptx
