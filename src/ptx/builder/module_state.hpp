// What stands behind `ModuleBuilder`.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/instruction_data.hpp"
#include "ptx/builder/ir_writer.hpp"
#include "ptx/builder/names.hpp"
#include "ptx/checker/module_checks.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::ptx {

/// A new value for `HandleId::owner`.
std::uint32_t new_owner();

/// Throws unless the handle is one of the first `count` that `owner` made.
void require_own(HandleId id, std::uint32_t owner, std::size_t count, std::string_view what,
                 Location where);

struct VariableInfo {
  std::string name;
  Storage storage;
  Role role = Role::plain;
  std::string_view opaque_type = {};
  std::size_t scope = 0;
};

struct FunctionInfo {
  std::string name;
  Prototype prototype;
  Linkage linkage;
  bool is_defined;
};

/// What `.ptr` says.
struct Pointee {
  Space space;
  std::uint32_t alignment;
};

class ModuleState {
 public:
  /// Unless the options give a version, that of `dialect` is only where it starts.
  ModuleState(Dialect dialect, const ModuleOptions& options);

  Dialect dialect() const { return dialect_; }
  /// Whether the version rises with what the module needs.
  bool has_open_version() const { return !options.version; }
  /// The dialect that decides what may be built at all.
  Dialect newest_dialect() const;
  /// Takes the least version, from the present one on, that `suffices`.
  void raise_version(const std::function<bool(Dialect)>& suffices);
  /// For a function that is given up. What the module has got since stays valid.
  void lower_version(Version before);
  /// Throws the first thing that a check of built nodes finds, a warning too, at the C++ line.
  /// Otherwise an open version rises until the check passes.
  void require_clean(const std::function<void(Dialect, Report&)>& check, Location where);
  void require_directive(NodeId directive, spec::Place place, Location where);

  /// The number that `.loc` knows a source file by. The first use adds its `.file`.
  int file_number(std::string_view path);
  void add_statement(NodeId statement);

  /// Writes and checks a declaration. As a parameter it has no `;`.
  NodeId write_declaration(Space space, const Declaration& declaration, Site site, Location where,
                           std::optional<Pointee> pointee = {});
  /// The token for a linkage, or `none`.
  NodeId write_linkage(Linkage linkage);

  /// Throws unless the name is an identifier that the module does not have.
  void require_new(std::string_view name, Location where) const;
  Variable add_variable(Space space, const Declaration& declaration, Location where);
  Variable add_opaque(Opaque type, std::string_view name, Linkage linkage, Location where);
  /// A function may be declared before it is defined.
  Function add_function(const FunctionInfo& function, Location where);
  std::optional<Function> function_named(std::string_view name) const;
  void add_alias(Function declared, Function defined, Location where);

  const VariableInfo& info(Variable variable, Location where) const;
  const FunctionInfo& info(Function function, Location where) const;

  const std::uint32_t owner = new_owner();
  const ModuleOptions options;
  Module module;
  IrWriter writer;
  NameTable names;
  std::size_t strings = 0;  ///< How many names `printf` has tried for its formats.

 private:
  void add_to_header(NodeId directive);
  NodeId write_initial_value(const InitialValue& initial, Type type, Location where);
  NodeId write_declarator(const Declaration& declaration, Location where);

  Dialect dialect_;
  Version written_version_;  // Enough for every statement that the module has.
  NodeId version_token_ = NodeId::none;
  std::deque<VariableInfo> variables_;
  std::deque<FunctionInfo> functions_;
  std::map<std::string, std::uint32_t, std::less<>> function_indices_;
  std::vector<std::string> files_;
  NodeId header_end_ = NodeId::none;
  NodeId last_statement_ = NodeId::none;
};

}  // namespace warpsmith::ptx
