// `printf`, as a trap that the CPU device serves.
#include <fmt/core.h>

#include "amdgcn/builder/operator_code.hpp"
#include "support/expr/print_format.hpp"

namespace warpsmith::amdgcn {

void Builder::printf(std::string_view format, const std::vector<Expr>& values, Location where) {
  const PrintCall print = print_call(format, values, where);
  const std::string name = fmt::format("{}.format.{}", state_.label_prefix, state_.strings.size());
  state_.strings.emplace_back(name, print.format);
  scope([&] {
    const Gprs block = vgprs(2 + static_cast<int>(print.bytes / 4), "printf", where);
    for (const auto& [value, offset] : print.arguments) {
      const Gprs slot = block.slice(2 + static_cast<int>(offset / 4), words_of(value.type()));
      set(typed(value.type(), slot)[0], value, where);
    }
    const Gprs text = load_address(name, where);
    *this << v_mov_b32(block[0], text[0], {}, where);
    *this << v_mov_b32(block[1], text[1], {}, where);
    const Gprs saved = text[0];
    *this << s_mov_b32(saved, m0, {}, where);
    *this << s_mov_b32(m0, block.first, {}, where);
    *this << s_trap(print_trap, {}, where);
    *this << s_mov_b32(m0, saved, {}, where);
  });
}

}  // namespace warpsmith::amdgcn
