// What stands behind `ModuleBuilder` and `Builder`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/instruction_data.hpp"
#include "ptx/builder/ir_writer.hpp"
#include "ptx/builder/names.hpp"
#include "ptx/builder/registers.hpp"
#include "ptx/checker/checker.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::ptx {

class ModuleState {
 public:
  ModuleState(Dialect dialect, bool line_info);

  /// The number that `.loc` knows a source file by. The first use adds its `.file`.
  int file_number(std::string_view path);
  void add_statement(NodeId statement);

  const Dialect dialect;
  const bool line_info;
  Module module;
  IrWriter writer;
  NameTable names;

 private:
  void add_to_header(NodeId directive);

  std::vector<std::string> files_;
  NodeId header_end_ = NodeId::none;
  NodeId last_statement_ = NodeId::none;
};

struct Guard {
  Reg predicate;
  bool is_negated = false;

  Guard operator!() const { return {predicate, !is_negated}; }
};

class KernelState {
 public:
  struct LabelInfo {
    std::string name;
    bool is_bound = false;
    std::optional<Location> first_use = {};
  };

  KernelState(ModuleState& module, std::string_view name);

  Dialect dialect() const { return module_.dialect; }

  /// The line to blame: that of a helper's caller, if a helper is at work.
  Location blame(Location where) const { return caller.value_or(where); }
  [[noreturn]] void fail(std::string kind, std::string message, Location where) const;
  [[noreturn]] void fail(Violation violation, Location where) const;

  void add_directive(std::string_view name, const std::vector<std::uint32_t>& sizes,
                     Location where);
  /// With a count, an array.
  Variable add_param(Type type, std::optional<std::uint32_t> count, std::uint32_t alignment,
                     std::string_view name, Location where);
  Variable add_shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                      Location where);
  Variable add_dynamic_shared(std::uint32_t bytes, std::uint32_t alignment, Location where);
  /// With a count, a numbered range. Returns the first.
  Reg add_registers(Type type, std::optional<int> count, std::string_view name, Location where);
  Label add_label(std::string_view name, Location where);

  void bind(Label label, Location where);
  void comment(std::string_view text);
  void emit(const Instruction& value, std::optional<Guard> guard = {});

  /// Adds the kernel to its module.
  BuiltKernel finish();

  std::optional<Location> caller;
  std::vector<Label> loop_exits;

 private:
  void require_own(HandleId id, std::size_t count, std::string_view what, Location where) const;
  void require_allocation(std::uint32_t bytes, std::uint32_t alignment, Location where) const;
  Variable add_variable(std::string name, Space space);
  NodeId first_token(Kind kind, std::string_view text);
  void mark_line(Location where);

  ScalarFacts facts_of(const Scalar& scalar, Location where);
  Match check(const InstructionData& instruction);
  NodeId write_name(const Scalar& scalar, std::int64_t offset);
  NodeId write_scalar(const Scalar& scalar, Type type);
  NodeId write_vector(std::span<const Scalar> elements, Type type);
  NodeId write_operand(const OperandData& operand, Type type);

  ModuleState& module_;
  IrWriter& writer_;
  std::string name_;
  std::uint32_t owner_;

  NameTable names_;  // Of parameters, variables and labels.
  RegisterFile registers_;
  std::vector<std::string> variables_;
  std::vector<LabelInfo> labels_;

  std::vector<NodeId> parameters_;
  std::map<std::string_view, NodeId> directives_;
  std::vector<NodeId> shared_declarations_;
  std::vector<NodeId> body_;

  std::uint64_t static_shared_bytes_ = 0;
  std::optional<Variable> dynamic_shared_;
  std::uint32_t dynamic_shared_bytes_ = 0;
  std::uint32_t dynamic_shared_alignment_ = 1;

  std::string pending_comments_;
  Location marked_line_;

  // Kept from one check to the next, to save allocating them.
  std::vector<ScalarFacts> scratch_parts_;
  std::vector<OperandFacts> scratch_operands_;
};

/// Emits the instructions that leave `value` in `target`.
void lower_into(KernelState& kernel, Reg target, const Expr& value, Location where);

/// Emits whatever a condition needs, which for `p` and `!p` is nothing.
Guard lower_condition(KernelState& kernel, const Expr& condition, Location where);

}  // namespace warpsmith::ptx
