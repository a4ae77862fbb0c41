// The initial values of variables.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

Node only_argument(Node application) {
  const std::vector<Node> arguments = items(application.last());
  require_in_declaration(arguments.size() == 1, application,
                         "expected one value in these parentheses");
  return arguments[0];
}

bool is_integer_constant(Node value) {
  const std::optional<Constant> constant = evaluate(value);
  return constant && constant->is_integer();
}

class InitializerCheck {
 public:
  InitializerCheck(const VariableView& variable, Dialect dialect, Report& report)
      : variable_(variable),
        type_(variable.type.value_or(b64)),
        dialect_(dialect),
        report_(report) {}

  void values(Node value, std::span<const std::uint64_t> sizes) {
    if (sizes.empty()) {
      scalar(value);
      return;
    }
    require_in_declaration(value.kind() == Kind::vector, value, "expected a list in braces here");
    const std::vector<Node> elements = items(value);
    const bool is_vector = sizes.size() == 1 && variable_.vector_width > 1;
    if ((sizes[0] != 0 && elements.size() > sizes[0]) ||
        (is_vector && elements.size() != sizes[0])) {
      refuse(value, FindingKind::declaration,
             fmt::format("this list has {}, but the declared size is {}",
                         count_of(elements.size(), "value"), sizes[0]));
    }
    require_in_declaration(sizes[0] != 0 || !elements.empty(), value,
                           "this array needs a size or a value");
    for (const Node element : elements) {
      values(element, sizes.subspan(1));
    }
  }

 private:
  void scalar(Node value) {
    require_in_declaration(value.kind() != Kind::vector, value,
                           "expected one value here, not a list");
    if (const std::optional<Constant> constant = evaluate(value)) {
      if (constant->is_integer() ? is_float(type_) : is_integer(type_)) {
        refuse(value, FindingKind::declaration,
               fmt::format("a {} variable cannot be initialized with {}", to_string(type_),
                           constant->is_integer() ? "an integer: write 1.0 for 1" : "a float"));
      }
    } else if (value.kind() == Kind::application && value.first().kind() == Kind::integer) {
      masked(value);
    } else {
      address(value);
      require_in_declaration(type_ == u32 || type_ == u64, value,
                             "an address needs a .u32 or .u64 variable");
    }
  }

  // `0xFF00(value)` is one byte of the value.
  void masked(Node application) {
    const std::uint64_t mask = evaluate(application.first()).value_or(Constant()).bits;
    const int shift = std::countr_zero(mask);
    require_in_declaration(mask != 0 && shift % 8 == 0 && mask >> shift == 0xFF, application,
                           "a mask must select one whole byte, as 0xFF00 does");
    const Node value = only_argument(application);
    if (is_integer_constant(value)) {
      report_.require(application, spec::since({7, 2}), "a mask of an integer in an initializer",
                      dialect_);
      require_in_declaration(!is_float(type_), application, "a byte cannot initialize a float");
      return;
    }
    report_.require(application, spec::since({7, 1}), "a mask in an initializer", dialect_);
    address(value);
    require_in_declaration(type_ == u8 || type_ == u32 || type_ == u64, application,
                           "a byte of an address needs a .u8, .u32 or .u64 variable");
  }

  // `name` or `generic(name)`, perhaps plus a constant.
  void address(Node value) {
    constexpr std::string_view expected =
        "expected a constant, or a name or generic(name) plus a constant";
    Node base = value;
    if (value.kind() == Kind::infix) {
      base = value.first();
      require_in_declaration(base.next().text() == "+" && trailing_offset(value), value, expected);
      require_in_declaration(is_integer_constant(base.next().next()), value, expected);
    }
    if (base.kind() == Kind::application && base.first().text() == "generic") {
      report_.require(base, spec::since({3, 1}), "generic() in an initializer", dialect_);
      base = only_argument(base);
    }
    require_in_declaration(base.kind() == Kind::name && !evaluate(base), value, expected);
  }

  const VariableView& variable_;
  Type type_;
  Dialect dialect_;
  Report& report_;
};

std::vector<std::string_view> fields_of(std::string_view opaque_type) {
  if (opaque_type == "samplerref") {
    return split("force_unnormalized_coords filter_mode addr_mode_0 addr_mode_1 addr_mode_2", ' ');
  }
  if (opaque_type == "surfref") {
    return split("width height depth channel_data_type channel_order array_size memory_layout",
                 ' ');
  }
  return split(
      "width height depth channel_data_type channel_order array_size normalized_coords filter_mode "
      "addr_mode_0 addr_mode_1 addr_mode_2 num_mipmap_levels num_samples",
      ' ');
}

// `{ width = 4, filter_mode = nearest }`
void check_opaque_fields(Node list, std::string_view opaque_type) {
  require_in_declaration(list.kind() == Kind::vector, list,
                         "expected a list of fields in braces here");
  const auto modes =
      split("nearest linear wrap mirror clamp_ogl clamp_to_edge clamp_to_border", ' ');
  for (const Node field : items(list)) {
    const Node name = field.first();
    require_in_declaration(field.kind() == Kind::infix && name.next().text() == "=", field,
                           "expected a field and its value, such as width = 4");
    require_in_declaration(contains(fields_of(opaque_type), name.text()), name,
                           fmt::format("a .{} has no field '{}'", opaque_type, name.text()));
    const Node value = name.next().next();
    require_in_declaration(evaluate(value) || (contains(modes, value.text()) && !value.next()),
                           value, "expected a constant, or a mode such as nearest or wrap");
  }
}

}  // namespace

void check_initializer(const VariableView& variable, Dialect dialect, Report& report) {
  const Node value = variable.initializer;
  require_in_declaration(variable.space == Space::global || variable.space == Space::constant,
                         value, "only a .global or .const variable can have an initializer");
  require_in_declaration(variable.linkage != ".extern", value,
                         "an .extern variable cannot have an initializer");
  require_in_declaration(variable.type != f16 && variable.type != f16x2, value,
                         "an .f16 variable cannot have an initializer: declare it .b16");
  require_in_declaration(!value.next(), value.next(),
                         "an initializer must be one constant, or a list in braces");
  if (!variable.type) {
    check_opaque_fields(value, variable.opaque_type);
    return;
  }
  std::vector<std::uint64_t> sizes = variable.dimensions;
  if (variable.vector_width > 1) {
    sizes.push_back(static_cast<std::uint64_t>(variable.vector_width));
  }
  InitializerCheck(variable, dialect, report).values(value, sizes);
}

void check_initializer_names(const VariableView& variable, Resolver& resolver, Report& report) {
  if (!variable.type || variable.is_register) {  // The fields of a texture are not symbols.
    return;
  }
  NodeId made_generic = NodeId::none;
  walk(variable.initializer, [&](Node node) {
    if (node.text() == "generic" && node.next().kind() == Kind::list) {
      made_generic = node.next().first().next().id();
      return;
    }
    // ptxas 13.5 lets a variable hold its own address, which 13.0 refuses.
    if (node.kind() != Kind::name || node.text() == "WARP_SZ" || node.text() == variable.name) {
      return;
    }
    report.attempt([&] {
      const Symbol& symbol = resolver.require(node);
      const Space space = symbol.variable ? symbol.variable->space : Space::generic;
      const bool is_function = symbol.of == Symbol::Class::function;
      require_in_declaration(
          is_function || space == Space::global || space == Space::constant, node,
          "an initializer can take the address only of a function, or of a .global or .const "
          "variable");
      require_in_declaration(!is_function || node.id() != made_generic, node,
                             "generic() takes a variable, not a function");
    });
  });
}

}  // namespace warpsmith::ptx
