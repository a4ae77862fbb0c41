// Builds AMDGCN, one instruction for each call.
//
//   amdgcn::ModuleBuilder module("gfx942");
//   module.kernel("fill", [](amdgcn::Builder& k) {
//     const amdgcn::Gprs out = k.load_pointer("out");
//     const amdgcn::Gprs offset = k.vgprs(1, "offset");
//     k << amdgcn::v_lshlrev_b32(offset, 2, k.thread_ids());
//     k << amdgcn::s_waitcnt(amdgcn::lgkmcnt(0));
//     k << amdgcn::global_store_dword(offset, k.thread_ids(), out);
//     k << amdgcn::s_endpgm();
//   });
//   std::string text = module.text();
//
// Every call checks what it is given, and throws an `Error` that names the C++ line. A missing wait
// or wait state is thrown when the kernel ends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "warpsmith/amdgcn/instructions.hpp"
#include "warpsmith/support/geometry.hpp"

namespace warpsmith::amdgcn {

struct KernelState;
struct ModuleState;

/// Builds one kernel. Its descriptor and its metadata follow from what is done here.
class Builder {
 public:
  using Body = std::function<void()>;

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  std::string_view target() const;

  Builder& operator<<(const Call& call);

  // What a kernel is launched with

  /// Without it, a workgroup may have as many threads as its registers allow.
  void workgroup_size(Dim3 threads, Location where = Location::here());
  /// The offset of new memory in LDS.
  std::uint32_t lds(std::uint32_t bytes, std::uint32_t alignment = 16,
                    Location where = Location::here());

  /// Each declares the next argument, and gives its offset from `arguments()`.
  std::uint32_t pointer(std::string_view name, Location where = Location::here());
  std::uint32_t argument(Type type, std::string_view name, Location where = Location::here());
  /// Each declares one, and emits the `s_load` that reads it. The wait is yours.
  Gprs load_pointer(std::string_view name, Location where = Location::here());
  Gprs load_argument(Type type, std::string_view name, Location where = Location::here());

  /// s[0:1], s2 to s4, and v0, which is x | y << 10 | z << 20. They are allocated from the start.
  Gprs arguments() const;
  Gprs workgroup_id(int axis, Location where = Location::here());
  Gprs thread_ids() const;

  // Registers

  /// The lowest that are free and aligned as instructions need them. The name is for errors.
  Gprs sgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs vgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs agprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs pin(File file, int first, int count, std::string_view name = {},
           Location where = Location::here());
  /// Frees a whole allocation before its scope ends.
  void release(Gprs registers, Location where = Location::here());
  /// What the body allocates is free after it. The body of an `if_` or a loop is a scope too.
  void scope(const Body& body);

  // Control flow. A condition is `scc`, for the whole wavefront, or a mask of lanes such as `vcc`.

  Label label(std::string_view name = "label", Location where = Location::here());
  void bind(Label label, Location where = Location::here());

  /// With a mask it narrows `exec`, skips a side that no lane takes, and overwrites `scc`.
  void if_(Gprs condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  /// `condition` emits the test, which runs before each turn. Lanes that fail it wait for the rest.
  void while_(const std::function<Gprs()>& condition, const Body& body,
              Location where = Location::here());

 private:
  friend class ModuleBuilder;
  explicit Builder(KernelState& state) : state_(state) {}

  KernelState& state_;
};

struct ModuleOptions {
  /// Puts in each `s_waitcnt` and `s_nop` that is missing, as late and as small as may be.
  bool inserts_waits = false;
  /// `.loc` lines that point at the C++.
  bool line_info = true;
};

class ModuleBuilder {
 public:
  /// gfx90a, gfx942 or gfx950.
  explicit ModuleBuilder(std::string_view target, const ModuleOptions& options = {},
                         Location where = Location::here());

  /// If it throws, the module is as it was.
  void kernel(std::string_view name, const std::function<void(Builder&)>& body,
              Location where = Location::here());

  /// For code object version 5, in canonical layout.
  std::string text() const;

 private:
  std::shared_ptr<ModuleState> state_;
};

}  // namespace warpsmith::amdgcn
