// Labels, and the target lists that are named by a label.
#include <fmt/core.h>

#include "ptx/builder/state.hpp"

namespace warpsmith::ptx {

Label FunctionState::add_label(std::string_view name, Location where) {
  require_identifier(name, blame(where));
  labels_.push_back({names_.claim(fmt::format("$L_{}", name))});
  return {{owner_, static_cast<std::uint32_t>(labels_.size() - 1)}};
}

void FunctionState::bind(Label label, Location where) {
  require_own(label.id, labels_.size(), "label", where);
  LabelInfo& info = labels_[label.id.index];
  if (info.scope) {
    fail(FindingKind::label, fmt::format("the label {} is already bound", info.name), where);
  }
  info.scope = scope_;
  statements().push_back(
      writer_.group(Kind::label, {first_token(Kind::name, info.name), writer_.symbol(":")}));
}

const FunctionState::LabelInfo& FunctionState::use(Label label, Location where) {
  require_own(label.id, labels_.size(), "label", where);
  LabelInfo& info = labels_[label.id.index];
  if (info.uses.empty() || info.uses.back().first != scope_) {
    info.uses.emplace_back(scope_, blame(where));
  }
  return info;
}

void FunctionState::check_labels() const {
  for (const LabelInfo& label : labels_) {
    for (auto [scope, where] : label.uses) {
      while (scope != label.scope && scope != 0) {
        scope = scopes_[scope].parent;
      }
      if (scope != label.scope) {
        fail(FindingKind::label,
             fmt::format("the label {} is used here, but {}", label.name,
                         label.scope ? "is bound inside another scope" : "bind() never places it"),
             where);
      }
    }
  }
}

Label FunctionState::add_list(std::string_view name, ScalarFacts::Class of, NodeId directive,
                              Location where) {
  if (writer_.node(directive).kind() == Kind::directive) {
    writer_.append(directive, writer_.symbol(";"));
    module_.require_directive(directive, spec::Place::body, blame(where));
  }
  const Label label = add_label(name, where);
  labels_.back().of = of;
  bind(label, where);
  statements().push_back(directive);
  return label;
}

Label FunctionState::add_branch_targets(std::span<const Label> targets, Location where) {
  std::vector<NodeId> names;
  for (const Label target : targets) {
    names.push_back(writer_.name(use(target, where).name));
  }
  const NodeId directive = writer_.group(Kind::directive, {writer_.word(".branchtargets")});
  writer_.append_list(directive, names);
  return add_list("targets", ScalarFacts::Class::labels, directive, where);
}

Label FunctionState::add_call_targets(std::span<const Function> targets, Location where) {
  std::vector<NodeId> names;
  for (const Function target : targets) {
    names.push_back(writer_.name(info(target, where).name));
  }
  const NodeId directive = writer_.group(Kind::directive, {writer_.word(".calltargets")});
  writer_.append_list(directive, names);
  const Label label = add_list("callees", ScalarFacts::Class::callees, directive, where);
  labels_.back().prototype = info(targets[0], where).prototype;
  return label;
}

}  // namespace warpsmith::ptx
