// A function's parameters, variables and registers.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "ptx/ir/shared_variables.hpp"
#include "support/bits.hpp"
#include "support/target_table.hpp"

namespace warpsmith::ptx {
namespace {

constexpr int max_registers_at_once = 1 << 20;

}  // namespace

void FunctionState::require_own(HandleId id, std::size_t count, std::string_view what,
                                Location where) const {
  ptx::require_own(id, owner_, count, what, blame(where));
}

void FunctionState::require_open(std::size_t scope, std::string_view name, Location where) const {
  if (!scopes_[scope].is_open) {
    fail(FindingKind::operand, fmt::format("{} was declared in a scope that has ended", name),
         where);
  }
}

// Every operand of every instruction comes here, so the errors are worded elsewhere.
const RegisterFile::Register& FunctionState::info(Reg reg, Location where) const {
  if (reg.id.owner == owner_ && reg.id.index < registers_.all().size()) {
    const RegisterFile::Register& found = registers_.all()[reg.id.index];
    if (scopes_[found.scope].is_open && !found.has_ended) {
      return found;
    }
  }
  refuse_register(reg, where);
}

void FunctionState::refuse_register(Reg reg, Location where) const {
  require_own(reg.id, registers_.all().size(), "register", where);
  const RegisterFile::Register& found = registers_.all()[reg.id.index];
  require_open(found.scope, found.name, where);
  fail(FindingKind::operand,
       fmt::format("{} was declared in a scope, if_ or loop that has ended; declare it before "
                   "that block, and assign to it with set",
                   found.name),
       where);
}

const VariableInfo& FunctionState::info(Variable variable, Location where) const {
  if (variable.id.owner == module_.owner) {
    const VariableInfo& found = module_.info(variable, blame(where));
    if (names_.has_own(found.name)) {
      fail(FindingKind::name,
           fmt::format("the module's variable '{}' is hidden, because this function had already "
                       "declared the same name",
                       found.name),
           where);
    }
    return found;
  }
  require_own(variable.id, variables_.size(), "variable", where);
  const VariableInfo& found = variables_[variable.id.index];
  require_open(found.scope, found.name, where);
  return found;
}

const FunctionInfo& FunctionState::info(Function function, Location where) const {
  return module_.info(function, blame(where));
}

Declaration FunctionState::allocation(std::uint32_t bytes, std::uint32_t alignment,
                                      std::string_view name, Location where) const {
  if (bytes == 0 || !std::has_single_bit(alignment)) {
    fail(FindingKind::declaration,
         fmt::format("cannot allocate {} bytes aligned to {}: the size must be at least 1, and the "
                     "alignment a power of two",
                     bytes, alignment),
         where);
  }
  return {b8, name, bytes, alignment};
}

Variable FunctionState::remember(NodeId declaration, Space space, Role role) {
  const VariableView view = variables(writer_.node(declaration))[0];
  variables_.push_back(
      {std::string(view.name), storage_of(view), role, "", role == Role::plain ? scope_ : 0});
  return {{owner_, static_cast<std::uint32_t>(variables_.size() - 1)}, space};
}

void FunctionState::add_formal(NodeId declaration, Role role, Location where) {
  if (role == Role::result && (is_kernel() || !results_.empty())) {
    fail(FindingKind::declaration,
         "a kernel cannot return a result, and a device function can return at most one", where);
  }
  (role == Role::result ? results_ : parameters_).push_back(declaration);
}

Variable FunctionState::add_parameter(Declaration declaration, Role role,
                                      std::optional<Pointee> pointee, Location where) {
  require_identifier(declaration.name, blame(where));
  const std::string unique = names_.claim(declaration.name);
  declaration.name = unique;
  const Site site = is_kernel() ? Site::kernel_parameter : Site::function_parameter;
  const NodeId node =
      module_.write_declaration(Space::param, declaration, site, blame(where), pointee);
  add_formal(node, role, where);
  return remember(node, Space::param, role);
}

Reg FunctionState::add_register_parameter(Type type, std::string_view name, Role role,
                                          Location where) {
  require_identifier(name, blame(where));
  if (is_kernel() || size_of(type) < 4) {
    fail(FindingKind::declaration,
         "only a device function can have register parameters, and they must be at least 32 bits "
         "wide",
         where);
  }
  const std::uint32_t index =
      registers_.add_undeclared(type, registers_.names.claim("%" + std::string(name)));
  const RegisterFile::Register& added = registers_.all()[index];
  add_formal(writer_.group(
                 Kind::declaration,
                 {writer_.word(".reg"), writer_.word(spec::modifier(modifier(added.declared)).text),
                  writer_.group(Kind::declarator, {writer_.name(added.name)})}),
             role, where);
  return {{owner_, index}, type};
}

Variable FunctionState::add_variable(Space space, Declaration declaration, Location where) {
  require_identifier(declaration.name, blame(where));
  const std::string unique = names_.claim(declaration.name);
  declaration.name = unique;
  const NodeId node = module_.write_declaration(space, declaration, Site::body, blame(where));
  if (space == Space::shared) {
    const VariableView view = variables(writer_.node(node))[0];
    const std::uint64_t total = align_up(static_shared_bytes_, view.alignment) + view.bytes();
    const std::uint32_t limit = dialect().target.limits().static_shared_bytes;
    if (total > limit) {
      fail(FindingKind::declaration,
           fmt::format("this brings static shared memory to {} bytes, over the limit of {}; use "
                       "dynamic_shared",
                       total, limit),
           where);
    }
    static_shared_bytes_ = total;
  }
  scopes_[scope_].variables.push_back(node);
  return remember(node, space, Role::plain);
}

Variable FunctionState::add_dynamic_shared(std::uint32_t bytes, std::uint32_t alignment,
                                           std::string_view name, int count, Location where) {
  allocation(bytes, alignment, "", where);
  if (!is_kernel() || !heading_.has_body) {
    fail(FindingKind::declaration,
         "dynamic shared memory can be allocated only in a kernel's definition, not in a device "
         "function, a declaration or a splice",
         where);
  }
  const std::uint64_t offset = align_up(dynamic_shared_bytes_, alignment);
  // PTX also runs on GPUs newer than its target, which may have more shared memory.
  static const std::uint32_t max_shared_bytes =
      greatest_limit(GpuVendor::nvidia, &TargetLimits::block_shared_bytes);
  if (offset + bytes > max_shared_bytes) {
    fail(FindingKind::declaration,
         fmt::format(
             "this brings dynamic shared memory to {} bytes; no GPU allows a block more than {}",
             offset + bytes, max_shared_bytes),
         where);
  }
  dynamic_shared_names_.claim(name, static_cast<std::uint32_t>(offset), bytes, count, blame(where));
  if (!dynamic_shared_) {
    // The symbol is added to the module later, once its alignment is known.
    variables_.push_back(
        {names_.claim(fmt::format("{}{}", builder_shared_prefix, heading_.name)), {b8, true}});
    dynamic_shared_ = {{owner_, static_cast<std::uint32_t>(variables_.size() - 1)}, Space::shared};
  }
  dynamic_shared_bytes_ = static_cast<std::uint32_t>(offset + bytes);
  dynamic_shared_alignment_ = std::max(dynamic_shared_alignment_, alignment);
  return dynamic_shared_->at(static_cast<std::int32_t>(offset));
}

void FunctionState::reuse_dynamic_shared(std::string_view name, Location where) {
  if (dynamic_shared_bytes_ == 0) {
    fail(FindingKind::declaration, "there is no dynamic shared memory to reuse yet", where);
  }
  dynamic_shared_names_.claim(name, 0, dynamic_shared_bytes_, 1, blame(where));
}

Reg FunctionState::add_registers(Type type, std::optional<int> count, std::string_view name,
                                 Location where) {
  if (count && (*count < 1 || *count > max_registers_at_once)) {
    fail(FindingKind::declaration,
         fmt::format("a range must have 1 to {} registers, not {}", max_registers_at_once, *count),
         where);
  }
  if (type == b128) {
    const auto check = [](Dialect dialect, Report& report) {
      if (auto violation = check_gate(spec::find_directive(".b128")->gate, ".b128", dialect)) {
        report.diagnostics.push_back({violation->kind, violation->message});
      }
    };
    module_.require_clean(check, blame(where));
  }
  const int size = count.value_or(1);
  if (name.empty()) {
    return add_live(registers_.add_unnamed(type, size, scope_), size, type);
  }
  require_identifier(name, blame(where));
  const std::uint32_t first = count ? registers_.add_range(type, size, name, scope_)
                                    : registers_.add_named(type, name, scope_);
  return add_live(first, size, type);
}

Reg FunctionState::add_live(std::uint32_t first, int count, Type type) {
  const Reg reg = {{owner_, first}, type};
  live_registers_.emplace_back(reg, count);
  return reg;
}

void FunctionState::confine_registers(const Builder::Body& body) {
  const std::size_t outer = live_registers_.size();
  body();
  for (; live_registers_.size() > outer; live_registers_.pop_back()) {
    registers_.end(live_registers_.back());
  }
}

Reg FunctionState::add_vector_register(Type type, int width, std::string_view name,
                                       Location where) {
  require_identifier(name, blame(where));
  if ((width != 2 && width != 4) || type == pred || size_of(type) * width > 16) {
    fail(FindingKind::declaration,
         "a vector register must have 2 or 4 parts and at most 128 bits, and cannot be a predicate",
         where);
  }
  const std::string unique = registers_.names.claim("%" + std::string(name));
  const std::uint32_t first = registers_.add_vector(type, width, unique, scope_);
  scopes_[scope_].variables.push_back(writer_.group(
      Kind::declaration,
      {writer_.word(".reg"), writer_.word(width == 2 ? ".v2" : ".v4"),
       writer_.word(spec::modifier(modifier(registers_.all()[first].declared)).text),
       writer_.group(Kind::declarator, {writer_.name(unique)}), writer_.symbol(";")}));
  return add_live(first, width, type);
}

}  // namespace warpsmith::ptx
