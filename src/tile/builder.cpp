// Threads, values and control flow.
#include "warpsmith/tile/builder.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/instruction_data.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/hopper/part_state.hpp"
#include "tile/vendor.hpp"

namespace warpsmith::tile {
namespace {

constexpr std::size_t deepest_helper = 64;

}  // namespace

Builder::Builder(std::unique_ptr<Vendor> vendor, int threads, Location where)
    : vendor_(std::move(vendor)), parts_(std::make_unique<PartState>()), threads_(threads) {
  if (threads < 1 || threads > 1024) {
    throw Error(FindingKind::launch, fmt::format("a block has 1 to 1024 threads, not {}", threads),
                where);
  }
  signature().block = {static_cast<std::uint32_t>(threads)};
}

Builder::Builder(ptx::Builder& raw, int threads, Location where)
    : Builder(ptx_vendor(raw), threads, where) {
  ptx_ = &raw;
}

Builder::Builder(amdgcn::Builder& raw, int threads, Location where)
    : Builder(amdgcn_vendor(raw), threads, where) {
  amdgcn_ = &raw;
}

Builder::~Builder() = default;

ptx::Builder& Builder::ptx(Location where) const {
  if (is_amdgcn()) {
    throw Error(FindingKind::target,
                fmt::format("this is PTX, but the target is {}", amdgcn_->target()), blame(where));
  }
  return *ptx_;
}

amdgcn::Builder& Builder::amdgcn(Location where) const {
  if (!is_amdgcn()) {
    throw Error(FindingKind::target,
                fmt::format("this is AMDGCN, but the target is {}", ptx_->target().name()),
                blame(where));
  }
  return *amdgcn_;
}

Builder& Builder::operator<<(const ptx::Instruction& instruction) {
  const Location where = blame(instruction.data().where);
  const ptx::Builder::OnBehalfOf caller(ptx(where), where);
  *ptx_ << instruction;
  return *this;
}

Builder& Builder::operator<<(amdgcn::Call call) {
  call.where = blame(call.where);
  amdgcn(call.where) << call;
  return *this;
}

int Builder::lanes() const {
  return vendor_->warp_threads();
}

int Builder::threads(Scope scope, Location where) const {
  const int count =
      std::array{1, lanes(), 4 * lanes(), threads_}.at(static_cast<std::size_t>(scope));
  if (threads_ % count != 0) {
    throw Error(FindingKind::launch,
                fmt::format("this scope is {} threads here, which do not divide the block's {}",
                            count, threads_),
                blame(where));
  }
  return count;
}

Expr Builder::thread(Scope scope, Location where) const {
  const Expr in_block = assume_at_most(vendor_->thread(blame(where)), threads_ - 1);
  const int count = threads(scope, where);
  return count == threads_ && count > 1 ? in_block : in_block % count;
}

Expr Builder::block_id(int axis, Location where) {
  if (axis < 0 || axis > 2) {
    throw Error(FindingKind::operand, fmt::format("an axis is 0, 1 or 2, not {}", axis),
                blame(where));
  }
  first_block_id_ = first_block_id_.value_or(blame(where));
  return vendor_->block_id(axis, blame(where));
}

Regs Builder::regs(Type type, int count, std::string_view name, Location where) {
  return vendor_->regs(type, count, name, blame(where));
}

Reg Builder::let(const Expr& value, std::string_view name, Location where) {
  return vendor_->let(value, name, blame(where));
}

Reg Builder::uniform(const Expr& value, std::string_view name, Location where) {
  return vendor_->uniform(value, name, blame(where));
}

void Builder::set(Reg target, const Expr& value, Location where) {
  vendor_->set(target, value, blame(where));
}

Record Builder::record(const Struct& type, Location where) {
  Record record = {type, {}};
  for (const Struct::Field& field : type.fields()) {
    record.regs.push_back(regs(field.type, 1, {}, where)[0]);
  }
  return record;
}

void Builder::scope(const Body& body) {
  ++parts_->open_scopes;
  vendor_->scope(body);
  --parts_->open_scopes;
}

void Builder::if_(const Expr& condition, const Body& then, const Body& otherwise, Location where) {
  const std::optional<std::int64_t> answer = known(coerce(condition, pred));
  if (!answer) {
    scope([&] { vendor_->if_(condition, then, otherwise, blame(where)); });
  } else if (*answer != 0 || otherwise) {
    scope(*answer != 0 ? then : otherwise);
  }
}

void Builder::while_(const Expr& condition, const Body& body, Location where) {
  scope([&] { vendor_->while_(condition, body, blame(where)); });
}

void Builder::do_while(const Body& body, const Expr& condition, Location where) {
  scope([&] { vendor_->do_while(body, condition, blame(where)); });
}

void Builder::for_(const Expr& first, const Expr& end, const Expr& step,
                   const std::function<void(Reg)>& body, Location where) {
  scope([&] { vendor_->for_(first, end, step, body, blame(where)); });
}

void Builder::break_if(const Expr& condition, Location where) {
  vendor_->break_if(condition, blame(where));
}

void Builder::printf(std::string_view format, const std::vector<Expr>& values, Location where) {
  vendor_->printf(format, values, blame(where));
}

void Builder::timed(std::string_view name, const Body& body, Location where) {
  if (is_amdgcn()) {
    body();
  } else {
    ptx_->timed(name, body, blame(where));
  }
}

Builder::OnBehalfOf::OnBehalfOf(Builder& k, Location caller) : k_(k) {
  if (k.callers_.size() == deepest_helper) {
    throw Error(FindingKind::lowering,
                "operations are nested 64 deep; a lowerer that replaces another must call a copy "
                "of that one, and not the operation",
                k.blame(caller));
  }
  k.callers_.push_back(caller);
}

Builder::OnBehalfOf::~OnBehalfOf() {
  k_.callers_.pop_back();
}

Program build(const std::string& name, std::string_view target, int threads,
              const std::function<void(Builder&)>& body, Location where) {
  return build(name, target, threads, body, DebugOptions::from_environment(), where);
}

Program build(const std::string& name, std::string_view target, int threads,
              const std::function<void(Builder&)>& body, const DebugOptions& debug,
              Location where) {
  if (vendor_of(target) == GpuVendor::amd) {
    const auto kernel = [&](amdgcn::Builder& raw) {
      Builder k(raw, threads, where);
      raw.workgroup_size(k.signature().block, where);
      body(k);
      raw << amdgcn::s_endpgm(amdgcn::Modifiers(), where);
      k.require_grid();
    };
    return amdgcn::build_program(name, target, kernel, where);
  }
  PartState parts;
  const auto kernel = [&](ptx::Builder& raw) {
    Builder k(raw, threads, where);
    k.parts_->may_have_scratch = true;
    raw.reqntid(k.signature().block, where);
    body(k);
    raw << ptx::ret(where);
    k.require_grid();
    parts = std::move(*k.parts_);
  };
  Program program = ptx::build_program(name, target, kernel, {.debug = debug}, where);
  return finish_parts(parts, std::move(program), target);
}

}  // namespace warpsmith::tile
