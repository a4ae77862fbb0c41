#pragma once

#include <map>
#include <vector>

#include "ptx/checker/facts.hpp"

namespace warpsmith::ptx {

Storage storage_of(const VariableView& variable);
Prototype prototype_of(const FunctionView& function);

/// Turns a module's instructions into `InstructionFacts`. It throws a located `Error` for an
/// undeclared name, and for an operand that the parser accepts but ptxas does not.
class Resolver {
 public:
  explicit Resolver(const SymbolTable& symbols) : symbols_(symbols) {}

  /// The result is valid until the next call.
  InstructionFacts resolve(const InstructionView& instruction);

  /// Throws unless the name is declared.
  const Symbol& require(Node name);

  ScalarFacts facts_of(const Symbol& symbol);

  /// The function whose names are offered in "did you mean".
  NodeId function = NodeId::none;

 private:
  Op read_mnemonic(const InstructionView& instruction);
  void check_guard(Node name);

  OperandFacts operand(Node node, bool is_call);
  OperandFacts address(Node node);
  OperandFacts element(Node node);
  void add_parts(Node node);
  std::size_t vector_width(Node node) const;
  bool is_vector(Node node) const;

  ScalarFacts scalar(Node node);
  ScalarFacts named(Node name);
  ScalarFacts member(Node node);
  ScalarFacts displaced(Node node);

  const SymbolTable& symbols_;
  std::map<const Symbol*, Storage> storages_;
  std::map<NodeId, Prototype> prototypes_;
  int suggestions_left_ = 100;  // Limited, because each suggestion scans every symbol.

  std::vector<Mod> modifiers_;
  std::vector<ScalarFacts> parts_;
  std::vector<OperandFacts> operands_;
};

}  // namespace warpsmith::ptx
