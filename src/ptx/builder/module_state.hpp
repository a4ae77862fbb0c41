// The implementation of `ModuleBuilder`.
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

/// The state space and the alignment that follow `.ptr`.
struct Pointee {
  Space space;
  std::uint32_t alignment;
};

class ModuleState {
 public:
  /// Unless the options fix a version, the version in `dialect` is only the starting point.
  ModuleState(Dialect dialect, const ModuleOptions& options);

  Dialect dialect() const { return dialect_; }
  /// Whether the version rises with what the module needs.
  bool has_open_version() const { return !options.version; }
  /// The newest dialect that the module may use, which decides what can be built at all.
  Dialect newest_dialect() const;
  /// Raises the version to the first one, starting at the current one, for which `suffices` is
  /// true.
  void raise_version(const std::function<bool(Dialect)>& suffices);
  /// Restores the version after a function is abandoned, but no lower than the statements already
  /// in the module need.
  void lower_version(Version before);
  /// Runs a check on built nodes, and throws its first finding at the C++ line, even a warning if
  /// the module is strict. If there is none and the version is open, raises the version until the
  /// check passes.
  void require_clean(const std::function<void(Dialect, Report&)>& check, Location where);
  void require_directive(NodeId directive, spec::Place place, Location where);

  /// Returns a source file's number for `.loc`. The first use adds its `.file` directive.
  int file_number(std::string_view path);
  void add_statement(NodeId statement);

  /// Writes and checks a declaration. A parameter's declaration has no `;`.
  NodeId write_declaration(Space space, const Declaration& declaration, Site site, Location where,
                           std::optional<Pointee> pointee = {});
  /// The token for a linkage, or `none`.
  NodeId write_linkage(Linkage linkage);

  /// Throws unless the name is a valid identifier that the module does not already use.
  void require_new(std::string_view name, Location where) const;
  /// `comments` are whole lines, which go before the declaration.
  Variable add_variable(Space space, const Declaration& declaration, Location where,
                        const std::string& comments = {});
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
  std::size_t strings = 0;  ///< How many names `printf` has tried for its format strings.
  std::map<std::string, Variable> debug_variables;

 private:
  struct DeclaredVariable {
    Variable handle;
    Type type;
    Linkage linkage;  // That of the definition, if there is one yet.
  };

  void require_alike(const DeclaredVariable& earlier, Space space, const Declaration& declaration,
                     Location where) const;
  void add_to_header(NodeId directive);
  NodeId write_initial_value(const InitialValue& initial, Type type, Location where);
  NodeId write_declarator(const Declaration& declaration, Location where);

  Dialect dialect_;
  Version written_version_;  // High enough for every statement in the module.
  NodeId version_token_ = NodeId::none;
  std::deque<VariableInfo> variables_;
  std::map<std::string, DeclaredVariable, std::less<>> declared_variables_;
  std::deque<FunctionInfo> functions_;
  std::map<std::string, std::uint32_t, std::less<>> function_indices_;
  std::vector<std::string> files_;
  NodeId header_end_ = NodeId::none;
  NodeId last_statement_ = NodeId::none;
};

}  // namespace warpsmith::ptx
