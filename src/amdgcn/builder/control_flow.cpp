#include <fmt/core.h>

#include "amdgcn/builder/state.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

bool is_uniform(Gprs condition, Location where) {
  const bool is_scc = registers_of(condition) == registers_of(scc);
  if (!is_scc && (condition.file != File::scalar || condition.count != 2)) {
    throw Error(FindingKind::operand,
                fmt::format("a condition is scc, vcc or two SGPRs, not {}",
                            to_string(registers_of(condition))),
                where);
  }
  return is_scc;
}

void uniform_if(Builder& k, const Builder::Body& then, const Builder::Body& otherwise,
                Location where) {
  const Label skip = k.label(otherwise ? "else" : "end_if", where);
  k << s_cbranch_scc0(skip, {}, where);
  k.scope(then);
  if (!otherwise) {
    k.bind(skip, where);
    return;
  }
  const Label end = k.label("end_if", where);
  k << s_branch(end, {}, where);
  k.bind(skip, where);
  k.scope(otherwise);
  k.bind(end, where);
}

// A body leaves exec as it found it, so the other side's lanes are the saved ones without those.
void masked_if(Builder& k, Gprs mask, const Builder::Body& then, const Builder::Body& otherwise,
               Location where) {
  const Gprs saved = k.sgprs(2, "exec before if_", where);
  const auto side = [&](const Builder::Body& body, std::string_view end_name) {
    const Label end = k.label(end_name, where);
    k << s_cbranch_execz(end, {}, where);
    k.scope(body);
    k.bind(end, where);
  };
  k << s_and_saveexec_b64(saved, mask, {}, where);
  side(then, otherwise ? "else" : "end_if");
  if (otherwise) {
    k << s_andn2_b64(exec, saved, exec, {}, where);
    side(otherwise, "end_if");
  }
  k << s_mov_b64(exec, saved, {}, where);
}

}  // namespace

Label Builder::label(std::string_view name, Location where) {
  require_name(name, where);
  const auto index = static_cast<std::uint32_t>(state_.labels.size());
  state_.labels.push_back({fmt::format("{}.{}.{}", state_.label_prefix, name, index), where});
  return {{state_.owner, index}};
}

void Builder::bind(Label label, Location where) {
  KernelLabel& known = state_.label_of(label, where);
  if (known.is_bound) {
    throw Error(FindingKind::label, "this label is bound already", where);
  }
  known.is_bound = true;
  state_.lines.push_back({known.name + ":", where, Line::Kind::label});
}

void Builder::symbol(std::string_view name, Location where) {
  if (!is_plain_symbol(name)) {
    throw Error(FindingKind::name,
                fmt::format("'{}' is not a name as the assembler has them", name), where);
  }
  if (module_.symbols.contains(name) || contains(state_.symbols, name) ||
      name == state_.heading.name) {
    throw Error(FindingKind::name, fmt::format("the module has a symbol '{}' already", name),
                where);
  }
  state_.symbols.emplace_back(name);
  state_.lines.push_back({fmt::format("{}:", name), where, Line::Kind::label});
}

void Builder::leave_open() {
  state_.is_open = true;
}

void Builder::if_(Gprs condition, const Body& then, const Body& otherwise, Location where) {
  if (is_uniform(condition, where)) {
    uniform_if(*this, then, otherwise, where);
  } else {
    scope([&] { masked_if(*this, condition, then, otherwise, where); });
  }
}

void Builder::while_(const std::function<Gprs()>& condition, const Body& body, Location where) {
  const Label again = label("while", where);
  const Label end = label("end_while", where);
  scope([&] {
    // Only the condition tells whether exec must be saved, and that comes before it.
    const Gprs saved = sgprs(2, "exec before while_", where);
    const auto save_at = static_cast<std::ptrdiff_t>(state_.lines.size());
    bind(again, where);
    const Gprs tested = condition();
    const bool is_masked = !is_uniform(tested, where);
    if (is_masked) {
      state_.lines.insert(state_.lines.begin() + save_at,
                          {checked_text(s_mov_b64(saved, exec, {}, where), state_), where});
      *this << s_and_b64(exec, exec, tested, {}, where);
    } else {
      release(saved, where);
    }
    *this << (is_masked ? s_cbranch_execz : s_cbranch_scc0)(end, {}, where);
    scope(body);
    *this << s_branch(again, {}, where);
    bind(end, where);
    if (is_masked) {
      *this << s_mov_b64(exec, saved, {}, where);
    }
  });
}

}  // namespace warpsmith::amdgcn
