#include "fuzz/properties.hpp"

#include <algorithm>
#include <functional>

#include "warpsmith/amdgcn/check.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/amdgcn/lift.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/editor.hpp"
#include "warpsmith/ptx/lift.hpp"

namespace warpsmith::test {
namespace {

bool has_error(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0;
}

std::string broken_by_refusal(const Error& error, const std::vector<Diagnostic>& diagnostics) {
  const bool is_located = error.diagnostic().line > 0 || error.diagnostic().kind == "encoding";
  return is_located && has_error(diagnostics) ? ""
                                              : "a syntax error has no line, or check missed it";
}

std::string stripped(const std::string& text) {
  return ptx::format(ptx::parse(text), ptx::Comments::strip);
}

// An inserted statement is one more instruction, and erasing it leaves the module as it was.
std::string broken_by_editing(const std::string& text) {
  ptx::Module module = ptx::parse(text);
  const std::vector<ptx::InstructionView> before = ptx::instructions(module.root());
  if (before.empty()) {
    return "";
  }
  const ptx::Node place = before[text.size() % before.size()].node;
  ptx::Editor editor(module);
  editor.insert_after(place, "trap; // added");
  if (ptx::instructions(ptx::parse(ptx::emit(module)).root()).size() != before.size() + 1) {
    return "an insertion did not add one instruction";
  }
  editor.erase(place.next());
  return stripped(ptx::emit(module)) == stripped(text) ? "" : "erasing did not undo an insertion";
}

std::string broken_by_lifting(const std::function<std::string()>& lift) {
  try {
    return lift().find("build_module") == std::string::npos ? "lift gave no module" : "";
  } catch (const Error& error) {
    return error.diagnostic().line > 0 ? "" : "lift refused with no line";
  }
}

}  // namespace

std::string broken_property(const std::string& text) {
  const std::vector<Diagnostic> diagnostics = ptx::check(text, "input");
  std::optional<ptx::Module> module;
  try {
    module = ptx::parse(text);
  } catch (const Error& error) {
    return broken_by_refusal(error, diagnostics);
  }
  if (ptx::emit(*module) != text) {
    return "the round trip changed the text";
  }
  const std::string formatted = ptx::format(*module);
  if (stripped(formatted) != ptx::format(*module, ptx::Comments::strip)) {
    return "formatting changed the tokens";
  }
  const std::string broken = broken_by_editing(text);
  return broken.empty() ? broken_by_lifting([&] { return ptx::lift(*module); }) : broken;
}

std::string broken_amdgcn_property(const std::string& text) {
  const std::string target = text.size() % 4 == 0 ? "gfx908" : "gfx942";
  const std::vector<Diagnostic> diagnostics = amdgcn::check(text, "input", {target});
  std::optional<amdgcn::Module> module;
  try {
    module = amdgcn::parse(text);
  } catch (const Error& error) {
    return broken_by_refusal(error, diagnostics);
  }
  if (amdgcn::emit(*module) != text) {
    return "the round trip changed the text";
  }
  constexpr auto strip = amdgcn::Comments::strip;
  const bool keeps_tokens = amdgcn::format(amdgcn::parse(amdgcn::format(*module)), strip) ==
                            amdgcn::format(*module, strip);
  if (!keeps_tokens) {
    return "formatting changed the tokens";
  }
  return broken_by_lifting([&] { return amdgcn::lift(std::move(*module), {.target = target}); });
}

}  // namespace warpsmith::test
