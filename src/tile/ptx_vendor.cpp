#include <array>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/vendor.hpp"

namespace warpsmith::tile {
namespace {

using ptx::Mod;
using Caller = ptx::Builder::OnBehalfOf;

Mod space_of(const Pointer& pointer) {
  return pointer.space == Space::shared ? Mod::shared : Mod::global;
}

class PtxVendor final : public Vendor {
 public:
  explicit PtxVendor(ptx::Builder& raw) : k(raw) {}

  int warp_threads() const override { return 32; }
  Expr thread(Location /*where*/) override { return ptx::tid.x; }
  Expr block_id(int axis, Location /*where*/) override {
    return std::array{ptx::ctaid.x, ptx::ctaid.y, ptx::ctaid.z}.at(axis);
  }

  Signature& signature() override { return k.signature(); }

  Record load_struct(const std::string& name, const Struct& type,
                     const std::vector<FieldValue>& values, Location where) override {
    return k.load_struct(name, type, values, where);
  }

  Expr shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name, int count,
              Location where) override {
    return k.dynamic_shared(bytes, alignment, name, count, where);
  }

  Regs regs(Type type, int count, std::string_view name, Location where) override {
    return count == 1 ? Regs(k.reg(type, name, where), 1) : k.regs(type, count, name, where);
  }

  Reg let(const Expr& value, std::string_view name, Location where) override {
    return k.let(value, name, where);
  }

  // ptxas finds the uniform values by itself.
  Reg uniform(const Expr& value, std::string_view name, Location where) override {
    return k.let(value, name, where);
  }

  void set(Reg target, const Expr& value, Location where) override { k.set(target, value, where); }
  void scope(const Body& body) override { k.confine(body); }

  void if_(const Expr& condition, const Body& then, const Body& otherwise,
           Location where) override {
    if (otherwise) {
      k.if_(condition, then, otherwise, where);
    } else {
      k.if_(condition, then, where);
    }
  }

  void while_(const Expr& condition, const Body& body, Location where) override {
    k.while_(condition, body, where);
  }

  void do_while(const Body& body, const Expr& condition, Location where) override {
    k.do_while(body, condition, where);
  }

  void for_(const Expr& first, const Expr& end, const Expr& step,
            const std::function<void(Reg)>& body, Location where) override {
    k.for_(first, end, step, body, where);
  }

  void break_if(const Expr& condition, Location where) override { k.break_if(condition, where); }

  void transfer(bool is_load, Regs values, const Pointer& pointer, const Expr& condition,
                Location where) override {
    const Caller caller(k, where);
    const Address<Reg> address = address_in(k, pointer, where);
    constexpr std::array vectors = {Mod::none, Mod::v2, Mod::v4};
    const Mod vector = vectors.at(values.size() / 2);
    const Type type = moved_type(values.type());
    const ptx::Operand data = values.size() == 1 ? ptx::Operand(values[0]) : ptx::Operand(values);
    const ptx::Instruction access = is_load
                                        ? ptx::ld[space_of(pointer)][vector][type](data, address)
                                        : ptx::st[space_of(pointer)][vector][type](address, data);
    if (known(condition) == 1) {
      k << access;
    } else {
      k.when(condition) << access;
    }
  }

  void atomic_add(std::optional<Reg> before, const Pointer& to, const Expr& value,
                  Location where) override {
    const Caller caller(k, where);
    const Address<Reg> address = address_in(k, to, where);
    const Reg addend = in_register(value);
    if (before) {
      k << ptx::atom[space_of(to)][Mod::add][to.type](*before, address, addend);
    } else {
      k << ptx::red[space_of(to)][Mod::add][to.type](address, addend);
    }
  }

  void shuffle(Reg to, const Expr& value, const Expr& lane, bool is_xor, Location where) override {
    const Caller caller(k, where);
    const Reg own = in_register(value);
    const ptx::Operand other = known(lane) ? ptx::Operand(*known(lane)) : in_register(lane);
    k << ptx::shfl.sync[is_xor ? Mod::bfly : Mod::idx][b32](to, own, other, 31, -1);
  }

  // Barrier 0 is the block's, and each warpgroup has one after it.
  void barrier(Scope scope, Location where) override {
    const Caller caller(k, where);
    if (scope == Scope::warp) {
      k << ptx::bar.warp.sync(-1);
    } else if (scope == Scope::warpgroup) {
      k << ptx::bar.sync(k.let(ptx::tid.x / 128 + 1), 128);
    } else {
      k << ptx::bar.sync(0);
    }
  }

  void printf(std::string_view format, const std::vector<Expr>& values, Location where) override {
    k.printf(format, values, where);
  }

 private:
  Reg in_register(const Expr& value) {
    const auto* reg = value.node().as<Reg>();
    return reg != nullptr ? *reg : k.let(value);
  }

  ptx::Builder& k;
};

}  // namespace

Address<Reg> address_in(ptx::Builder& k, const Pointer& pointer, Location where) {
  const std::int64_t offset = fits_in(pointer.offset, s32) ? pointer.offset : 0;
  const Expr base = pointer.address + cast(pointer.address.type(), pointer.offset - offset);
  const auto* reg = base.node().as<Reg>();
  return mem(reg != nullptr ? *reg : k.let(base, {}, where), offset);
}

std::unique_ptr<Vendor> ptx_vendor(ptx::Builder& raw) {
  return std::make_unique<PtxVendor>(raw);
}

}  // namespace warpsmith::tile
