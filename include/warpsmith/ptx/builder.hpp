// Builds PTX, one instruction for each call.
//
//   ptx::ModuleBuilder module("sm_90a");
//   module.kernel("fill", [](ptx::Builder& k) {
//     const Reg out = k.load_param(u64, "out");
//     const Reg i = k.let(ptx::ctaid.x * ptx::ntid.x + ptx::tid.x, "i");
//     k << ptx::mad.wide.u32(out, i, 4, out);
//     k << ptx::st.global.u32(mem(out), i);
//   });
//   std::string text = ptx::emit(module.ir());
//
// Every call checks what it is given, and throws an `Error` that names the C++ line.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "warpsmith/ptx/function_builder.hpp"
#include "warpsmith/ptx/instructions.hpp"
#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/support/debug_options.hpp"

namespace warpsmith::ptx {

class ModuleState;

struct ModuleOptions {
  /// By default the lowest PTX version that the target and the module's contents need, so that the
  /// oldest possible driver loads it. If a version is set, using a later feature is an error.
  std::optional<Version> version = {};
  /// Whether `.loc` lines tie each instruction to its C++ line.
  bool line_info = true;
  /// `texmode_independent`: textures and samplers are separate objects.
  bool independent_samplers = false;
  /// Bounded waits and cycle counters. They are off unless the environment turns them on.
  DebugOptions debug = DebugOptions::from_environment();
  /// Whether to refuse what `check` only warns of, such as a launch bound that no GPU can meet.
  bool is_strict = true;
};

/// What a launch must know about a finished kernel.
struct BuiltKernel {
  std::uint32_t dynamic_shared_bytes = 0;
  Function function = {};
  Signature signature = {};
};

/// Module-level names are linker symbols, so a duplicate is an error and gets no suffix.
class ModuleBuilder {
 public:
  using Body = std::function<void(Builder&)>;

  explicit ModuleBuilder(std::string_view target, const ModuleOptions& options = {},
                         Location where = Location::here());
  ModuleBuilder(ModuleBuilder&& other) noexcept;
  ModuleBuilder& operator=(ModuleBuilder&& other) noexcept;
  ~ModuleBuilder();

  /// Adds the kernel that `body` builds. If that throws, the module does not get the kernel.
  BuiltKernel kernel(std::string_view name, const Body& body, Linkage linkage = Linkage::visible,
                     Location where = Location::here());
  Function function(std::string_view name, const Body& body, Linkage linkage = Linkage::internal,
                    Location where = Location::here());

  /// Declares a function that is external, or is called before it is defined. `heading` builds the
  /// prototype: it declares the result and the parameters, and emits no instructions.
  Function declare_function(std::string_view name, const Body& heading,
                            Linkage linkage = Linkage::external, Location where = Location::here());
  Function declare_kernel(std::string_view name, const Body& heading,
                          Linkage linkage = Linkage::external, Location where = Location::here());
  /// Makes `declared`, which has no body, an alias of `defined`.
  void alias(Function declared, Function defined, Location where = Location::here());

  /// A variable can also be declared `external` before or after it is defined.
  Variable variable(Space space, const Declaration& declaration, Location where = Location::here());
  Variable opaque(Opaque type, std::string_view name, Linkage linkage = Linkage::internal,
                  Location where = Location::here());
  void pragma(std::string_view text, Location where = Location::here());

  const Module& ir() const;

 private:
  std::unique_ptr<ModuleState> state_;
};

/// Builds a module with one kernel, and returns it with the kernel's signature.
Program build_program(const std::string& name, std::string_view target,
                      const ModuleBuilder::Body& body, Location where = Location::here());
Program build_program(const std::string& name, std::string_view target,
                      const ModuleBuilder::Body& body, const ModuleOptions& options,
                      Location where = Location::here());

}  // namespace warpsmith::ptx
