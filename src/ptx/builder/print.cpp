// `printf`, as a call of the driver's `vprintf`.
#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "support/expr/print_format.hpp"

namespace warpsmith::ptx {

Function FunctionState::vprintf_function(Location where) {
  if (const std::optional<Function> declared = module_.function_named("vprintf")) {
    return *declared;
  }
  FunctionState heading(module_, {".func", "vprintf", Linkage::external, false});
  heading.run([](Builder& k) {
    k.result({b32, "status"});
    k.param(b64, "format");
    k.param(b64, "arguments");
  });
  return heading.finish(where).function;
}

Variable FunctionState::add_string(std::string_view text, Location where) {
  std::string name;
  do {
    const std::size_t number = module_.strings++;
    name = number == 0 ? "$format" : fmt::format("$format{}", number);
  } while (!names_.is_free(name));
  return module_.add_variable(
      Space::global, {.name = name, .count = text.size() + 1, .values = c_string(text)}, where);
}

void Builder::printf(std::string_view format, const std::vector<Expr>& values, Location where) {
  const OnBehalfOf scope(*this, where);
  const PrintCall print = print_call(format, values, scope.caller());
  const Function vprintf = state_->vprintf_function(scope.caller());
  const Reg text = reg(u64);
  *this << cvta.global.u64(text, state_->add_string(print.format, scope.caller()));
  const Variable buffer = variable(
      Space::local, {.name = "printed", .count = std::max(print.bytes, 8U), .alignment = 8});
  for (const auto& [value, offset] : print.arguments) {
    *this << st.local[value.type()](mem(buffer, offset), let(value));
  }
  const Reg arguments = reg(u64);
  *this << cvta.local.u64(arguments, buffer);
  *this << call(list({reg(b32)}), vprintf, list({text, arguments}));
}

}  // namespace warpsmith::ptx
