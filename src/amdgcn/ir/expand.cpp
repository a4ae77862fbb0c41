#include "amdgcn/ir/expand.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/conditions.hpp"
#include "amdgcn/ir/macro.hpp"
#include "amdgcn/ir/read_operands.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

namespace fs = std::filesystem;

// The assembler's own limit on macros within macros.
constexpr int max_depth = 20;
// A few lines can ask for any amount of text. Each expansion is charged for its own upkeep too.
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

// From the end of the block's first line to its last directive.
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
  Expander(Symbols& symbols, const ExpansionSink& sink) : symbols_(symbols), sink_(sink) {}

  bool has_hit_limit() const { return has_hit_limit_; }

  void statements(const Place& group) {
    for (const Node node : group.node.children()) {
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
    if (diagnostic.kind == FindingKind::limit) {
      has_hit_limit_ = true;
      stop_ = Stop::file;
    }
    sink_.report(std::move(diagnostic));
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
      refuse(name, FindingKind::name, fmt::format("'{}' is a label already", name.text()));
    }
    symbols_.assign(name.text(), value, place.source);
  }

  // Says whether it was one of those that direct the expansion.
  bool directive(const Place& place) {
    const Node first = place.node.first().next();
    const std::string name = lower_case(place.node.first().text());
    if (name == ".set" || name == ".equ" || name == ".equiv") {
      if (name == ".equiv" && symbols_.is_defined(first.text())) {
        refuse(first, FindingKind::name, fmt::format("'{}' is defined already", first.text()));
      }
      assign(place, first, first.next().text() == "," ? first.next().next() : first.first());
    } else if (name == ".include") {
      include(place, string_in(only_argument(place.node)));
    } else if (name == ".purgem") {
      macros_.erase(std::string(first.text()));
    } else if (name == ".altmacro" || name == ".noaltmacro") {
      is_alternate_ = name == ".altmacro";
    } else if (name == ".exitm" && !place.source->caller) {
      refuse(place.node, FindingKind::macro, ".exitm stands outside any macro");
    } else if (name == ".exitm" || name == ".end") {
      stop_ = name == ".end" ? Stop::file : Stop::macro;
    } else if (name == ".error" || name == ".err" || name == ".warning") {
      Diagnostic said = place.diagnose(
          FindingKind::directive, first ? std::string(string_in(first)) : name + " is reached");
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
             fmt::format("the macro {} is defined already", tokens[0].text()));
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
        refuse(block.node, FindingKind::expression, fmt::format("the count is {}, below 0", count));
      }
      if (lower_case(body).find(".exitm") == std::string::npos) {
        require_room(block, body.size(), count);
      }
      for (std::size_t turn = 0; std::cmp_less(turn, count) && stop_ == Stop::none; ++turn) {
        expand_body(block, block, body, {{}, calls_, turn});
      }
      return;
    }
    const std::vector<Node> tokens = name_and_tokens(block);
    std::vector<std::string> values = read_values(std::span(tokens).subspan(1));
    if (name == ".irpc") {
      const std::string characters = join(std::exchange(values, {}), "");
      std::ranges::for_each(characters, [&](char c) { values.emplace_back(1, c); });
    }
    for (std::size_t turn = 0; turn < values.size() && stop_ == Stop::none; ++turn) {
      const MacroParameter argument = {std::string(tokens[0].text()), values[turn]};
      expand_body(block, block, body, {{&argument, 1}, calls_, turn});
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

  // Beside the file that names it, or else in the working folder, which is where llvm-mc looks.
  void include(const Place& place, std::string_view name) {
    std::error_code missing;
    const fs::path beside = fs::path(place.source->module->name()).parent_path() / name;
    const fs::path path = fs::is_regular_file(beside, missing) ? beside : fs::path(name);
    if (!fs::is_regular_file(path, missing)) {
      refuse(place.node, FindingKind::include,
             fmt::format("there is no file '{}'", beside.string()));
    }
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

  // Null if the text does not parse.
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

  Symbols& symbols_;
  const ExpansionSink& sink_;
  std::map<std::string, std::shared_ptr<Macro>, std::less<>> macros_;
  std::size_t calls_ = 0;
  std::size_t expanded_bytes_ = 0;
  bool is_alternate_ = false;
  bool has_hit_limit_ = false;
  Stop stop_ = Stop::none;
};

}  // namespace

bool expand(std::shared_ptr<const Module> module, Symbols& symbols, const ExpansionSink& sink) {
  const Node root = module->root();
  Expander expander(symbols, sink);
  expander.statements({std::make_shared<const Source>(Source{std::move(module)}), root});
  return !expander.has_hit_limit();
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
