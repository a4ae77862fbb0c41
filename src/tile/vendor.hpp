// What differs between PTX and AMDGCN. The builder has checked every argument.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

/// The most bytes that one thread loads or stores with one instruction, on every target.
inline constexpr int widest_access = 16;

class Vendor {
 public:
  using Body = Builder::Body;

  virtual ~Vendor() = default;

  virtual int warp_threads() const = 0;
  virtual Expr thread(Location where) = 0;
  virtual Expr block_id(int axis, Location where) = 0;

  virtual Signature& signature() = 0;
  virtual Record load_struct(const std::string& name, const Struct& type,
                             const std::vector<FieldValue>& values, Location where) = 0;
  virtual Expr shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                      int count, Location where) = 0;

  virtual Regs regs(Type type, int count, std::string_view name, Location where) = 0;
  virtual Reg let(const Expr& value, std::string_view name, Location where) = 0;
  virtual Reg uniform(const Expr& value, std::string_view name, Location where) = 0;
  virtual void set(Reg target, const Expr& value, Location where) = 0;
  virtual void scope(const Body& body) = 0;
  virtual void if_(const Expr& condition, const Body& then, const Body& otherwise,
                   Location where) = 0;
  virtual void while_(const Expr& condition, const Body& body, Location where) = 0;
  virtual void do_while(const Body& body, const Expr& condition, Location where) = 0;
  virtual void for_(const Expr& first, const Expr& end, const Expr& step,
                    const std::function<void(Reg)>& body, Location where) = 0;
  virtual void break_if(const Expr& condition, Location where) = 0;

  virtual void transfer(bool is_load, Regs values, const Pointer& pointer, const Expr& condition,
                        Location where) = 0;
  virtual void atomic_add(std::optional<Reg> before, const Pointer& to, const Expr& value,
                          Location where) = 0;
  /// Shuffles one 32-bit value.
  virtual void shuffle(Reg to, const Expr& value, const Expr& lane, bool is_xor,
                       Location where) = 0;
  virtual void barrier(Scope scope, Location where) = 0;
  virtual void printf(std::string_view format, const std::vector<Expr>& values, Location where) = 0;
};

Address<Reg> address_in(ptx::Builder& k, const Pointer& pointer, Location where);

std::unique_ptr<Vendor> ptx_vendor(ptx::Builder& raw);
std::unique_ptr<Vendor> amdgcn_vendor(amdgcn::Builder& raw);

}  // namespace warpsmith::tile
