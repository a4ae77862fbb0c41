// What a kernel declares, and how its parts become a function.
#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {
namespace {

constexpr std::uint64_t max_static_shared_bytes = std::uint64_t{48} * 1024;
constexpr std::uint64_t max_shared_bytes = std::uint64_t{227} * 1024;  // The most of any target.
constexpr int max_registers_at_once = 65536;

std::uint32_t new_owner() {
  static std::atomic<std::uint32_t> last = 0;
  return ++last;
}

}  // namespace

KernelState::KernelState(ModuleState& module, std::string_view name)
    : module_(module), writer_(module.writer), name_(name), owner_(new_owner()) {}

void KernelState::fail(std::string kind, std::string message, Location where) const {
  fail({std::move(kind), std::move(message)}, where);
}

void KernelState::fail(Violation violation, Location where) const {
  throw Error(Diagnostic{.kind = std::move(violation.kind),
                         .message = std::move(violation.message),
                         .file = blame(where).file,
                         .line = blame(where).line,
                         .notes = std::move(violation.notes)});
}

void KernelState::require_own(HandleId id, std::size_t count, std::string_view what,
                              Location where) const {
  if (id.owner != owner_ || id.index >= count) {
    fail("operand",
         fmt::format("this {} {}", what,
                     id.owner == 0 ? "was never made by a builder" : "belongs to another kernel"),
         where);
  }
}

void KernelState::require_allocation(std::uint32_t bytes, std::uint32_t alignment,
                                     Location where) const {
  if (bytes == 0 || !std::has_single_bit(alignment)) {
    fail("declaration",
         fmt::format("cannot allocate {} bytes aligned to {}: the size must be at least 1, and the "
                     "alignment a power of two",
                     bytes, alignment),
         where);
  }
}

void KernelState::add_directive(std::string_view name, const std::vector<std::uint32_t>& sizes,
                                Location where) {
  if (directives_.contains(name)) {
    fail("directive", fmt::format("the kernel already has {}", name), where);
  }
  if ((name == ".maxntid" && directives_.contains(".reqntid")) ||
      (name == ".reqntid" && directives_.contains(".maxntid"))) {
    fail("directive", "a kernel may have .maxntid or .reqntid, but not both", where);
  }
  const NodeId directive = writer_.group(Kind::directive, {writer_.word(name)});
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (i > 0) {
      writer_.append(directive, writer_.symbol(","));
    }
    writer_.append(directive, writer_.integer(sizes[i]));
  }
  directives_[name] = directive;
}

Variable KernelState::add_variable(std::string name, Space space) {
  variables_.push_back(std::move(name));
  return {{owner_, static_cast<std::uint32_t>(variables_.size() - 1)}, space};
}

Variable KernelState::add_param(Type type, std::optional<std::uint32_t> count,
                                std::uint32_t alignment, std::string_view name, Location where) {
  require_identifier(name, blame(where));
  if (type == pred || type == b128) {
    fail("declaration", fmt::format("a parameter cannot be {}", to_string(type)), where);
  }
  const NodeId declaration = writer_.group(Kind::declaration, {writer_.word(".param")});
  if (count) {
    require_allocation(*count, alignment, where);
    writer_.append(declaration, writer_.word(".align"));
    writer_.append(declaration, writer_.integer(alignment));
  }
  const std::string unique = names_.claim(name);
  writer_.append(declaration, writer_.word(spec::modifier(modifier(moved_type(type))).text));
  writer_.append(declaration, count ? writer_.array_declarator(unique, *count)
                                    : writer_.group(Kind::declarator, {writer_.name(unique)}));
  parameters_.push_back(declaration);
  return add_variable(unique, Space::param);
}

Variable KernelState::add_shared(std::uint32_t bytes, std::uint32_t alignment,
                                 std::string_view name, Location where) {
  require_identifier(name, blame(where));
  require_allocation(bytes, alignment, where);
  const std::uint64_t total = align_up(static_shared_bytes_, alignment) + bytes;
  if (total > max_static_shared_bytes) {
    fail("declaration",
         fmt::format("this brings static shared memory to {} bytes, over the limit of {}; use "
                     "dynamic_shared",
                     total, max_static_shared_bytes),
         where);
  }
  static_shared_bytes_ = total;
  const std::string unique = names_.claim(name);
  shared_declarations_.push_back(writer_.group(
      Kind::declaration,
      {writer_.word(".shared"), writer_.word(".align"), writer_.integer(alignment),
       writer_.word(".b8"), writer_.array_declarator(unique, bytes), writer_.symbol(";")}));
  return add_variable(unique, Space::shared);
}

Variable KernelState::add_dynamic_shared(std::uint32_t bytes, std::uint32_t alignment,
                                         Location where) {
  require_allocation(bytes, alignment, where);
  const std::uint64_t offset = align_up(dynamic_shared_bytes_, alignment);
  if (offset + bytes > max_shared_bytes) {
    fail("declaration",
         fmt::format("this brings dynamic shared memory to {} bytes; no GPU gives a block over {}",
                     offset + bytes, max_shared_bytes),
         where);
  }
  if (!dynamic_shared_) {
    // The symbol is the module's, so no name in the kernel may hide it: none can begin with `$`.
    dynamic_shared_ = add_variable(fmt::format("$shared${}", name_), Space::shared);
  }
  dynamic_shared_bytes_ = static_cast<std::uint32_t>(offset + bytes);
  dynamic_shared_alignment_ = std::max(dynamic_shared_alignment_, alignment);
  return {dynamic_shared_->id, Space::shared, static_cast<std::uint32_t>(offset)};
}

Reg KernelState::add_registers(Type type, std::optional<int> count, std::string_view name,
                               Location where) {
  if (count && (*count < 1 || *count > max_registers_at_once)) {
    fail("declaration",
         fmt::format("a range has 1 to {} registers, not {}", max_registers_at_once, *count),
         where);
  }
  if (name.empty()) {
    return {{owner_, registers_.add_unnamed(type, count.value_or(1))}, type};
  }
  require_identifier(name, blame(where));
  return {
      {owner_, count ? registers_.add_range(type, *count, name) : registers_.add_named(type, name)},
      type};
}

Label KernelState::add_label(std::string_view name, Location where) {
  require_identifier(name, blame(where));
  labels_.push_back({names_.claim(fmt::format("$L_{}", name))});
  return {{owner_, static_cast<std::uint32_t>(labels_.size() - 1)}};
}

BuiltKernel KernelState::finish() {
  for (const LabelInfo& label : labels_) {
    if (label.first_use && !label.is_bound) {
      fail("label",
           fmt::format("the label {} is used here, but bind() never places it", label.name),
           *label.first_use);
    }
  }
  const NodeId parameters = writer_.group(Kind::parameters, {writer_.symbol("(")});
  for (const NodeId parameter : parameters_) {
    if (parameter != parameters_.front()) {
      writer_.append(parameters, writer_.symbol(","));
    }
    writer_.append(parameters, parameter);
  }
  writer_.append(parameters, writer_.symbol(")"));

  const NodeId body = writer_.group(Kind::block, {writer_.symbol("{")});
  for (const auto& statements : {registers_.declarations(writer_), shared_declarations_, body_}) {
    for (const NodeId statement : statements) {
      writer_.append(body, statement);
    }
  }
  writer_.append(body, first_token(Kind::punctuation, "}"));

  const NodeId function =
      writer_.group(Kind::function, {writer_.word(".visible"), writer_.word(".entry"),
                                     writer_.name(module_.names.claim(name_)), parameters});
  for (const auto& [name, directive] : directives_) {
    writer_.append(function, directive);
  }
  writer_.append(function, body);

  if (dynamic_shared_) {
    module_.add_statement(writer_.group(
        Kind::declaration,
        {writer_.word(".extern"), writer_.word(".shared"), writer_.word(".align"),
         writer_.integer(dynamic_shared_alignment_), writer_.word(".b8"),
         writer_.array_declarator(variables_[dynamic_shared_->id.index], 0), writer_.symbol(";")}));
  }
  module_.add_statement(function);
  return {dynamic_shared_bytes_};
}

}  // namespace warpsmith::ptx
