// Small modules, and the slips that an author might make in their directives and declarations.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "harness/commands.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sweep {
namespace {

using ptx::Kind;
using ptx::Node;

std::string header_for(ptx::Dialect dialect) {
  return fmt::format(".version {}\n.target {}\n.address_size 64\n", to_string(dialect.version),
                     dialect.target.name());
}

// A row writes a line feed as `\n`.
std::string unescaped(std::string_view row) {
  std::string text(row);
  for (std::size_t at = text.find("\\n"); at != std::string::npos; at = text.find("\\n", at)) {
    text.replace(at, 2, "\n");
  }
  return text + "\n";
}

// The places in a module that a change may touch. Instructions have a sweep of their own.
struct Places {
  std::vector<Node> tokens;
  std::vector<Node> statements;

  void add(Node node) {
    if (node.kind() == Kind::instruction || node.kind() == Kind::end) {
      return;
    }
    if (node.is_token()) {
      tokens.push_back(node);
    }
    for (const Node child : node.children()) {
      const bool is_list = node.kind() == Kind::module || node.kind() == Kind::block;
      if (!child.is_token() && (is_list || child.kind() == Kind::directive)) {
        statements.push_back(child);
      }
      add(child);
    }
  }
};

// The tokens of all the recorded modules, by their kind.
using Vocabulary = std::map<Kind, std::vector<std::string>>;

Vocabulary vocabulary_of(const std::vector<SmallModule>& modules) {
  std::map<Kind, std::set<std::string>> found;
  for (const SmallModule& module : modules) {
    const ptx::Module parsed = ptx::parse(module.text);
    Places places;
    places.add(parsed.root());
    for (const Node token : places.tokens) {
      // Another target or version would need other options for ptxas.
      if (!token.text().starts_with("sm_") && token.text() != to_string(module.dialect.version)) {
        found[token.kind()].emplace(token.text());
      }
    }
  }
  Vocabulary vocabulary;
  for (const auto& [kind, texts] : found) {
    vocabulary[kind].assign(texts.begin(), texts.end());
  }
  return vocabulary;
}

class Alteration {
 public:
  Alteration(const SmallModule& module, const Vocabulary& vocabulary, Dice& dice)
      : module_(module), parsed_(ptx::parse(module.text)), vocabulary_(vocabulary), dice_(dice) {
    places_.add(parsed_.root());
    // The header is the same everywhere, so it gets a smaller share of the changes.
    if (!dice.one_in(20)) {
      const auto is_in_header = [&](Node node) {
        return start_of(node) < header_for(module.dialect).size();
      };
      std::erase_if(places_.tokens, is_in_header);
      std::erase_if(places_.statements, is_in_header);
    }
  }

  SmallModule make() {
    static constexpr std::array changes = {
        &Alteration::drop_token,     &Alteration::repeat_token,     &Alteration::swap_tokens,
        &Alteration::replace_token,  &Alteration::replace_token,    &Alteration::insert_token,
        &Alteration::drop_statement, &Alteration::repeat_statement, &Alteration::move_statement,
        &Alteration::change_dialect};
    (this->*dice_.pick(changes))();
    return module_;
  }

 private:
  std::size_t start_of(Node node) const {
    return static_cast<std::size_t>(node.first_token().text().data() -
                                    parsed_.tree().source().data());
  }

  std::size_t end_of(Node node) const {
    return node.is_token() ? start_of(node) + node.text().size() : end_of(node.last());
  }

  std::string text_of(Node node) const {
    return std::string(
        parsed_.tree().source().substr(start_of(node), end_of(node) - start_of(node)));
  }

  // The spaces keep the new text from joining its neighbours into one token.
  void replace(Node node, std::string_view text) {
    module_.text.replace(start_of(node), end_of(node) - start_of(node), fmt::format(" {} ", text));
  }

  void change_token(Node token, const std::string& text) {
    replace(token, text);
    module_.origin = fmt::format("'{}' for '{}'", text, token.text()).substr(0, 60);
    std::ranges::replace(module_.origin, '\n', ' ');
  }

  void drop_token() { change_token(dice_.pick(places_.tokens), ""); }

  void repeat_token() {
    const Node token = dice_.pick(places_.tokens);
    change_token(token, fmt::format("{0} {0}", token.text()));
  }

  void replace_token() {
    const Node token = dice_.pick(places_.tokens);
    change_token(token, dice_.pick(vocabulary_.at(token.kind())));
  }

  void insert_token() {
    const Node token = dice_.pick(places_.tokens);
    const Kind kind = dice_.pick(places_.tokens).kind();
    change_token(token, fmt::format("{} {}", dice_.pick(vocabulary_.at(kind)), token.text()));
  }

  void swap_tokens() {
    const std::size_t index = dice_.below(places_.tokens.size() - 1);
    replace(places_.tokens[index + 1], places_.tokens[index].text());
    replace(places_.tokens[index], places_.tokens[index + 1].text());
    module_.origin = "two tokens swapped";
  }

  void drop_statement() {
    replace(dice_.pick(places_.statements), "");
    module_.origin = "a statement less";
  }

  void repeat_statement() {
    const Node statement = dice_.pick(places_.statements);
    replace(statement, fmt::format("{0}\n{0}", text_of(statement)));
    module_.origin = "a statement twice";
  }

  // The later edit comes first, so that the earlier one's offset still holds.
  void move_statement() {
    const Node statement = dice_.pick(places_.statements);
    const std::size_t to = start_of(dice_.pick(places_.statements));
    const std::string text = fmt::format("\n{}\n", text_of(statement));
    if (to >= end_of(statement)) {
      module_.text.insert(to, text);
    }
    replace(statement, "");
    if (to < end_of(statement)) {
      module_.text.insert(std::min(to, start_of(statement)), text);
    }
    module_.origin = "a statement moved";
  }

  void change_dialect() {
    const Target target(
        fmt::format("sm_{}", dice_.pick(split("53 70 75 80 90 100a 107f 120", ' '))));
    const ptx::Version version = dice_.pick(ptx::spec::tables.versions);
    const ptx::Dialect dialect = {target,
                                  std::max({version, target.first_version(), ptx::Version{6, 0}})};
    module_.text.replace(0, header_for(module_.dialect).size(), header_for(dialect));
    module_.dialect = dialect;
    module_.origin = "another version and target";
  }

  SmallModule module_;
  ptx::Module parsed_;
  Places places_;
  const Vocabulary& vocabulary_;
  Dice& dice_;
};

}  // namespace

std::vector<SmallModule> recorded_modules() {
  const std::string table = read_file(test::source_path("tests/data/verdicts/modules-13.5.tsv"));
  std::vector<SmallModule> modules;
  for (const std::string_view row : split(trim(table), '\n')) {
    const std::vector<std::string_view> columns = split(row, '\t');
    const std::string_view version = columns.at(1);
    const ptx::Dialect dialect = {Target(columns.at(2)), {version[0] - '0', version[2] - '0'}};
    modules.push_back({dialect, header_for(dialect) + unescaped(columns.at(3)), "recorded",
                       columns[0] == "accept"});
  }
  return modules;
}

std::vector<SmallModule> sample_modules(std::uint32_t seed, int rounds) {
  std::vector<SmallModule> originals = recorded_modules();
  std::erase_if(originals, [](const SmallModule& module) { return !module.is_accepted; });
  const Vocabulary vocabulary = vocabulary_of(originals);
  Dice dice(seed);
  std::vector<SmallModule> modules;
  for (int round = 0; round < rounds; ++round) {
    for (const SmallModule& original : originals) {
      modules.push_back(Alteration(original, vocabulary, dice).make());
    }
  }
  return modules;
}

}  // namespace warpsmith::sweep
