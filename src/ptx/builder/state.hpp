// The state behind `Builder`.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/module_state.hpp"
#include "ptx/builder/registers.hpp"
#include "support/shared_names.hpp"

namespace warpsmith::ptx {

struct Guard {
  Reg predicate;
  bool is_negated = false;

  Guard operator!() const { return {predicate, !is_negated}; }
};

struct Heading {
  std::string_view keyword;  ///< `.entry`, `.func` or `.callprototype`.
  std::string_view name;
  Linkage linkage;
  bool has_body;
};

class FunctionState {
 public:
  FunctionState(ModuleState& module, Heading heading);

  static FunctionState& of(Builder& k) { return *k.state_; }

  Dialect dialect() const { return module_.dialect(); }
  const DebugOptions& debug_options() const { return module_.options.debug; }

  /// The location to report. Inside an `OnBehalfOf`, this is the helper's caller.
  Location blame(Location where) const { return caller.value_or(where); }
  [[noreturn]] void fail(FindingKind kind, std::string message, Location where) const;

  // function.cpp

  void run(const std::function<void(Builder&)>& body);
  void add_directive(std::string_view name, std::span<const std::uint32_t> arguments,
                     Location where);
  void add_scope(const Builder::Body& body);
  Label add_prototype(const std::function<void(Builder&)>& heading, Location where);
  /// Adds the function to its module.
  BuiltKernel finish(Location where);

  // declarations.cpp

  /// An array of bytes.
  Declaration allocation(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                         Location where) const;
  Variable add_parameter(Declaration declaration, Role role, std::optional<Pointee> pointee,
                         Location where);
  Reg add_register_parameter(Type type, std::string_view name, Role role, Location where);
  Variable add_variable(Space space, Declaration declaration, Location where);
  void reuse_dynamic_shared(std::string_view name, Location where);
  Variable add_dynamic_shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                              int count, Location where);
  /// Declares one register, or a numbered range if `count` is set. Returns the first.
  Reg add_registers(Type type, std::optional<int> count, std::string_view name, Location where);
  Reg add_vector_register(Type type, int width, std::string_view name, Location where);
  /// Runs `body`, and ends the lifetime of the registers that it declares.
  void confine_registers(const Builder::Body& body);

  // labels.cpp

  Label add_label(std::string_view name, Location where);
  void bind(Label label, Location where);
  bool is_used(Label label) const { return !labels_[label.id.index].uses.empty(); }
  Label add_branch_targets(std::span<const Label> targets, Location where);
  Label add_call_targets(std::span<const Function> targets, Location where);

  // statements.cpp

  void comment(std::string_view text);
  void add_pragma(std::string_view text, Location where);
  void emit(const Instruction& value, std::optional<Guard> guard = {});

  // print.cpp

  /// Each adds a declaration to the module.
  Function vprintf_function(Location where);
  Variable add_string(std::string_view text, Location where);

  // debugging.cpp

  /// Adds a variable to the module, unless an earlier call has added one of that name.
  Variable debug_variable(Space space, const Declaration& declaration, Location where,
                          const std::string& comments = {});
  /// Adds the variable of a bounded wait that reports the addresses of `shared`.
  Variable add_wait_variable(std::span<const Variable> shared, Location where);
  /// The shared variables that the function has used so far, and can still name.
  std::vector<Variable> shared_in_scope() const;

  std::optional<Location> caller;
  std::vector<Label> loop_exits;
  Signature signature;

 private:
  friend class SpliceState;

  struct LabelInfo {
    std::string name;
    ScalarFacts::Class of = ScalarFacts::Class::label;
    Prototype prototype = {};
    std::optional<std::size_t> scope = {};                    // Empty until it is bound.
    std::vector<std::pair<std::size_t, Location>> uses = {};  // The first use in each scope.
  };

  struct Scope {
    std::size_t parent;
    bool is_open = true;
    std::vector<NodeId> variables = {};
    std::vector<NodeId> statements = {};
  };

  bool is_kernel() const { return heading_.keyword == ".entry"; }
  std::vector<NodeId>& statements() { return scopes_[scope_].statements; }
  void require_own(HandleId id, std::size_t count, std::string_view what, Location where) const;
  [[noreturn]] void refuse_register(Reg reg, Location where) const;
  void require_open(std::size_t scope, std::string_view name, Location where) const;

  std::vector<NodeId> take_declarations();
  NodeId close_scope();
  NodeId write_heading(Location where);
  void check_labels() const;
  Label add_list(std::string_view name, ScalarFacts::Class of, NodeId directive, Location where);

  Reg add_live(std::uint32_t first, int count, Type type);
  void add_formal(NodeId declaration, Role role, Location where);
  Variable remember(NodeId declaration, Space space, Role role);

  const RegisterFile::Register& info(Reg reg, Location where) const;
  const VariableInfo& info(Variable variable, Location where) const;
  const FunctionInfo& info(Function function, Location where) const;
  const LabelInfo& use(Label label, Location where);

  void note_use_of_shared(Variable variable);
  NodeId first_token(Kind kind, std::string_view text);
  void mark_line(Location where);
  ScalarFacts facts_of(const Scalar& scalar, Location where);
  Match check(const InstructionData& instruction, bool is_guarded);
  void check_formats(const InstructionData& instruction, const Match& match) const;
  NodeId write_name(const Scalar& scalar, std::int64_t offset);
  NodeId write_scalar(const Scalar& scalar, Type type);
  NodeId write_vector(std::span<const Scalar> elements, Type type);
  NodeId write_arguments(std::span<const Scalar> arguments, std::span<const Storage> formals);
  NodeId write_operand(const OperandData& operand, Type type);

  ModuleState& module_;
  IrWriter& writer_;
  Heading heading_;
  std::uint32_t owner_ = new_owner();

  NameTable names_;  // The names of parameters, variables and labels.
  RegisterFile registers_;
  std::vector<Regs> live_registers_;  // In the order of their declarations.
  std::deque<VariableInfo> variables_;
  std::deque<LabelInfo> labels_;

  NodeId node_;  // The function's node, which holds only directives until `finish`.
  std::vector<NodeId> results_;
  std::vector<NodeId> parameters_;
  std::deque<Scope> scopes_ = {{0}};
  std::size_t scope_ = 0;

  std::uint64_t static_shared_bytes_ = 0;
  std::optional<Variable> dynamic_shared_;
  std::uint32_t dynamic_shared_bytes_ = 0;
  std::uint32_t dynamic_shared_alignment_ = 1;
  SharedNames dynamic_shared_names_;
  std::vector<Variable> used_shared_;

  std::string pending_comments_;
  Location marked_line_;

  // Kept from one instruction to the next, to save allocating them.
  std::vector<ScalarFacts> scratch_parts_;
  std::vector<OperandFacts> scratch_operands_;
  std::vector<NodeId> scratch_nodes_;
};

/// Emits the instructions that leave `value` in `target`.
void lower_into(FunctionState& kernel, Reg target, const Expr& value, Location where);

struct WaitOperands {
  Reg is_over;
  Reg address;
  Reg parity;
};

/// Emits a loop of `poll` that reports and traps once `DebugOptions::wait_limit` has passed. Call
/// it inside an `OnBehalfOf`.
void emit_bounded_wait(Builder& k, const Instruction& poll, const WaitOperands& wait);

/// Emits whatever a condition needs, which for `p` and `!p` is nothing.
Guard lower_condition(FunctionState& kernel, const Expr& condition, Location where);

}  // namespace warpsmith::ptx
