#include "amdgcn/analysis/includes.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "amdgcn/analysis/kernels.hpp"
#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// What each file includes, in order.
using Inclusions = std::map<const Source*, std::vector<const Source*>>;

void append_whole(std::string& out, const Source& file, const Inclusions& inclusions) {
  std::string_view rest = file.module->tree().source();
  remove_prefix(rest, byte_order_mark);
  for (const Source* inner : inclusions.at(&file)) {
    const Node directive = inner->caller.value().node;
    out.append(rest.begin(), directive.first_token().text().begin());
    append_whole(out, *inner, inclusions);
    out += '\n';
    rest = {directive.last().text().end(), rest.end()};
  }
  out += rest;
}

}  // namespace

const Directive* find_incbin(const Program& program) {
  const auto found = std::ranges::find_if(program.directives, [](const Directive& directive) {
    return !directive.is_label() && directive.name == ".incbin";
  });
  return found == program.directives.end() ? nullptr : &*found;
}

bool needs_other_files(const Program& program) {
  return !program.included.empty() || find_incbin(program) != nullptr;
}

std::string inline_includes(const std::string& text, const std::string& name) {
  const Program program = read_loadable_program(text, name);
  if (const Directive* incbin = find_incbin(program)) {
    throw Error(incbin->place.diagnose(
        FindingKind::include,
        "a module must hold all of its own data; write these bytes with .byte"));
  }
  if (program.included.empty()) {
    return text;
  }
  const Source* outermost = program.included[0]->caller.value().source.get();
  Inclusions inclusions;
  for (const auto& file : program.included) {
    const Place& directive = file->caller.value();
    // If inlined into a macro or loop body, the file's text would have the body's arguments
    // substituted into it.
    if (directive.source->caller && !inclusions.contains(directive.source.get())) {
      throw Error(directive.diagnose(
          FindingKind::include,
          "a bundle or a GPU needs the module as one text, so move this .include out of its macro "
          "or loop"));
    }
    inclusions[directive.source.get()].push_back(file.get());
    inclusions[file.get()] = {};
  }
  std::string whole;
  append_whole(whole, *outermost, inclusions);
  return whole;
}

}  // namespace warpsmith::amdgcn
