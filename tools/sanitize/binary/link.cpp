#include "sanitize/binary/link.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/core.h>

#include "sanitize/binary/architecture.hpp"
#include "sanitize/binary/bytes.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

using ptx::Kind;
using ptx::Node;

struct Object {
  ptx::Module module;
  std::map<std::string_view, std::string> new_names = {};
};

// A function or a variable, as one object declares it.
struct Symbol {
  enum class Strength : std::uint8_t { declared, weak, strong };

  const Object* object;
  Node statement;
  Strength strength;
};

struct Declared {
  std::string_view name;
  bool is_private;
  Symbol::Strength strength;
};

Symbol::Strength strength_of(std::string_view linkage, bool is_definition) {
  if (!is_definition) {
    return Symbol::Strength::declared;
  }
  return linkage == ".weak" || linkage == ".common" ? Symbol::Strength::weak
                                                    : Symbol::Strength::strong;
}

std::optional<Declared> declared_by(Node statement) {
  if (statement.kind() == Kind::function) {
    const ptx::FunctionView function(statement);
    return Declared{function.name, function.linkage.empty(),
                    strength_of(function.linkage, static_cast<bool>(function.body))};
  }
  if (statement.kind() != Kind::declaration) {
    return std::nullopt;
  }
  const ptx::VariableView variable(statement, statement.child(Kind::declarator));
  // Each file declares dynamic shared memory with its own type and alignment.
  const bool is_dynamic = variable.space == Space::shared && variable.bytes() == 0;
  return Declared{variable.name, variable.linkage.empty() || is_dynamic,
                  strength_of(variable.linkage, variable.linkage != ".extern")};
}

bool is_string_section(Node statement) {
  return statement.kind() == Kind::section && statement.child(".debug_str");
}

// The names at the object's top level, and whether each is private.
std::map<std::string_view, bool> names_of(const Object& object) {
  std::map<std::string_view, bool> names;
  for (const Node statement : object.module.root().children()) {
    if (const std::optional<Declared> declared = declared_by(statement)) {
      names.try_emplace(declared->name, declared->is_private);
    } else if (is_string_section(statement)) {
      for (const Node part : statement.child(Kind::block).children()) {
        if (part.kind() == Kind::label) {
          names.try_emplace(part.first().text(), true);
        }
      }
    }
  }
  return names;
}

std::string_view linked_name(const Object& object, std::string_view name) {
  const auto renamed = object.new_names.find(name);
  return renamed != object.new_names.end() ? renamed->second : name;
}

class Linker {
 public:
  explicit Linker(std::vector<std::string> texts) {
    for (std::string& text : texts) {
      architecture_ = std::max(architecture_, Architecture::of_ptx(text).value_or(Architecture()));
      objects_.push_back({ptx::parse(std::move(text), "<an object's PTX>")});
    }
    rename_private_names();
    for (const Object& object : objects_) {
      add_symbols(object);
    }
  }

  // PTX needs each name to be declared before it is used.
  std::string link() {
    write_header();
    for (const std::string_view name : order_) {
      write_prototype(symbols_.at(name));
    }
    for (const std::string_view name : order_) {
      write_variable(name);
    }
    for (const std::string_view name : order_) {
      if (const Symbol& symbol = symbols_.at(name); symbol.statement.child(Kind::block)) {
        write_statement(*symbol.object, symbol.statement);
      }
    }
    write_other_directives();
    write_strings();
    return std::move(result_);
  }

 private:
  void rename_private_names() {
    std::map<std::string_view, int> owners;
    for (const Object& object : objects_) {
      for (const auto& [name, is_private] : names_of(object)) {
        ++owners[name];
      }
    }
    std::size_t index = 0;
    for (Object& object : objects_) {
      ++index;
      for (const auto& [name, is_private] : names_of(object)) {
        if (is_private && owners[name] > 1) {
          object.new_names[name] = fmt::format("{}$object{}", name, index);
        }
      }
    }
  }

  void add_symbols(const Object& object) {
    for (const Node statement : object.module.root().children()) {
      if (const std::optional<Declared> declared = declared_by(statement)) {
        const Symbol symbol = {&object, statement, declared->strength};
        const auto [known, is_new] =
            symbols_.try_emplace(linked_name(object, declared->name), symbol);
        if (is_new) {
          order_.push_back(known->first);
        } else if (symbol.strength > known->second.strength) {
          known->second = symbol;
        }
      }
    }
  }

  void write(std::string_view text) {
    require_code_size(result_.size() + text.size());
    result_ += text;
  }

  void write_header() {
    PtxVersion version;
    for (const Object& object : objects_) {
      std::string_view major = ptx::find_directive(object.module.root(), ".version").last().text();
      const std::string_view minor = cut(major, ".");
      version = std::max(
          version, {parse_number<int>(major).value_or(0), parse_number<int>(minor).value_or(0)});
    }
    write(fmt::format(".version {}\n.target {}\n.address_size 64\n", to_string(version),
                      architecture_.name()));
  }

  void write_prototype(const Symbol& symbol) {
    const Node function = symbol.statement;
    if (function.kind() != Kind::function) {
      return;
    }
    if (!function.child(Kind::block)) {
      write_statement(*symbol.object, function);
      return;
    }
    write("\n");
    for (const Node part : function.children()) {
      const bool is_in_prototype = part.kind() != Kind::directive || part.child(".noreturn");
      if (is_in_prototype && part.kind() != Kind::block) {
        write_node(*symbol.object, part);
      }
    }
    write(";");
  }

  // The variables whose addresses it holds come first.
  void write_variable(std::string_view name) {
    std::vector<std::pair<std::string_view, bool>> pending = {{name, false}};
    while (!pending.empty()) {
      const auto [next, is_ready] = pending.back();
      pending.pop_back();
      const auto found = symbols_.find(next);
      if (found == symbols_.end() || found->second.statement.kind() != Kind::declaration) {
        continue;
      }
      const Symbol& symbol = found->second;
      if (is_ready) {
        write_statement(*symbol.object, symbol.statement);
      } else if (visited_.insert(next).second) {
        pending.emplace_back(next, true);
        ptx::walk(symbol.statement, [&](Node node) {
          if (node.kind() == Kind::name) {
            pending.emplace_back(linked_name(*symbol.object, node.text()), false);
          }
        });
      }
    }
  }

  void write_other_directives() {
    for (const Object& object : objects_) {
      for (const Node statement : object.module.root().children()) {
        const std::string_view name = statement.first().text();
        if (name == ".file" || name == ".alias") {
          write_statement(object, statement);
        }
      }
    }
  }

  void write_strings() {
    for (const Object& object : objects_) {
      for (const Node statement : object.module.root().children()) {
        if (is_string_section(statement)) {
          write_statement(object, statement);
        }
      }
    }
    write("\n");
  }

  void write_statement(const Object& object, Node statement) {
    write("\n");
    write_node(object, statement);
  }

  void write_node(const Object& object, Node node) {
    if (node.is_token()) {
      write(node.trivia());
      write(node.kind() == Kind::name ? linked_name(object, node.text()) : node.text());
      return;
    }
    const std::string_view directive = node.kind() == Kind::directive ? node.first().text() : "";
    const bool has_files = directive == ".loc" || directive == ".file";
    const Node opcode = node.child(node.kind() == Kind::instruction ? Kind::name : Kind::null);
    std::string_view previous;
    for (const Node child : node.children()) {
      if (has_files && (previous == directive || previous == "inlined_at")) {
        const auto file = files_.try_emplace({&object, child.text()}, files_.size() + 1).first;
        write(fmt::format(" {}", file->second));
      } else if (child.id() == opcode.id()) {  // A variable may be called "red" or "max".
        write(child.trivia());
        write(child.text());
      } else {
        write_node(object, child);
      }
      previous = child.text();
    }
  }

  std::deque<Object> objects_;  // Their nodes must not move.
  Architecture architecture_;
  std::map<std::string_view, Symbol> symbols_;  // The strongest of each linked name.
  std::vector<std::string_view> order_;
  std::set<std::string_view> visited_;
  std::map<std::pair<const Object*, std::string_view>, std::size_t> files_;
  std::string result_;
};

}  // namespace

std::string link_ptx(std::vector<std::string> texts) {
  return Linker(std::move(texts)).link();
}

}  // namespace warpsmith::sanitize
