#include "interp/ptx/symbols.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <fmt/core.h>

#include "interp/ptx/calls.hpp"
#include "ptx/ir/shared_variables.hpp"
#include "support/bits.hpp"
#include "support/host/memory_limits.hpp"
#include "support/syntax/cpp_writer.hpp"
#include "support/target_table.hpp"
#include "warpsmith/support/host_memory.hpp"

namespace warpsmith::interp {
namespace {

using Class = Symbol::Class;

constexpr std::uint64_t max_parameter_bytes = 32764;

std::uint64_t append(std::uint64_t& end, const ptx::VariableView& variable, std::uint64_t most) {
  if (!std::has_single_bit(variable.alignment)) {
    throw Error(variable.node.diagnose(
        FindingKind::declaration,
        fmt::format("'{}' needs an alignment that is a power of two", variable.name)));
  }
  if (variable.alignment > most || variable.bytes() > most ||
      align_up(end, variable.alignment) + variable.bytes() > most) {
    throw Error(variable.node.diagnose(
        FindingKind::limit,
        fmt::format("'{}' does not fit in its state space, which holds at most {}", variable.name,
                    size_in_words(most))));
  }
  const std::uint64_t start = align_up(end, variable.alignment);
  end = start + variable.bytes();
  return start;
}

}  // namespace

Passed as_passed(const Symbol& symbol) {
  if (symbol.of == Class::variable) {
    return {symbol.slot, symbol.bytes, 0};
  }
  const auto bytes = static_cast<std::uint32_t>(std::max(size_of(symbol.type), 1));
  return {symbol.slot, bytes * symbol.parts, symbol.type == b128 ? 2 : symbol.parts};
}

Slot Symbols::new_slots(std::uint32_t count) {
  const Slot first{program_.slot_count};
  program_.slot_count += count;
  routine_->end_slot = first + count;
  return first;
}

Slot Symbols::preset(PlaceValue value, bool varies_by_lane) {
  program_.presets.push_back({new_slots(1), std::move(value), varies_by_lane});
  return program_.presets.back().slot;
}

Slot Symbols::constant(std::uint64_t bits) {
  if (!constants_.contains(bits)) {
    constants_[bits] = preset([bits](const ThreadPlace& /*at*/) { return bits; });
  }
  return constants_[bits];
}

void Symbols::place_labels(ptx::Node block, std::uint32_t& step) {
  for (const ptx::Node statement : block.children()) {
    if (statement.kind() == ptx::Kind::block) {
      place_labels(statement, step);
    } else if (statement.kind() == ptx::Kind::label) {
      const ptx::Symbol* label = table_.find(statement.first());
      if (label != nullptr && label->earlier != nullptr) {
        throw Error(statement.diagnose(
            FindingKind::name,
            fmt::format("'{}' is declared twice in one scope", statement.first().text())));
      }
      labels_[label] = step;
    }
    step += statement.kind() == ptx::Kind::instruction ? 1 : 0;
  }
}

Passed Symbols::place_passed(const ptx::VariableView& variable) {
  const ptx::Node name = variable.node.first();
  const Passed passed = as_passed(find(name, *table_.find(name)));
  // A call sets these registers.
  std::vector<Slot>& unset = program_.unset_slots;
  unset.erase(std::ranges::lower_bound(unset, passed.slot),
              std::ranges::lower_bound(unset, passed.slot + passed.parts));
  return passed;
}

void Symbols::enter(Routine& routine, const ptx::FunctionView& function) {
  routine_ = &routine;
  routine.first_slot = new_slots(0);
  routine.entry = static_cast<std::uint32_t>(program_.steps.size());
  std::uint32_t step = *routine.entry;
  place_labels(function.body, step);
  if (!is_in_kernel()) {
    for (const ptx::VariableView& result : function.results) {
      routine.results.push_back(place_passed(result));
    }
    for (const ptx::VariableView& parameter : function.parameters) {
      routine.parameters.push_back(place_passed(parameter));
    }
    return;
  }
  program_.parameter_offsets = function.parameter_offsets();
  if (program_.parameter_offsets.back() > max_parameter_bytes) {
    throw Error(function.node.diagnose(
        FindingKind::limit,
        fmt::format("a kernel's parameters can take at most {} bytes", max_parameter_bytes)));
  }
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const ptx::VariableView& parameter = function.parameters[i];
    placed_[{table_.find(parameter.node.first()), 0}] = {Class::variable,
                                                         constant(program_.parameter_offsets[i]),
                                                         parameter.type.value_or(b8), Space::param};
  }
}

Slot Symbols::place_shared(const ptx::Symbol& declared) {
  const ptx::VariableView& variable = *declared.variable;
  // A launch applies the limit of the device's own target.
  static const std::uint32_t max_shared_bytes =
      greatest_limit(GpuVendor::nvidia, &TargetLimits::shared_bytes);
  if (variable.linkage != ".extern") {
    const std::uint64_t start = append(shared_end_, variable, max_shared_bytes);
    program_.shared_names.add(ptx::names_of_shared(declared),
                              static_cast<std::uint32_t>(start - shared_base));
    static_arrays_[&declared.first_declaration()] =
        add_array({short_name(variable.name), static_cast<std::uint32_t>(start - shared_base),
                   static_cast<std::uint32_t>(variable.bytes())});
    return preset([start](const ThreadPlace& at) { return shared_address(at.rank, start); });
  }
  std::uint64_t end = shared_end_;
  append(end, variable, max_shared_bytes);
  dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
  dynamic_names_.add(ptx::names_of_shared(declared), 0);
  if (!dynamic_shared_) {
    dynamic_shared_ = new_slots(1);
  }
  return *dynamic_shared_;
}

std::uint16_t Symbols::add_array(SharedName array) {
  if (program_.arrays.size() > std::numeric_limits<std::uint16_t>::max()) {
    return 0;
  }
  program_.arrays.push_back(std::move(array));
  return static_cast<std::uint16_t>(program_.arrays.size() - 1);
}

// Only the builder writes the address of each dynamic allocation as an offset from one symbol.
// Other code takes the symbol's address once, and reaches every part from there.
std::uint16_t Symbols::array_at(const ptx::Symbol& declared, std::int64_t offset) {
  if (const auto found = static_arrays_.find(&declared.first_declaration());
      found != static_arrays_.end()) {
    return found->second;
  }
  const SharedName* part = declared.name.text().starts_with(ptx::builder_shared_prefix)
                               ? dynamic_names_.part_at(static_cast<std::uint64_t>(offset))
                               : nullptr;
  if (part == nullptr) {
    return 0;
  }
  if (!dynamic_arrays_.contains(part->offset)) {
    dynamic_arrays_[part->offset] = add_array(*part);
  }
  return dynamic_arrays_[part->offset];
}

Slot Symbols::place_in_frame(const ptx::VariableView& variable) {
  const Slot slot = new_slots(1);
  routine_->frame_variables.emplace_back(slot,
                                         append(routine_->frame_bytes, variable, max_stack_bytes));
  routine_->frame_alignment = std::max(routine_->frame_alignment, variable.alignment);
  return slot;
}

Symbol Symbols::place(const ptx::Symbol& declared) {
  if (!declared.variable) {
    use_function(declared);
    const std::uint64_t address = ModuleImage::address_of_function(declared);
    program_.functions.at(address).address = constant(address);
    return {Class::function, constant(address), u64};
  }
  const ptx::VariableView& variable = *declared.variable;
  const Type type = variable.type.value_or(b8);
  const bool is_in_function = declared.function != NodeId::none;
  const auto bytes = static_cast<std::uint32_t>(variable.bytes());
  if (variable.is_register && is_in_function && variable.dimensions.empty()) {
    const auto parts = static_cast<std::uint32_t>(variable.vector_width);
    const Slot first = new_slots(type == b128 ? 2 * parts : parts);
    for (std::uint32_t i = 0; i < parts; ++i) {
      program_.unset_slots.push_back(first + i);
    }
    return {Class::reg, first, type, Space::generic, parts};
  }
  if (variable.space == Space::shared) {
    return {Class::variable, place_shared(declared), type, Space::shared, 1, bytes};
  }
  if ((variable.space == Space::local || variable.space == Space::param) && is_in_function) {
    return {Class::variable, place_in_frame(variable), type, Space::local, 1, bytes};
  }
  if (const std::optional<std::uint64_t> address = program_.image->address_of(declared)) {
    return {Class::variable, constant(*address), type, variable.space, 1, bytes};
  }
  throw Error(
      FindingKind::unsupported,
      fmt::format("the CPU device cannot allocate '{}': {}", variable.name,
                  variable.linkage == ".extern" ? "this module does not define it"
                                                : "this kind of variable is not supported"));
}

Symbol Symbols::find(ptx::Node name, const ptx::Symbol& declared) {
  const bool is_in_function = declared.function != NodeId::none;
  if (declared.earlier != nullptr && is_in_function) {
    throw Error(FindingKind::name, fmt::format("'{}' is declared twice in one scope", name.text()));
  }
  const std::uint64_t number =
      declared.is_range() ? ptx::NumberedName(name.text()).number.value_or(0) : 0;
  const std::pair key = {&declared.first_declaration(), number};
  const auto known = placed_.find(key);
  return known != placed_.end() ? known->second
                                : placed_.emplace(key, place(declared)).first->second;
}

std::optional<Symbol> Symbols::find_special(const std::string& name) {
  static const std::map<std::string_view, Symbol> clocks = {
      {"%clock", {Class::special, Slot::clock, u32}},
      {"%clock_hi", {Class::special, Slot::clock + 1, u32}},
      {"%clock64", {Class::special, Slot::clock, u64}},
      {"%globaltimer", {Class::special, Slot::clock, u64}},
      {"%globaltimer_lo", {Class::special, Slot::clock, u32}},
      {"%globaltimer_hi", {Class::special, Slot::clock + 1, u32}}};
  if (clocks.contains(name)) {
    return clocks.at(name);
  }
  if (!specials_.contains(name)) {
    PlaceValue value = special_register(name, program_);
    if (!value) {
      return std::nullopt;
    }
    program_.uses_reserved_shared |= name.starts_with("%reserved_smem_offset");
    specials_[name] =
        preset(std::move(value), name.starts_with("%tid") || name.starts_with("%lane"));
  }
  return Symbol{Class::special, specials_[name], u32};
}

std::optional<std::uint32_t> Symbols::step_of_label(ptx::Node name) const {
  const ptx::Symbol* label = table_.find(name);
  const bool is_label =
      label != nullptr && label->of == ptx::Symbol::Class::label && labels_.contains(label);
  return is_label ? std::optional(labels_.at(label)) : std::nullopt;
}

void Symbols::use_function(const ptx::Symbol& function) {
  const Routine routine = {function.name.text(), std::nullopt};
  if (program_.functions.emplace(ModuleImage::address_of_function(function), routine).second) {
    functions_to_decode_.push_back(&function);
  }
}

const ptx::Symbol* Symbols::next_function() {
  if (functions_to_decode_.empty()) {
    return nullptr;
  }
  const ptx::Symbol* function = functions_to_decode_.back();
  functions_to_decode_.pop_back();
  return function;
}

void Symbols::finish() {
  const std::uint64_t start =
      dynamic_shared_ ? align_up(shared_end_, dynamic_alignment_) : shared_end_;
  program_.dynamic_shared_start = static_cast<std::uint32_t>(start);
  program_.shared_names.add(dynamic_names_, static_shared_bytes(program_));
  for (const auto& [offset, index] : dynamic_arrays_) {
    program_.arrays[index].offset += static_shared_bytes(program_);
  }
  if (dynamic_shared_) {
    program_.presets.push_back(
        {*dynamic_shared_,
         [start](const ThreadPlace& at) { return shared_address(at.rank, start); }, false});
  }
}

}  // namespace warpsmith::interp
