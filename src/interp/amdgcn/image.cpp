#include "interp/amdgcn/image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/analysis/sections.hpp"
#include "amdgcn/ir/strings.hpp"
#include "interp/interpreter.hpp"
#include "support/bits.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace gcn {
namespace {

using amdgcn::Directive;
using amdgcn::is_among;
using amdgcn::Kind;
using amdgcn::Node;
using Bytes = std::vector<std::byte>;

// Returns the element size of a directive that lists numbers, and 0 for any other directive.
std::size_t size_of_numbers(std::string_view name) {
  constexpr std::array lists = {".byte", ".short .2byte .value", ".long .int .4byte .float .single",
                                ".quad .8byte .double"};
  const auto* found =
      std::ranges::find_if(lists, [&](const char* names) { return is_among(name, names); });
  return found == lists.end() ? 0 : std::size_t{1} << (found - lists.begin());
}

std::uint64_t bits_of_real(Node number, std::size_t size) {
  const bool is_negative = number.first_token().text() == "-";
  const Node digits = number.is_token() ? number : number.last();
  const double value = parse_number<double>(digits.text()).value_or(0) * (is_negative ? -1 : 1);
  return size == 8 ? std::bit_cast<std::uint64_t>(value)
                   : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

void append(Bytes& bytes, std::uint64_t value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i, value >>= 8U) {
    bytes.push_back(static_cast<std::byte>(value));
  }
}

void for_each_name(Node node, const std::function<void(std::string_view)>& act) {
  if (node.is_token()) {
    act(node.text());
    return;
  }
  for (const Node child : node.children()) {
    for_each_name(child, act);
  }
}

}  // namespace

Image::Image(amdgcn::Program loaded, GlobalMemory& memory)
    : program(std::move(loaded)), memory(memory), symbols_(program.symbols) {
  for (const auto& [name, step] : program.labels) {
    symbols_.set(name, static_cast<std::int64_t>(address_of_step(step)));
  }
  for (const Directive& directive : program.directives) {
    if (!directive.is_label() && is_among(directive.name, ".size .comm")) {
      note_size(directive);
    }
  }
  sort_into_sections();
  std::uint64_t total = 0;
  for (auto& [name, section] : sections_) {
    section.size = lay_out(section);
    total += section.size;
    amdgcn::require_data_size(*section.directives.back(), total);
  }
  for (auto& [name, section] : sections_) {
    section.bytes = allocate(section.size);
  }
  // Data may hold the address of a later label.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [name, section] : sections_) {
      lay_out(section);
    }
  }
}

Image::~Image() {
  for (const std::byte* bytes : allocations_) {
    memory.free(std::bit_cast<std::uintptr_t>(bytes));
  }
}

std::byte* Image::allocate(std::uint64_t size) {
  std::byte* bytes = memory.allocate(size);
  if (bytes == nullptr) {
    fail_for_memory(fmt::format("hold {} of the module's data", size_in_words(size)), "");
  }
  std::fill_n(bytes, size, std::byte{});
  return allocations_.emplace_back(bytes);
}

void Image::sort_into_sections() {
  for (auto& [name, directives] : amdgcn::sections_of(program)) {
    if (amdgcn::holds_data(name)) {
      sections_[name].directives = std::move(directives);
    }
  }
  if (const Directive* incbin = amdgcn::find_incbin(program)) {
    throw Error(
        incbin->place.diagnose(FindingKind::unsupported, "the CPU device does not load .incbin"));
  }
}

std::uint64_t Image::lay_out(const Section& section) {
  std::uint64_t offset = 0;
  for (const Directive* directive : section.directives) {
    const auto define = [&](std::string_view name) {
      symbols_.set(name,
                   std::bit_cast<std::int64_t>(section.bytes) + static_cast<std::int64_t>(offset));
    };
    if (directive->is_label()) {
      define(directive->name);
      continue;
    }
    if (directive->name == ".size") {
      define(".");
      note_size(*directive);
    }
    if (directive->name.ends_with("comm")) {
      offset = align_up(offset, 256);
      define(directive->place.node.first().next().text());
    }
    if (const std::optional<amdgcn::Fill> fill = amdgcn::fill_of(*directive, offset)) {
      const bool is_written = section.bytes != nullptr && fill->value != 0;  // It starts as zeros.
      for (std::uint64_t at = 0; is_written && at < fill->bytes(); at += fill->size) {
        std::memcpy(section.bytes + offset + at, &fill->value, fill->size);
      }
      offset += fill->bytes();
    } else {
      const Bytes bytes = bytes_of(*directive);
      if (section.bytes != nullptr) {
        std::ranges::copy(bytes, section.bytes + offset);
      }
      offset += bytes.size();
    }
    amdgcn::require_data_size(*directive, offset);
  }
  return offset;
}

void Image::note_size(const Directive& directive) {
  const std::vector<Node> arguments = amdgcn::arguments_of(directive.place.node);
  if (directive.values.size() < 2) {
    return;
  }
  const auto size = directive.values[1] ? directive.values[1] : symbols_.evaluate(arguments[1]);
  sizes_[amdgcn::symbol_of(directive)] = static_cast<std::uint64_t>(size.value_or(0));
}

std::span<std::byte> Image::variable(const std::string& name) const {
  const auto address = static_cast<std::uint64_t>(symbols_.value_of(name).value_or(0));
  const std::uint64_t size = sizes_.contains(name) ? sizes_.at(name) : 0;
  for (const auto& [section_name, section] : sections_) {
    const GlobalMemory::Region region = {std::bit_cast<std::uintptr_t>(section.bytes), section.size,
                                         section.bytes};
    if (region.holds(address, size)) {
      return {section.bytes + (address - region.start), size};
    }
  }
  throw Error(FindingKind::declaration,
              fmt::format("the .size of '{}' reaches beyond its section", name));
}

Bytes Image::bytes_of(const Directive& directive) const {
  const std::string& name = directive.name;
  if (is_among(name, ".octa .base64 .org .sleb128 .uleb128") || name.starts_with(".dc.")) {
    throw Error(
        directive.place.diagnose(FindingKind::unsupported, "the CPU device does not load " + name));
  }
  Bytes bytes;
  const std::size_t size = size_of_numbers(name);
  const std::vector<Node> arguments = amdgcn::arguments_of(directive.place.node);
  for (std::size_t i = 0; i < directive.values.size(); ++i) {
    if (is_among(name, ".ascii .asciz .string") && arguments[i].kind() == Kind::string) {
      const std::string text = amdgcn::text_of_string(arguments[i]);
      std::ranges::for_each(text, [&](unsigned char c) { append(bytes, c, 1); });
      append(bytes, 0, name == ".ascii" ? 0 : 1);
    } else if (is_among(name, ".float .single .double")) {
      append(bytes, bits_of_real(arguments[i], size), size);
    } else if (size > 0) {
      const auto value =
          directive.values[i] ? directive.values[i] : symbols_.evaluate(arguments[i]);
      append(bytes, value.value_or(0), size);
    }
  }
  return bytes;
}

std::int64_t Image::table_entry_for(std::int64_t address) {
  std::byte*& entry = table_entries_[address];
  entry = entry != nullptr ? entry : allocate(sizeof address);
  std::memcpy(entry, &address, sizeof address);
  return std::bit_cast<std::int64_t>(entry);
}

std::int64_t Image::resolve(Node expression, std::size_t step) {
  const std::uint64_t literal = address_of_step(step) + 4;
  bool is_high_half = false;
  for_each_name(expression, [&](std::string_view whole) {
    std::string_view label = whole;
    const std::string_view relocation = cut(label, "@");
    const std::optional<std::int64_t> address = symbols_.value_of(label);
    if (relocation.empty() || !address) {
      return;
    }
    const std::uint64_t target =
        relocation.starts_with("gotpcrel") ? table_entry_for(*address) : *address;
    const bool is_absolute = relocation.starts_with("abs");
    symbols_.set(whole, static_cast<std::int64_t>(is_absolute ? target : target - literal));
    is_high_half |= relocation.ends_with("@hi");
  });
  const std::optional<std::int64_t> value = symbols_.evaluate(expression);
  if (!value) {
    throw Error(FindingKind::unsupported,
                "this refers to a symbol that the module does not define");
  }
  return static_cast<std::int32_t>(is_high_half ? *value >> 32U : *value);
}

bool Image::has_ecc() const {
  return std::ranges::none_of(program.directives, [](const Directive& directive) {
    return directive.name == ".amdgcn_target" &&
           directive.place.node.last().text().find("sramecc-") != std::string_view::npos;
  });
}

}  // namespace gcn

std::span<std::byte> find_variable(const gcn::Image& image, const std::string& name) {
  return image.variable(name);
}

std::shared_ptr<gcn::Image> load_amdgcn(std::string text, std::string name, GlobalMemory& memory) {
  return std::make_shared<gcn::Image>(
      amdgcn::read_loadable_program(std::move(text), std::move(name)), memory);
}

}  // namespace warpsmith::interp
