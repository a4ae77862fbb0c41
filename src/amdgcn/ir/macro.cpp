#include "amdgcn/ir/macro.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/operators.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Tokens = std::span<const Node>;

[[noreturn]] void refuse_macro(Node node, const std::string& message) {
  throw Error(node.diagnose(FindingKind::macro, message));
}

bool accept(Tokens& tokens, std::string_view text) {
  const bool is_there = !tokens.empty() && tokens[0].text() == text;
  tokens = tokens.subspan(is_there ? 1 : 0);
  return is_there;
}

bool is_operator(Node token) {
  const std::string_view text = token.text();
  return (precedence_of(text) > 0 && text != "%") || text == "~" || text == "=";
}

// Outside parentheses, an argument ends at a comma, or at a space that is not next to an operator.
std::string take_argument(Tokens& tokens) {
  std::string text;
  int depth = 0;
  std::size_t count = 0;
  for (; count < tokens.size(); ++count) {
    const Node token = tokens[count];
    const bool has_space = count > 0 && !token.trivia().empty();
    const bool is_apart = has_space && !is_operator(token) && !is_operator(tokens[count - 1]);
    if (depth == 0 && (token.text() == "," || is_apart)) {
      break;
    }
    text += has_space && depth > 0 ? " " : "";
    text += unquoted(token);
    depth += token.text() == "(" ? 1 : 0;
    depth -= token.text() == ")" ? 1 : 0;
  }
  tokens = tokens.subspan(count);
  accept(tokens, ",");
  return text;
}

// After `.altmacro`, `<text>` is one argument without its brackets. `!` escapes what follows it.
std::optional<std::string> take_bracketed(Tokens& tokens) {
  if (accept(tokens, "<>")) {
    accept(tokens, ",");
    return "";
  }
  if (tokens.empty() || tokens[0].text() != "<") {
    return std::nullopt;
  }
  std::string text;
  bool is_escaped = false;
  for (std::size_t count = 1; count < tokens.size(); ++count) {
    const std::string_view word = tokens[count].text();
    text += tokens[count].trivia();
    if (word == ">" && !is_escaped) {
      tokens = tokens.subspan(count + 1);
      accept(tokens, ",");
      return text;
    }
    is_escaped = word == "!" && !is_escaped;
    text += is_escaped ? "" : word;
  }
  return std::nullopt;
}

std::string evaluated(Node call, const std::string& expression, const Symbols& symbols) {
  try {
    const Module line = parse(".long " + expression);
    return std::to_string(symbols.require(line.root().first().last()));
  } catch (const Error& error) {
    refuse_macro(call, fmt::format("%{} has no value: {}", expression, error.diagnostic().message));
  }
}

// `symbols` is null unless `.altmacro` is in effect.
std::string take_value(Tokens& tokens, Node call, const Symbols* symbols) {
  if (const auto bracketed = symbols != nullptr ? take_bracketed(tokens) : std::nullopt) {
    return *bracketed;
  }
  const std::string value = take_argument(tokens);
  return symbols != nullptr && value.starts_with('%') ? evaluated(call, value.substr(1), *symbols)
                                                      : value;
}

std::size_t parameter_for(Node call, Tokens& tokens, std::span<const MacroParameter> parameters,
                          std::size_t next) {
  const std::string_view macro = call.first().text();
  if (tokens.size() < 2 || tokens[0].kind() != Kind::name || tokens[1].text() != "=") {
    if (next >= parameters.size()) {
      refuse_macro(tokens[0], fmt::format("the macro {} takes only {}", macro,
                                          count_of(parameters.size(), "argument")));
    }
    return next;
  }
  const auto named = std::ranges::find(parameters, tokens[0].text(), &MacroParameter::name);
  if (named == parameters.end()) {
    refuse_macro(tokens[0],
                 fmt::format("the macro {} has no parameter '{}'", macro, tokens[0].text()));
  }
  tokens = tokens.subspan(2);
  return static_cast<std::size_t>(named - parameters.begin());
}

}  // namespace

std::vector<Node> tokens_after_name(Node statement) {
  std::vector<Node> tokens;
  for (Node part = statement.first().next(); part; part = part.next()) {
    for_each_token(part, [&](Node token) { tokens.push_back(token); });
  }
  return tokens;
}

std::string joined_text(Tokens tokens) {
  std::string text;
  for (const Node token : tokens) {
    text += text.empty() || token.trivia().empty() ? "" : " ";
    text += token.text();
  }
  return text;
}

std::vector<MacroParameter> read_parameters(Tokens tokens) {
  std::vector<MacroParameter> parameters;
  accept(tokens, ",");
  while (!tokens.empty()) {
    const Node name = tokens[0];
    tokens = tokens.subspan(1);
    if (name.kind() != Kind::name ||
        std::ranges::count(parameters, name.text(), &MacroParameter::name) > 0) {
      refuse_macro(name, "expected a new name for a parameter");
    }
    MacroParameter& parameter = parameters.emplace_back(MacroParameter{std::string(name.text())});
    if (accept(tokens, ":")) {
      parameter.is_required = accept(tokens, "req");
      parameter.takes_rest = !parameter.is_required && accept(tokens, "vararg");
      if (!parameter.is_required && !parameter.takes_rest) {
        refuse_macro(name, "a parameter's qualifier must be :req or :vararg");
      }
    }
    if (accept(tokens, "=")) {
      parameter.value = take_argument(tokens);
    } else {
      accept(tokens, ",");
    }
  }
  return parameters;
}

std::vector<std::string> read_values(Tokens tokens) {
  std::vector<std::string> values;
  accept(tokens, ",");
  while (!tokens.empty()) {
    values.push_back(take_argument(tokens));
  }
  return values;
}

std::vector<MacroParameter> bind_arguments(Node call, std::vector<MacroParameter> parameters,
                                           const Symbols* symbols) {
  const std::vector<Node> all = tokens_after_name(call);
  Tokens tokens = all;
  for (std::size_t next = 0; !tokens.empty(); ++next) {
    MacroParameter& parameter = parameters[parameter_for(call, tokens, parameters, next)];
    std::string value = parameter.takes_rest ? joined_text(std::exchange(tokens, {}))
                                             : take_value(tokens, call, symbols);
    if (!value.empty()) {
      parameter.value = std::move(value);
      parameter.is_required = false;
    }
  }
  const auto missing = std::ranges::find(parameters, true, &MacroParameter::is_required);
  if (missing != parameters.end()) {
    refuse_macro(call, fmt::format("the macro {} needs its argument '{}'", call.first().text(),
                                   missing->name));
  }
  return parameters;
}

std::string Substitution::apply(std::string_view body, std::size_t most) const {
  std::string text;
  while (!body.empty() && text.size() <= most) {
    if (remove_prefix(body, "\\()")) {
      continue;
    }
    if (body.starts_with("\\@") || body.starts_with("\\+")) {
      text += std::to_string(body[1] == '@' ? all_calls : own_calls);
      body.remove_prefix(2);
      continue;
    }
    const bool is_escaped = body[0] == '\\';
    const std::string_view rest = body.substr(is_escaped ? 1 : 0);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    const std::size_t length = std::max<std::size_t>(word.size() + (is_escaped ? 1 : 0), 1);
    const auto argument = is_escaped || takes_bare_names
                              ? std::ranges::find(arguments, word, &MacroParameter::name)
                              : arguments.end();
    text +=
        argument != arguments.end() ? std::string_view(argument->value) : body.substr(0, length);
    body.remove_prefix(length);
    if (takes_bare_names && argument != arguments.end()) {
      remove_prefix(body, "&");
    }
  }
  return text;
}

}  // namespace warpsmith::amdgcn
