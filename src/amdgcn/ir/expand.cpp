#include "amdgcn/ir/expand.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/conditions.hpp"
#include "amdgcn/ir/macro.hpp"
#include "amdgcn/ir/preprocessor.hpp"
#include "amdgcn/ir/read_operands.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

namespace fs = std::filesystem;

// The assembler's own limit on macro nesting.
constexpr int max_depth = 20;
// A few lines can expand to any amount of text, so the total is limited. Each expansion also counts
// a fixed overhead against the limit.
constexpr std::size_t max_expanded_bytes = std::size_t{32} << 20U;
constexpr std::size_t bytes_for_upkeep = 128;

[[noreturn]] void refuse(Node node, FindingKind kind, const std::string& message) {
  throw Error(node.diagnose(kind, message));
}

std::string_view string_in(Node string) {
  if (string.kind() != Kind::string) {
    refuse(string, FindingKind::directive, "expected a string in double quotes");
  }
  return unquoted(string);
}

// Returns the text from the end of the block's first line to its closing directive.
std::string body_text(const Place& block) {
  return emit_tokens(block.source->module->tree(), block.node.first().next().id());
}

struct Macro {
  Place block;
  std::vector<MacroParameter> parameters;
  std::string body;
  std::size_t calls = 0;
};

class Expander {
 public:
  Expander(std::span<const std::string> include_folders, Symbols& symbols,
           const ExpansionSink& sink)
      : include_folders_(include_folders), symbols_(symbols), sink_(sink) {}

  bool has_given_up() const { return has_given_up_; }

  void statements(const Place& group) {
    for (const Node node : group.node.children()) {
      if (stop_ == Stop::none && !has_seen_preprocessor_) {
        report_preprocessor_line({group.source, node});
      }
      if (node.kind() == Kind::end || stop_ != Stop::none) {
        return;
      }
      try {
        statement({group.source, node});
      } catch (const Error& error) {
        report(group.source->locate(error.diagnostic()));
      }
    }
  }

 private:
  enum class Stop : std::uint8_t { none, macro, file };

  void report(Diagnostic diagnostic) {
    // Until the preprocessor has run, the rest of the file is not the code that would be assembled.
    const bool needs_preprocessor =
        diagnostic.kind == FindingKind::preprocessor && diagnostic.severity == Severity::error;
    if (diagnostic.kind == FindingKind::limit || needs_preprocessor) {
      has_given_up_ = true;
      stop_ = Stop::file;
    }
    sink_.report(std::move(diagnostic));
  }

  // Only the first is reported.
  void report_preprocessor_line(const Place& place) {
    if (std::optional<Diagnostic> finding = find_preprocessor_line(place)) {
      has_seen_preprocessor_ = true;
      report(std::move(*finding));
    }
  }

  void statement(const Place& place) {
    const Node node = place.node;
    const auto macro = macros_.find(node.first().text());
    if (node.kind() == Kind::block) {
      block(place);
    } else if (node.kind() == Kind::assignment) {
      assign(place, node.first(), node.first().next().next());
    } else if (node.kind() != Kind::label && macro != macros_.end()) {
      call(place, std::shared_ptr(macro->second));
    } else if (node.kind() != Kind::directive || !directive(place)) {
      sink_.statement(place);
    }
  }

  void assign(const Place& place, Node name, Node value) {
    if (name.kind() != Kind::name || !value || value.next()) {
      refuse(place.node, FindingKind::directive, "expected a symbol's name, and one expression");
    }
    if (symbols_.is_label(name.text())) {
      refuse(name, FindingKind::name, fmt::format("'{}' is already a label", name.text()));
    }
    symbols_.assign(name.text(), value, place.source);
  }

  // Returns whether the directive is one that controls expansion, and so was handled here.
  bool directive(const Place& place) {
    const Node first = place.node.first().next();
    const std::string name = lower_case(place.node.first().text());
    if (name == ".set" || name == ".equ" || name == ".equiv") {
      if (name == ".equiv" && symbols_.is_defined(first.text())) {
        refuse(first, FindingKind::name, fmt::format("'{}' is already defined", first.text()));
      }
      assign(place, first, first.next().text() == "," ? first.next().next() : first.first());
    } else if (name == ".include") {
      include(place, string_in(only_argument(place.node)));
    } else if (name == ".purgem") {
      macros_.erase(std::string(first.text()));
    } else if (name == ".altmacro" || name == ".noaltmacro") {
      is_alternate_ = name == ".altmacro";
    } else if (name == ".exitm" && !place.source->caller) {
      refuse(place.node, FindingKind::macro, ".exitm is outside any macro");
    } else if (name == ".exitm" || name == ".end") {
      stop_ = name == ".end" ? Stop::file : Stop::macro;
    } else if (name == ".error" || name == ".err" || name == ".warning") {
      Diagnostic said = place.diagnose(
          FindingKind::directive, first ? std::string(string_in(first)) : name + " was reached");
      said.severity = name == ".warning" ? Severity::warning : Severity::error;
      report(std::move(said));
    } else {
      return false;
    }
    return true;
  }

  void block(const Place& place) {
    const Block kind = block_of(place.node);
    if (kind == Block::condition) {
      statements({place.source, chosen_body(place.node, symbols_)});
    } else if (kind == Block::macro) {
      define(place);
    } else if (kind == Block::repeat) {
      repeat(place);
    } else {
      sink_.statement(place);
    }
  }

  static std::vector<Node> name_and_tokens(const Place& block) {
    std::vector<Node> tokens = tokens_after_name(block.node.first());
    if (tokens.empty() || tokens[0].kind() != Kind::name) {
      refuse(block.node, FindingKind::macro, "a name must follow this directive");
    }
    return tokens;
  }

  void define(const Place& block) {
    const std::vector<Node> tokens = name_and_tokens(block);
    const Macro macro = {block, read_parameters(std::span(tokens).subspan(1)), body_text(block)};
    if (!macros_.emplace(tokens[0].text(), std::make_shared<Macro>(macro)).second) {
      refuse(tokens[0], FindingKind::macro,
             fmt::format("the macro {} is already defined", tokens[0].text()));
    }
  }

  void call(const Place& place, const std::shared_ptr<Macro>& macro) {
    const std::vector<MacroParameter> arguments =
        bind_arguments(place.node, macro->parameters, is_alternate_ ? &symbols_ : nullptr);
    expand_body(place, macro->block, macro->body,
                {arguments, calls_++, macro->calls++, is_alternate_});
  }

  void repeat(const Place& block) {
    const std::string name = lower_case(block.node.first_token().text());
    const std::string body = body_text(block);
    if (!name.starts_with(".irp")) {
      const std::int64_t count = symbols_.require(only_argument(block.node.first()));
      if (count < 0) {
        refuse(block.node, FindingKind::expression,
               fmt::format("the repeat count must be 0 or more, but is {}", count));
      }
      if (lower_case(body).find(".exitm") == std::string::npos) {
        require_room(block, body.size(), count);
      }
      for (std::size_t iteration = 0; std::cmp_less(iteration, count) && stop_ == Stop::none;
           ++iteration) {
        expand_body(block, block, body, {{}, calls_, iteration});
      }
      return;
    }
    const std::vector<Node> tokens = name_and_tokens(block);
    std::vector<std::string> values = read_values(std::span(tokens).subspan(1));
    if (name == ".irpc") {
      const std::string characters = join(std::exchange(values, {}), "");
      std::ranges::for_each(characters, [&](char c) { values.emplace_back(1, c); });
    }
    for (std::size_t iteration = 0; iteration < values.size() && stop_ == Stop::none; ++iteration) {
      const MacroParameter argument = {std::string(tokens[0].text()), values[iteration]};
      expand_body(block, block, body, {{&argument, 1}, calls_, iteration});
    }
  }

  void expand_body(const Place& caller, const Place& block, std::string_view body,
                   const Substitution& substitution) {
    const int line = block.node.diagnose({}, "").line + block.source->lines_before;
    if (const auto source = open(caller, substitution.apply(body, max_expanded_bytes),
                                 block.source->module->name(), line - 1)) {
      statements({source, source->module->root()});
    }
    stop_ = stop_ == Stop::macro ? Stop::none : stop_;
  }

  // llvm-mc searches the working folder and then those of -I. With no -I, the including file's own
  // folder comes first, so that a file means the same from any working folder.
  fs::path find_included(const Place& place, std::string_view name) const {
    std::vector<fs::path> paths = {name};
    for (const std::string& folder : include_folders_) {
      paths.push_back(fs::path(folder) / name);
    }
    const fs::path beside = fs::path(place.source->module->name()).parent_path() / name;
    paths.insert(include_folders_.empty() ? paths.begin() : paths.end(), beside);
    for (const fs::path& path : paths) {
      if (std::error_code missing; fs::is_regular_file(path, missing)) {
        return path;
      }
    }
    refuse(place.node, FindingKind::include,
           fmt::format("there is no file '{}'{}", beside.string(),
                       include_folders_.empty() ? "; -I adds a folder to search"
                                                : ", nor is it in a folder of -I"));
  }

  void include(const Place& place, std::string_view name) {
    const fs::path path = find_included(place, name);
    std::string text;
    try {
      text = read_file(path, max_expanded_bytes);
    } catch (const Unavailable& error) {
      refuse(place.node, FindingKind::include, error.diagnostic().message);
    }
    if (const auto source = open(place, std::move(text), path.string(), 0)) {
      sink_.include(source);
      statements({source, source->module->root()});
    }
  }

  void require_room(const Place& caller, std::size_t bytes, std::uint64_t times = 1) const {
    if (times > (max_expanded_bytes - expanded_bytes_) / (bytes + bytes_for_upkeep)) {
      refuse(caller.node, FindingKind::limit,
             "macros, loops and included files expand to over 32 MiB");
    }
  }

  // Returns null if the text does not parse.
  std::shared_ptr<const Source> open(const Place& caller, std::string text, const std::string& file,
                                     int lines_before) {
    require_room(caller, text.size());
    expanded_bytes_ += text.size() + bytes_for_upkeep;
    if (caller.source->depth == max_depth) {
      refuse(caller.node, FindingKind::limit,
             fmt::format("macros, loops and included files nest over {} deep", max_depth));
    }
    auto source =
        std::make_shared<Source>(Source{nullptr, lines_before, caller, caller.source->depth + 1});
    try {
      source->module = std::make_shared<const Module>(parse(std::move(text), file));
    } catch (const Error& error) {
      report(source->locate(error.diagnostic()));
      return nullptr;
    }
    return source;
  }

  std::span<const std::string> include_folders_;
  Symbols& symbols_;
  const ExpansionSink& sink_;
  std::map<std::string, std::shared_ptr<Macro>, std::less<>> macros_;
  std::size_t calls_ = 0;
  std::size_t expanded_bytes_ = 0;
  bool is_alternate_ = false;
  bool has_seen_preprocessor_ = false;
  bool has_given_up_ = false;
  Stop stop_ = Stop::none;
};

}  // namespace

bool expand(std::shared_ptr<const Module> module, std::span<const std::string> include_folders,
            Symbols& symbols, const ExpansionSink& sink) {
  const Node root = module->root();
  Expander expander(include_folders, symbols, sink);
  expander.statements({std::make_shared<const Source>(Source{std::move(module)}), root});
  return !expander.has_given_up();
}

Instruction read_instruction(std::string_view line) {
  const Module module = parse(std::string(line));
  const Node statement = module.root().first();
  if (statement.kind() != Kind::instruction || statement.next().kind() != Kind::end) {
    refuse(statement, FindingKind::syntax, "expected one instruction");
  }
  return read_instruction(statement, Symbols());
}

}  // namespace warpsmith::amdgcn
