#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/vendor.hpp"

namespace warpsmith::tile {
namespace {

using amdgcn::File;
using amdgcn::Gprs;
using amdgcn::Mnemonic;

// A narrow load extends its value, as the builder's values are extended.
std::string mnemonic_for(bool is_load, Space space, int bytes, Type type) {
  if (space == Space::shared) {
    const char extension = is_signed(type) ? 'i' : 'u';
    return fmt::format("ds_{}_{}{}", is_load ? "read" : "write",
                       is_load && bytes < 4 ? extension : 'b', 8 * bytes);
  }
  const std::string stem = is_load ? "global_load_" : "global_store_";
  if (bytes >= 4) {
    return stem + (bytes == 4 ? "dword" : fmt::format("dwordx{}", bytes / 4));
  }
  const std::string extension = is_signed(type) ? "s" : "u";
  return stem + (is_load ? extension : "") + (bytes == 1 ? "byte" : "short");
}

class AmdgcnVendor final : public Vendor {
 public:
  explicit AmdgcnVendor(amdgcn::Builder& raw) : k(raw) {}

  int warp_threads() const override { return 64; }
  Expr thread(Location where) override { return k.typed(u32, k.thread_ids(where), where)[0]; }
  Expr block_id(int axis, Location where) override {
    return k.typed(u32, k.workgroup_id(axis, where), where)[0];
  }

  Signature& signature() override { return k.signature(); }

  Record load_struct(const std::string& name, const Struct& type,
                     const std::vector<FieldValue>& values, Location where) override {
    return k.load_struct(name, type, values, where);
  }

  Expr shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name, int count,
              Location where) override {
    return cast(u32, k.lds(bytes, alignment, name, count, where));
  }

  Regs regs(Type type, int count, std::string_view name, Location where) override {
    return k.regs(type, count, name, where);
  }

  Reg let(const Expr& value, std::string_view name, Location where) override {
    return k.let(value, name, where);
  }

  Reg uniform(const Expr& value, std::string_view name, Location where) override {
    return k.uniform(value, name, where);
  }

  void set(Reg target, const Expr& value, Location where) override { k.set(target, value, where); }
  void scope(const Body& body) override { k.scope(body); }

  void if_(const Expr& condition, const Body& then, const Body& otherwise,
           Location where) override {
    k.if_(condition, then, otherwise, where);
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
    const auto access = [&] {
      const int bytes = values.size() * size_of(values.type());
      const std::string name = mnemonic_for(is_load, pointer.space, bytes, values.type());
      const Gprs data =
          is_load || values.size() > 1 ? k.gprs(values, where) : in_vgprs(values[0], where);
      emit(name, is_load ? std::optional(data) : std::nullopt, pointer,
           is_load ? std::nullopt : std::optional(data), {}, where);
    };
    if (known(condition) == 1) {
      k.scope(access);
    } else {
      k.if_(condition, access, {}, where);
    }
  }

  void atomic_add(std::optional<Reg> before, const Pointer& to, const Expr& value,
                  Location where) override {
    const int bits = 8 * size_of(to.type);
    const char kind = is_float(to.type) ? 'f' : 'u';
    std::string name = fmt::format("ds_add_{}{}{}", before ? "rtn_" : "", kind, bits);
    amdgcn::Modifiers with;
    if (to.space == Space::global) {
      const char* width = bits == 64 ? "_x2" : "";
      name = "global_atomic_add" + (kind == 'f' ? fmt::format("_f{}", bits) : width);
      const bool has_glc = k.target() == "gfx908" || k.target() == "gfx90a";
      (has_glc ? with.glc : with.sc0) = before.has_value();
    }
    k.scope([&] {
      const Gprs addend = in_vgprs(value, where);
      emit(name, before ? std::optional(k.gprs(*before)) : std::nullopt, to, addend, with, where);
    });
  }

  void shuffle(Reg to, const Expr& value, const Expr& lane, bool is_xor, Location where) override {
    k.scope([&] {
      const Gprs own = in_vgprs(value, where);
      // The instruction takes the lane modulo 64.
      const Reg address = k.let((is_xor ? thread(where) ^ lane : lane) * 4, "a lane", where);
      k << amdgcn::ds_bpermute_b32(to, address, own, {}, where);
    });
  }

  // A workgroup shares one vector cache, so only LDS needs a wait.
  void barrier(Scope scope, Location where) override {
    k << amdgcn::s_waitcnt(amdgcn::lgkmcnt(0), {}, where);
    if (scope == Scope::warpgroup) {
      throw Error(FindingKind::lowering,
                  "AMDGCN has no barrier for a warpgroup that is not the whole block", where);
    }
    if (scope == Scope::block) {
      k << amdgcn::s_barrier(amdgcn::Modifiers(), where);
    }
  }

  void printf(std::string_view format, const std::vector<Expr>& values, Location where) override {
    k.printf(format, values, where);
  }

 private:
  Gprs in_vgprs(const Expr& value, Location where) {
    const auto* reg = value.node().as<Reg>();
    const bool is_there = reg != nullptr && k.gprs(*reg, where).file == File::vgpr;
    return k.gprs(is_there ? *reg : k.let(value, "an operand", where));
  }

  void emit(const std::string& name, std::optional<Gprs> result, const Pointer& pointer,
            std::optional<Gprs> data, amdgcn::Modifiers with, Location where) {
    const bool is_lds = pointer.space == Space::shared;
    const bool fits = is_lds ? fits_in(pointer.offset, u16) : std::abs(pointer.offset) < 4096;
    if (fits && pointer.offset != 0) {
      with.offset = pointer.offset;
    }
    amdgcn::Call call = Mnemonic(name)(with, where);
    if (result) {
      call.operands.emplace_back(*result);
    }
    const Expr rest = cast(address_type(pointer.space), fits ? 0 : pointer.offset);
    call.operands.emplace_back(in_vgprs(pointer.address + rest, where));
    if (data) {
      call.operands.emplace_back(*data);
    }
    if (!is_lds) {
      call.operands.push_back(amdgcn::off);
    }
    k << call;
  }

  amdgcn::Builder& k;
};

}  // namespace

std::unique_ptr<Vendor> amdgcn_vendor(amdgcn::Builder& raw) {
  return std::make_unique<AmdgcnVendor>(raw);
}

}  // namespace warpsmith::tile
