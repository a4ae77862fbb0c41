// Assembles a function's prototype, directives and scopes into one IR node.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"

namespace warpsmith::ptx {

FunctionState::FunctionState(ModuleState& module, Heading heading)
    : module_(module),
      writer_(module.writer),
      heading_(heading),
      names_(&module.names),
      node_(writer_.group(Kind::function)) {}

void FunctionState::fail(FindingKind kind, std::string message, Location where) const {
  throw Error(kind, std::move(message), blame(where));
}

void FunctionState::run(const std::function<void(Builder&)>& body) {
  Builder builder(*this);
  body(builder);
}

void FunctionState::add_directive(std::string_view name, std::span<const std::uint32_t> arguments,
                                  Location where) {
  require_identifier(name, blame(where));
  const std::string word = fmt::format(".{}", name);
  if (find_directive(writer_.node(node_), word)) {
    fail(FindingKind::directive, fmt::format("the function already has {}", word), where);
  }
  std::vector<NodeId> numbers;
  for (const std::uint32_t argument : arguments) {
    numbers.push_back(writer_.integer(argument));
  }
  const NodeId directive = writer_.group(Kind::directive, {writer_.word(word)});
  writer_.append_list(directive, numbers);

  const NodeId last = writer_.node(node_).last().id();
  writer_.append(node_, directive);
  const auto check = [&](Dialect dialect, Report& report) {
    check_directive(writer_.node(directive),
                    is_kernel() ? spec::Place::kernel : spec::Place::function, dialect, report);
    check_function_directives(FunctionView(writer_.node(node_)), dialect, report);
  };
  try {
    module_.require_clean(check, blame(where));
  } catch (const Error&) {
    writer_.tree().remove_after(node_, last);
    throw;
  }
}

std::vector<NodeId> FunctionState::take_declarations() {
  std::vector<NodeId> declarations = registers_.take_declarations(scope_, writer_);
  const std::vector<NodeId> variables = std::exchange(scopes_[scope_].variables, {});
  declarations.insert(declarations.end(), variables.begin(), variables.end());
  return declarations;
}

NodeId FunctionState::close_scope() {
  const NodeId block = writer_.group(Kind::block, {writer_.symbol("{")});
  for (const std::vector<NodeId>& list : {take_declarations(), std::exchange(statements(), {})}) {
    for (const NodeId statement : list) {
      writer_.append(block, statement);
    }
  }
  writer_.append(block, first_token(Kind::punctuation, "}"));
  scopes_[scope_].is_open = false;
  scope_ = scopes_[scope_].parent;
  return block;
}

void FunctionState::add_scope(const Builder::Body& body) {
  scopes_.push_back({std::exchange(scope_, scopes_.size())});
  try {
    body();
  } catch (...) {
    close_scope();
    throw;
  }
  const NodeId block = close_scope();
  statements().push_back(block);
}

NodeId FunctionState::write_heading(Location where) {
  if (!heading_.has_body && !statements().empty()) {
    fail(FindingKind::declaration, "a heading declares a result and parameters, and emits nothing",
         where);
  }
  NodeId last = NodeId::none;
  for (const NodeId part :
       {module_.write_linkage(heading_.linkage), writer_.word(heading_.keyword),
        results_.empty() ? NodeId::none : writer_.bracketed(Kind::parameters, "()", results_),
        writer_.name(heading_.name), writer_.bracketed(Kind::parameters, "()", parameters_)}) {
    if (part != NodeId::none) {
      writer_.insert_after(node_, std::exchange(last, part), part);
    }
  }
  writer_.append(node_, heading_.has_body ? close_scope() : writer_.symbol(";"));

  const FunctionView view(writer_.node(node_));
  const auto check = [&](Dialect dialect, Report& report) {
    check_function_directives(view, dialect, report);
    if (is_kernel()) {
      check_parameter_bytes(view, dialect, report);
    }
  };
  module_.require_clean(check, blame(where));
  return node_;
}

Label FunctionState::add_prototype(const std::function<void(Builder&)>& heading, Location where) {
  FunctionState callee(module_, {".callprototype", "_", Linkage::internal, false});
  callee.run(heading);
  const NodeId node = callee.write_heading(blame(where));
  const Label label = add_list("prototype", ScalarFacts::Class::callees, node, where);
  labels_.back().prototype = prototype_of(FunctionView(writer_.node(node)));
  return label;
}

BuiltKernel FunctionState::finish(Location where) {
  check_labels();
  const FunctionView view(writer_.node(write_heading(where)));
  const Function function = module_.add_function(
      {std::string(heading_.name), prototype_of(view), heading_.linkage, heading_.has_body}, where);
  if (dynamic_shared_) {
    module_.add_variable(Space::shared,
                         {.name = variables_[dynamic_shared_->id.index].name,
                          .count = 0,
                          .alignment = dynamic_shared_alignment_,
                          .linkage = Linkage::external},
                         where, dynamic_shared_names_.comments());
  }
  module_.add_statement(node_);
  signature.shared_bytes = std::max(signature.shared_bytes, dynamic_shared_bytes_);
  return {dynamic_shared_bytes_, function, std::move(signature)};
}

}  // namespace warpsmith::ptx
