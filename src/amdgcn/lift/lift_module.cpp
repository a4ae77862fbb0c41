// Writes the lifted file: a C++ function for each kernel and function, and `build_module`, which
// adds them and the data in an order that reproduces each section.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "amdgcn/analysis/lacks.hpp"
#include "amdgcn/lift/lifting.hpp"
#include "warpsmith/amdgcn/lift.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Is = Entry::Kind;

// Writes only what differs from the defaults for a symbol of this kind.
std::string placement_text(const Heading& heading) {
  constexpr std::array<std::string_view, 3> linkages = {"local", "global", "weak"};
  constexpr std::array<std::string_view, 4> visibilities = {"default_", "protected_", "hidden",
                                                            "internal"};
  const Heading usual(heading.kind, "", {});
  std::vector<std::string> parts;
  if (heading.section != usual.section) {
    parts.push_back(".section = " + string_literal(heading.section));
  }
  if (heading.alignment != usual.alignment) {
    parts.push_back(fmt::format(".alignment = {}", heading.alignment));
  }
  if (heading.linkage != usual.linkage) {
    parts.push_back(fmt::format(".linkage = Linkage::{}",
                                linkages.at(static_cast<std::size_t>(heading.linkage))));
  }
  if (heading.visibility != usual.visibility) {
    parts.push_back(fmt::format(".visibility = Visibility::{}",
                                visibilities.at(static_cast<std::size_t>(heading.visibility))));
  }
  return "{" + join(parts, ", ") + "}";
}

// Merges adjacent data of one type, such as `{u32, {1}}` and `{u32, {2}}`.
void append_run(std::vector<std::string>& runs, const std::string& run) {
  const std::string start = run.substr(0, run.find(", {") + 3);
  const auto is_like_row = [&](const std::string& text) {
    return text.starts_with(start) && text.starts_with('{') && text.ends_with("}}") &&
           !text.ends_with("{}}");
  };
  if (!runs.empty() && is_like_row(run) && is_like_row(runs.back())) {
    runs.back().replace(runs.back().size() - 2, 2, ", " + run.substr(start.size()));
  } else {
    runs.push_back(run);
  }
}

class ModuleLifter {
 public:
  ModuleLifter(const Program& program, std::optional<Diagnostic> first_fault)
      : program_(program), first_fault_(std::move(first_fault)), layout_(lay_out(program)) {
    for (const Piece& piece : layout_.pieces) {
      mention_operands(piece, program.gpu, layout_);
    }
    mention_assigned_symbols();
    for (const Place& block : program.metadata) {
      documents_.push_back({block, read_yaml(block.node)});
    }
    std::ranges::for_each(documents_, [&](const Metadata& document) { index_kernels(document); });
  }

  std::string run(const std::string& file, bool with_main) {
    open_build_module();
    std::ranges::for_each(layout_.pieces, [&](const Piece& piece) { add(piece); });
    declare_other_symbols();
    std::ranges::for_each(documents_, [&](const Metadata& document) { add_metadata(document); });
    build_.line("return module;");
    build_.close("}");

    CppWriter head;
    head.comment(fmt::format("Lifted from {} by `warpsmith lift`.", file));
    std::string text = head.text() + (with_main ? "#include <iostream>\n\n" : "") +
                       "#include \"warpsmith/amdgcn/builder.hpp\"\n\nusing namespace warpsmith;\n"
                       "using namespace warpsmith::amdgcn;\n\n";
    if (!functions_.text().empty()) {
      text += "namespace {\n\n" + functions_.text() + "}  // namespace\n\n";
    }
    return text + build_.text() +
           (with_main ? "\nint main() {\n  std::cout << build_module().text();\n}\n" : "");
  }

 private:
  // A `.set` symbol is kept only if the linker sees it, or if it is used before it is set.
  void mention_assigned_symbols() {
    std::vector<std::pair<std::string, Place>> open(layout_.mentioned.begin(),
                                                    layout_.mentioned.end());
    for (const auto& [name, attributes] : layout_.attributes) {
      open.emplace_back(name, attributes.place);
    }
    while (!open.empty()) {
      const auto [name, place] = open.back();
      open.pop_back();
      if (program_.symbols.assignments_of(name) == 0 || !assigned_.insert(name).second) {
        continue;
      }
      if (program_.symbols.assignments_of(name) > 1 || !is_plain_symbol(name)) {
        cannot_lift(place,
                    fmt::format("'{}', which is set more than once after it is named here", name));
      }
      Layout found;
      mention(program_.symbols.spelling_of(name), place, found);
      open.insert(open.end(), found.mentioned.begin(), found.mentioned.end());
      layout_.mentioned.merge(found.mentioned);
    }
  }

  std::optional<Diagnostic> first_missing_wait() const {
    for (const auto find : {find_missing_waits, find_missing_states}) {
      if (const std::vector<Lack> lacks = find(program_, blocks_of(program_), Rules::cautious);
          !lacks.empty()) {
        return program_.steps[lacks[0].step].place.diagnose(lacks[0].kind, to_string(lacks[0]));
      }
    }
    return std::nullopt;
  }

  void open_build_module() {
    build_.open("ModuleBuilder build_module() {");
    std::string options = ".line_info = false";
    if (const std::optional<Diagnostic> fault = first_missing_wait()) {
      build_.comment(fmt::format("Waits go unchecked, because the file lacks some. At line {}, {}.",
                                 fault->line, fault->message));
      options += ", .checks_waits = false";
    }
    if (layout_.code_object_version != ModuleOptions().code_object_version) {
      options += fmt::format(", .code_object_version = {}", layout_.code_object_version);
    }
    options += layout_.pads_code ? ", .pads_code = true" : "";
    if (first_fault_) {
      build_.comment(fmt::format("A strict builder would refuse this file. At line {}, {}.",
                                 first_fault_->line, first_fault_->message));
      options += ", .is_strict = false";
    }
    build_.line(fmt::format("ModuleBuilder module(\"{}\", {{{}}});", layout_.target, options));
  }

  Heading heading_of(SymbolKind kind, const std::string& name) const {
    Heading heading(kind, name, {.linkage = Linkage::local});
    if (const auto found = layout_.attributes.find(name); found != layout_.attributes.end()) {
      heading.linkage = found->second.linkage;
      heading.visibility = found->second.visibility;
    }
    return heading;
  }

  // Data that contains a referenced label is lifted as a function, because only code can have
  // labels.
  SymbolKind kind_of(const Piece& piece) const {
    if (piece.descriptor != nullptr) {
      return SymbolKind::kernel;
    }
    const auto attributes = layout_.attributes.find(piece.name);
    const bool is_function =
        attributes != layout_.attributes.end() && attributes->second.is_function;
    const bool has_label = std::ranges::any_of(piece.entries, [&](const Entry& entry) {
      return entry.kind == Is::label && layout_.mentioned.contains(entry.text);
    });
    const bool is_code = is_function || has_label || piece.has(Is::instruction);
    return is_code ? SymbolKind::function : SymbolKind::data;
  }

  void add(const Piece& piece) {
    const SymbolKind kind = kind_of(piece);
    const bool is_kernel = kind == SymbolKind::kernel;
    if (is_kernel ? !is_plain_symbol(piece.name)
                  : piece.name.find_first_of("\"\\") != std::string::npos) {
      cannot_lift(piece.place, "a symbol with these characters");
    }
    if (!piece.name.empty() && !defined_.insert(piece.name).second) {
      cannot_lift(piece.place, "two symbols with the same name");
    }
    Heading heading = heading_of(kind, piece.name);
    heading.section = piece.section;
    heading.alignment = piece.alignment;
    if (kind == SymbolKind::data) {
      add_data(piece, std::move(heading));
      return;
    }
    const std::string placement = placement_text(heading);
    build_.line(fmt::format(
        "module.{}({}, {}{});", is_kernel ? "kernel" : "function", string_literal(piece.name),
        is_kernel && placement == "{}" ? "" : placement + ", ", write_function(piece)));
  }

  // An alignment inside the piece starts a new, unnamed data item.
  void add_data(const Piece& piece, Heading heading) {
    std::vector<std::string> runs;
    const auto write = [&] {
      if (!runs.empty() || !heading.name.empty() || heading.alignment > 1) {
        build_.line(fmt::format("module.data({}, {}, {{{}}});", string_literal(heading.name),
                                placement_text(heading), join(runs, ", ")));
      }
      runs.clear();
    };
    for (const Entry& entry : piece.entries) {
      if (entry.kind == Is::data) {
        append_run(runs, entry.text);
      } else if (entry.kind == Is::alignment) {
        write();
        heading = {SymbolKind::data, "", {piece.section, static_cast<std::uint32_t>(entry.bytes)}};
      }
    }
    write();
  }

  std::string write_function(const Piece& piece) {
    const std::string name =
        function_names_.claim("build_" + (piece.name.empty() ? "code" : short_name(piece.name)));
    if (demangled(piece.name) != piece.name) {
      functions_.comment(demangled(piece.name));
    }
    functions_.open(fmt::format("void {}(Builder& k) {{", name));
    const Metadata* metadata =
        piece.descriptor != nullptr ? &kernels_.at(piece.name + ".kd") : nullptr;
    lift_code(piece, program_, layout_, metadata, functions_);
    functions_.close("}");
    functions_.blank_line();
    return name;
  }

  void index_kernels(const Metadata& document) {
    for (const Yaml& map : document.value.find("amdhsa.kernels")->children) {
      if (!kernels_.emplace(map.find(".symbol")->text, Metadata{document.block, map}).second) {
        cannot_lift({document.block.source, map.line}, "two entries for one kernel");
      }
    }
  }

  void add_metadata(const Metadata& document) {
    const ModuleState usual = {
        program_.gpu, "", {.code_object_version = layout_.code_object_version}};
    // In a module with no kernel, the builder writes metadata only if it is given some.
    const Fields built = program_.descriptors.empty() ? Fields() : metadata_fields(usual);
    lift_metadata(document, built, "amdhsa.kernels", "module.metadata", build_);
  }

  // These are declared last, because an operand is encoded as a literal if its symbol is set later.
  void declare_other_symbols() {
    for (const std::string& name : assigned_) {
      build_.line(fmt::format("module.declare(\"{}\", {}, {});", name,
                              placement_text(heading_of(SymbolKind::declared, name)),
                              text_value(program_.symbols.spelling_of(name))));
    }
    for (const auto& [name, attributes] : layout_.attributes) {
      const std::string placement = placement_text(heading_of(SymbolKind::declared, name));
      if (program_.symbols.is_defined(name) || defined_.contains(name) || placement == "{}") {
        continue;
      }
      if (!is_plain_symbol(name)) {
        cannot_lift(attributes.place, "a symbol with these characters");
      }
      build_.line(fmt::format("module.declare(\"{}\", {});", name, placement));
    }
  }

  const Program& program_;
  std::optional<Diagnostic> first_fault_;  // Of those that the assembler accepts, apart from waits.
  Layout layout_;
  std::vector<Metadata> documents_;
  std::map<std::string, Metadata> kernels_;  // By `.symbol`.
  std::set<std::string> assigned_;
  std::set<std::string> defined_;
  Identifiers function_names_;
  CppWriter functions_;
  CppWriter build_;
};

}  // namespace

std::string lift(Module module, const LiftOptions& options) {
  const std::string file = module.name();
  std::optional<Diagnostic> first_fault;
  const Report keep_first = [&](Diagnostic finding) {
    if (!first_fault && finding.kind != FindingKind::label) {
      first_fault = std::move(finding);
    }
  };
  const CheckOptions reading = {options.target, options.symbols, options.include_folders};
  const Program program =
      read_program(std::move(module), reading, {throw_if_error, keep_first}).value();
  return ModuleLifter(program, std::move(first_fault)).run(file, options.with_main);
}

}  // namespace warpsmith::amdgcn
