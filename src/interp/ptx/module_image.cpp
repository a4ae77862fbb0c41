#include "interp/ptx/module_image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "interp/interpreter.hpp"
#include "interp/memory/access.hpp"
#include "ptx/ir/constant.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/host_memory.hpp"

namespace warpsmith::interp {
namespace {

using ptx::Kind;
using ptx::Node;

constexpr std::uint64_t max_constant_bytes = std::uint64_t{64} * 1024;
constexpr std::uint64_t constant_gap = 256;  // An overrun must not land in the next variable.
constexpr std::uint64_t max_variable_bytes = std::uint64_t{4} << 30U;  // For a whole module.

bool is_defined_here(const ptx::Symbol& symbol) {
  return symbol.variable && symbol.variable->type && symbol.variable->linkage != ".extern" &&
         (symbol.variable->space == Space::global || symbol.variable->space == Space::constant);
}

// An array with no stated size takes the size of its initializer.
std::uint64_t bytes_of(ptx::VariableView variable) {
  if (!variable.dimensions.empty() && variable.dimensions[0] == 0) {
    variable.dimensions[0] = ptx::items(variable.initializer).size();
  }
  return variable.bytes();
}

void require_room_for_variables(const ptx::SymbolTable& symbols) {
  std::uint64_t room = std::min(max_variable_bytes, host_memory_bytes());
  for (const ptx::Symbol& symbol : symbols.symbols()) {
    const std::uint64_t bytes = is_defined_here(symbol) ? bytes_of(*symbol.variable) : 0;
    if (bytes > room) {
      throw Error(
          symbol.name.diagnose(FindingKind::limit, "the CPU device has no room for this variable"));
    }
    room -= bytes;
  }
}

}  // namespace

ModuleImage::ModuleImage(ptx::Module parsed, GlobalMemory& memory)
    : module(std::move(parsed)), symbols(module), memory(memory) {
  try {
    if (!symbols.errors().empty()) {
      throw Error(symbols.errors().front());
    }
    require_room_for_variables(symbols);
    for (const ptx::Symbol& symbol : symbols.symbols()) {
      if (is_defined_here(symbol)) {
        place(symbol);
      }
    }
    allocate_constants();
    for (const ptx::Symbol& symbol : symbols.symbols()) {
      if (is_defined_here(symbol)) {
        initialize(symbol);
      }
    }
  } catch (...) {
    free_all();
    throw;
  }
}

ModuleImage::~ModuleImage() {
  free_all();
}

void ModuleImage::free_all() {
  for (const auto& [symbol, address] : addresses_) {
    if (symbol->variable->space == Space::global) {
      memory.free(address);
    }
  }
  memory.free(std::bit_cast<std::uintptr_t>(constants.bytes.data()));
}

void ModuleImage::place(const ptx::Symbol& symbol) {
  const std::uint64_t bytes = bytes_of(*symbol.variable);
  const ptx::Symbol* key = &symbol.first_declaration();
  if (addresses_.contains(key) || !key->variable ||
      key->variable->space != symbol.variable->space) {
    throw Error(symbol.name.diagnose(FindingKind::name,
                                     fmt::format("'{}' is defined twice", symbol.name.text())));
  }
  if (symbol.variable->space == Space::constant) {
    const std::uint64_t alignment = std::min(symbol.variable->alignment, max_constant_bytes);
    constants.declared_bytes = align_up(constants.declared_bytes, alignment) + bytes;
    if (constants.declared_bytes > max_constant_bytes) {
      throw Error(symbol.name.diagnose(FindingKind::limit, "constant memory holds at most 64 KiB"));
    }
    const std::uint64_t start =
        constants.ends.empty() ? 0 : align_up(constant_bytes_ + constant_gap, alignment);
    constant_bytes_ = start + bytes;
    constants.ends[start] = constant_bytes_;
    addresses_[key] = start;
    return;
  }
  const Node attribute = symbol.declaration.child(ptx::Kind::attribute);
  const bool is_managed = attribute && attribute.child(".managed");
  std::byte* start = memory.allocate(bytes, is_managed ? Residence::managed : Residence::device);
  if (start == nullptr) {
    throw Error(
        symbol.name.diagnose(FindingKind::limit, "the CPU device has no room for this variable"));
  }
  std::fill_n(start, bytes, std::byte{0});
  addresses_[key] = std::bit_cast<std::uintptr_t>(start);
}

void ModuleImage::allocate_constants() {
  if (constant_bytes_ == 0) {
    return;
  }
  std::byte* start = memory.allocate(constant_bytes_);
  if (start == nullptr) {
    throw Unavailable("the CPU device has no room for the module's constants");
  }
  constants.bytes = {start, constant_bytes_};
  std::ranges::fill(constants.bytes, std::byte{0});
}

// The value is a number, `name` or `generic(name)` with an optional offset, or a mask such as
// `0xFF00(...)`.
std::uint64_t ModuleImage::initial_value(Node value, Type type) {
  if (const std::optional<ptx::Constant> constant = ptx::evaluate(value)) {
    return constant->bits_as(type);
  }
  const Node head = value.first();
  if (value.kind() == Kind::infix && ptx::trailing_offset(value)) {
    return initial_value(head, type) +
           static_cast<std::uint64_t>(ptx::trailing_offset(value).value_or(0));
  }
  const Node inner = value.kind() == Kind::application ? value.last().first().next() : value;
  if (head.kind() == Kind::integer && value.kind() == Kind::application) {
    const std::uint64_t mask = initial_value(head, u64);
    return mask == 0 ? 0 : (initial_value(inner, u64) & mask) >> std::countr_zero(mask);
  }
  const ptx::Symbol* symbol = symbols.find(inner);
  if (symbol != nullptr && symbol->of == ptx::Symbol::Class::function) {
    functions_in_tables.insert(&symbol->first_declaration());
    return address_of_function(*symbol);
  }
  const std::optional<std::uint64_t> address =
      symbol == nullptr ? std::nullopt : address_of(*symbol);
  if (!address) {
    throw Error(value.diagnose(FindingKind::unsupported,
                               "the CPU device cannot evaluate this initial value"));
  }
  return *address + (value.kind() == Kind::application ? window_of(symbol->variable->space) : 0);
}

void ModuleImage::initialize(const ptx::Symbol& symbol) {
  const ptx::VariableView& variable = *symbol.variable;
  const Type type = variable.type.value_or(b8);
  const auto size = static_cast<std::size_t>(size_of(type));
  const std::vector<Node> values = ptx::initial_values(variable.initializer);
  if (values.size() * size > bytes_of(variable)) {
    throw Error(variable.initializer.diagnose(FindingKind::declaration,
                                              "this initializer has too many values"));
  }
  const std::uint64_t address = addresses_.at(&symbol.first_declaration());
  std::byte* bytes = variable.space == Space::constant ? constants.bytes.data() + address
                                                       : memory.find(address, 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = initial_value(values[i], type);
    std::memcpy(bytes + i * size, &bits, std::min(size, sizeof bits));
  }
}

std::optional<std::uint64_t> ModuleImage::address_of(const ptx::Symbol& variable) const {
  const auto found = addresses_.find(&variable.first_declaration());
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

std::uint64_t ModuleImage::address_of_function(const ptx::Symbol& function) {
  return 16 * static_cast<std::uint64_t>(function.first_declaration().name.id());
}

const SourceLines& ModuleImage::lines() const {
  std::call_once(lines_read_, [&] { lines_.emplace(module); });
  return *lines_;
}

std::span<std::byte> find_variable(const ModuleImage& image, const std::string& name) {
  for (const ptx::Symbol& symbol : image.symbols.symbols()) {
    if (symbol.function != NodeId::none || !is_defined_here(symbol) ||
        symbol.variable->name != name) {
      continue;
    }
    const std::uint64_t address = image.address_of(symbol).value();
    const std::uint64_t bytes = bytes_of(*symbol.variable);
    return symbol.variable->space == Space::constant
               ? image.constants.bytes.subspan(address, bytes)
               : std::span(std::bit_cast<std::byte*>(address), bytes);
  }
  throw Error(FindingKind::argument, fmt::format("the module does not define '{}'", name));
}

}  // namespace warpsmith::interp
