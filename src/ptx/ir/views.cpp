#include "warpsmith/ptx/views.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"

namespace warpsmith::ptx {
namespace {

void read_qualifiers(Node declaration, VariableView& variable) {
  std::uint64_t stated_alignment = 0;
  bool describes_pointee = false;  // A space or an alignment after `.ptr` describes the pointee.
  for (const Node qualifier : declaration.children()) {
    if (qualifier.kind() != Kind::word) {
      continue;
    }
    const std::string_view word = qualifier.text().substr(1);
    describes_pointee |= word == "ptr";
    variable.is_register |= word == "reg";
    if (const std::optional<Type> type = type_named(word)) {
      variable.type = type;
    } else if (word == "texref" || word == "samplerref" || word == "surfref") {
      variable.opaque_type = word;
    } else if (word == "v2" || word == "v4" || word == "v8") {
      variable.vector_width = word[1] - '0';
    } else if (word == "align" && !describes_pointee) {
      stated_alignment = evaluate_size(qualifier.next());
    } else if (const std::optional<Space> space = space_named(word); space && !describes_pointee) {
      variable.space = *space;
    }
  }
  const int natural = size_of(variable.type.value_or(b8)) * variable.vector_width;
  variable.alignment = stated_alignment != 0 ? stated_alignment : std::max(natural, 1);
}

std::string_view linkage_of(Node statement) {
  const std::string_view first = statement.first().text();
  return is_linkage(first) ? first : "";
}

std::vector<VariableView> parameters_in(Node list) {
  std::vector<VariableView> parameters;
  if (list.kind() == Kind::parameters) {
    for (const Node parameter : items(list)) {
      parameters.emplace_back(parameter, parameter.last());
    }
  }
  return parameters;
}

}  // namespace

std::vector<Node> items(Node group) {
  std::vector<Node> nodes;
  for (const Node child : group.children()) {
    if (child.kind() != Kind::punctuation) {
      nodes.push_back(child);
    }
  }
  return nodes;
}

InstructionView::InstructionView(Node instruction)
    : node(instruction),
      guard(instruction.child(Kind::guard).last()),
      guard_is_negated(instruction.child(Kind::guard).child("!")),
      opcode(instruction.child(Kind::name).text()) {
  for (Node part = instruction.child(Kind::name).next(); part; part = part.next()) {
    if (part.kind() == Kind::word) {
      modifiers.push_back(part.text().substr(1));
    } else if (part.kind() != Kind::punctuation) {
      operands.push_back(part);
    }
  }
}

std::string InstructionView::spelling() const {
  std::string text(opcode);
  for (const std::string_view modifier : modifiers) {
    text.append(".").append(modifier);
  }
  return text;
}

VariableView::VariableView(Node declaration, Node declarator)
    : node(declarator),
      name(declarator.first().text()),
      linkage(linkage_of(declaration)),
      initializer(declarator.child("=").next()) {
  read_qualifiers(declaration, *this);
  for (const Node part : declarator.children()) {
    if (part.text() == "<") {
      range = evaluate_size(part.next());
    } else if (part.text() == "[") {
      dimensions.push_back(part.next().text() == "]" ? 0 : evaluate_size(part.next()));
    }
  }
}

std::uint64_t VariableView::bytes() const {
  auto total = static_cast<std::uint64_t>(size_of(type.value_or(b64))) * vector_width;
  for (const std::uint64_t dimension : dimensions) {
    if (__builtin_mul_overflow(total, dimension, &total) || total >> 48U != 0) {
      throw Error(node.diagnose(FindingKind::limit, "this array is too large for any memory"));
    }
  }
  return total;
}

std::vector<VariableView> variables(Node declaration) {
  std::vector<VariableView> declared;
  for (const Node child : declaration.children()) {
    if (child.kind() == Kind::declarator) {
      declared.emplace_back(declaration, child);
    }
  }
  return declared;
}

FunctionView::FunctionView(Node function)
    : node(function),
      is_kernel(function.child(".entry")),
      name(function.child(Kind::name).text()),
      linkage(linkage_of(function)),
      parameters(parameters_in(function.child(Kind::name).next())),
      body(function.child(Kind::block)) {
  const Node first_list = function.child(Kind::parameters);
  if (first_list.next().kind() == Kind::name) {
    results = parameters_in(first_list);
  }
}

std::optional<Dim3> FunctionView::dimensions(std::string_view directive) const {
  const std::vector<Node> parts = items(find_directive(node, directive));
  if (parts.empty()) {
    return std::nullopt;
  }
  std::array<std::uint32_t, 3> sizes = {1, 1, 1};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::uint64_t size = evaluate_size(parts[i]);
    if (i > sizes.size() || size > std::numeric_limits<std::uint32_t>::max()) {
      throw Error(parts[i].diagnose(FindingKind::syntax, "expected one to three 32-bit sizes"));
    }
    sizes.at(i - 1) = static_cast<std::uint32_t>(size);
  }
  return Dim3{sizes[0], sizes[1], sizes[2]};
}

std::vector<std::uint64_t> FunctionView::parameter_offsets() const {
  std::vector<std::uint64_t> offsets = {0};
  for (const VariableView& parameter : parameters) {
    offsets.back() = align_up(offsets.back(), parameter.alignment);
    offsets.push_back(offsets.back() + parameter.bytes());
  }
  return offsets;
}

std::vector<InstructionView> instructions(Node node) {
  std::vector<InstructionView> found;
  walk(node, [&](Node part) {
    if (part.kind() == Kind::instruction) {
      found.emplace_back(part);
    }
  });
  return found;
}

std::vector<FunctionView> functions(const Module& module) {
  std::vector<FunctionView> found;
  for (const Node statement : module.root().children()) {
    if (statement.kind() == Kind::function && statement.child(Kind::block)) {
      found.emplace_back(statement);
    }
  }
  return found;
}

std::vector<VariableView> variables(const Module& module) {
  std::vector<VariableView> found;
  for (const Node statement : module.root().children()) {
    if (statement.kind() == Kind::declaration) {
      const std::vector<VariableView> declared = variables(statement);
      found.insert(found.end(), declared.begin(), declared.end());
    }
  }
  return found;
}

std::vector<FunctionView> kernels(const Module& module) {
  std::vector<FunctionView> found = functions(module);
  std::erase_if(found, [](const FunctionView& function) { return !function.is_kernel; });
  return found;
}

Node find_directive(Node parent, std::string_view name) {
  Node node = parent.first();
  while (node && (node.kind() != Kind::directive || node.first().text() != name)) {
    node = node.next();
  }
  return node;
}

}  // namespace warpsmith::ptx
