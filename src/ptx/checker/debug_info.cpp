#include "ptx/checker/debug_info.hpp"

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// Takes the parts of a directive in order, and throws at the first that departs from its syntax.
class DirectiveReader {
 public:
  DirectiveReader(Node directive, std::string_view syntax)
      : directive_(directive), next_(directive.first().next()), syntax_(syntax) {}

  bool is_done() const { return !next_; }

  Node take() { return take_if(!is_done()); }
  void take(std::string_view text) { take_if(next_.text() == text); }
  Node take(Kind kind) { return take_if(next_.kind() == kind); }
  std::uint32_t integer() { return plain_integer(take()); }
  std::array<std::uint32_t, 3> position() { return {integer(), integer(), integer()}; }

  void finish() const { expect(is_done()); }

 private:
  void expect(bool is_right) const {
    if (!is_right) {
      refuse(next_ ? next_ : directive_, FindingKind::directive,
             fmt::format("expected {}", syntax_));
    }
  }

  Node take_if(bool is_right) {
    expect(is_right);
    return std::exchange(next_, next_.next());
  }

  Node directive_;
  Node next_;
  std::string_view syntax_;
};

// A word that has a meaning in PTX cannot name a section.
bool is_section_name(Node node) {
  if (node.kind() != Kind::word) {
    return false;
  }
  const std::string_view word = node.text();
  const bool is_directive = spec::find_directive(word) != nullptr && word != ".version";
  return !is_directive && !is_linkage(word) && !spec::find_modifier(word) &&
         !contains(split(".reg .entry .func .callprototype .align .attribute .code_block", ' '),
                   word);
}

bool is_label_name(Node node) {
  return node.kind() == Kind::name && node.text() != "_" && node.text() != "WARP_SZ";
}

// Returns the label or the section in `base` or `base+4`, or the null node.
Node base_of(Node value) {
  const Node plus = value.first().next();
  const bool has_offset = value.kind() == Kind::infix && plus.text() == "+" &&
                          plus.next().kind() == Kind::integer && !plus.next().next();
  const Node base = has_offset ? value.first() : value;
  return is_label_name(base) || is_section_name(base) ? base : value.child(Kind::null);
}

bool is_label_difference(Node value) {
  const Node minus = value.first().next();
  return value.kind() == Kind::infix && is_label_name(value.first()) && minus.text() == "-" &&
         is_label_name(minus.next()) && !minus.next().next();
}

bool is_dwarf_number(Node value) {
  const bool is_negated = value.kind() == Kind::unary && value.first().text() == "-";
  return (is_negated ? value.last() : value).kind() == Kind::integer;
}

bool is_metadata_value(Node value) {
  const std::string_view word = value.first().text();
  if (value.kind() == Kind::string || word == ".metadata_label") {
    return value.last().kind() == Kind::string || value.kind() == Kind::string;
  }
  const bool is_number = value.last().kind() == Kind::integer || value.last().text() == "WARP_SZ";
  return is_number && (word == ".metadata_index" || type_named(word.substr(1)));
}

int bytes_of_data(std::string_view directive) {
  if (directive == ".b8" || directive == ".byte") {
    return 1;
  }
  if (directive == ".b16") {
    return 2;
  }
  return directive == ".b32" || directive == ".4byte" ? 4 : 8;
}

}  // namespace

void DebugInfoCheck::file(Node directive) {
  DirectiveReader in(directive,
                     ".file INDEX \"NAME\", with an optional time and size after commas");
  const std::uint32_t index = in.integer();
  in.take(Kind::string);
  for (int extras = 0; extras < 2 && !in.is_done(); ++extras) {
    in.take(",");
    report_.require(in.take(Kind::integer), spec::since({3, 2}), "a file's time and size",
                    dialect_);
  }
  in.finish();
  if (!files_.insert(index).second) {
    refuse(directive.first().next(), FindingKind::directive, "an earlier .file has this number");
  }
}

void DebugInfoCheck::location(Node directive) {
  DirectiveReader in(
      directive,
      ".loc FILE LINE COLUMN, and perhaps ', function_name LABEL, inlined_at FILE LINE COLUMN'");
  const std::array<std::uint32_t, 3> position = in.position();
  const bool is_new = locations_.insert(position).second;
  if (in.is_done()) {
    return;
  }
  in.take(",");
  in.take("function_name");
  const Node name = in.take();
  in.take(",");
  in.take("inlined_at");
  const std::array<std::uint32_t, 3> caller = in.position();
  in.finish();
  report_.require(directive, spec::since({7, 0}), "inlined_at", dialect_);
  if (!base_of(name)) {
    refuse(name, FindingKind::directive, "function_name needs a label of the .debug_str section");
  }
  function_names_.push_back(base_of(name));
  if (!locations_.contains(caller) || (is_new && caller == position)) {
    refuse(directive, FindingKind::directive, "inlined_at must name the place of an earlier .loc");
  }
}

void DebugInfoCheck::section(Node section, spec::Place place) {
  if (check_placement(section, place, dialect_, report_) == nullptr) {
    return;
  }
  const std::string_view keyword = section.first().text();
  if (keyword == ".section" && !is_section_name(section.first().next())) {
    report_.error(section.first().next(), FindingKind::directive,
                  "a section's name must be one word that starts with a dot, and no keyword");
  }
  if (keyword == ".metadata_section" && std::exchange(has_metadata_, true)) {
    // ptxas 13.0 accepts several.
    report_.add(section, {FindingKind::directive, "a module can have only one .metadata_section"},
                dialect_.version > Version{9, 0} ? Severity::error : Severity::warning);
  }
  for (const Node statement : items(section.last())) {
    report_.attempt([&] {
      if (statement.kind() == Kind::preprocessor) {
        return;
      }
      if (keyword == ".section") {
        dwarf_statement(statement);
      } else if (keyword == ".metadata_section") {
        metadata(statement);
      } else {
        source_block(statement);
      }
    });
  }
}

void DebugInfoCheck::dwarf_statement(Node statement) {
  if (statement.kind() == Kind::label) {
    report_.require(statement, spec::since({7, 0}), "a label in a section", dialect_);
    const Node name = statement.first();
    if (!is_label_name(name) || !labels_.insert(name.text()).second) {
      refuse(name, FindingKind::name, fmt::format("'{}' is already declared", name.text()));
    }
    return;
  }
  if (check_placement(statement, spec::Place::section, dialect_, report_) == nullptr) {
    return;
  }
  const int bytes = bytes_of_data(statement.first().text());
  const Node first = statement.first().next();
  if (!is_dwarf_number(first) && !first.next()) {
    dwarf_address(first, bytes);
    return;
  }
  for (Node value = first; value; value = value.next().next()) {
    dwarf_number(value, statement, bytes);
  }
}

void DebugInfoCheck::dwarf_number(Node value, Node directive, int bytes) {
  if (!is_dwarf_number(value)) {
    refuse(value, FindingKind::directive,
           "a list of data can hold only integers, with no operators");
  }
  const bool is_negated = value.kind() == Kind::unary;
  if (is_negated) {
    report_.require(value, spec::since({7, 5}), "a negative number in a section", dialect_);
  }
  const std::int64_t number = evaluate(value).value_or(Constant()).integer();
  if (!fits_in_bytes(number, bytes)) {
    // ptxas looks at only the low 32 bits of a positive number.
    const bool is_overlooked =
        !is_negated && fits_in_bytes(static_cast<std::uint32_t>(number), bytes);
    report_.add(value,
                {FindingKind::directive,
                 fmt::format("this value does not fit in {}", directive.first().text())},
                is_overlooked ? Severity::warning : Severity::error);
  }
}

void DebugInfoCheck::dwarf_address(Node value, int bytes) {
  if (is_label_difference(value)) {
    report_.require(value, spec::since({7, 5}), "a difference of labels", dialect_);
  } else if (!base_of(value)) {
    refuse(
        value, FindingKind::directive,
        "expected integers, a name with no dot in it, a section, one of these + an integer, or a "
        "difference of labels");
  } else if (value.kind() == Kind::infix) {
    report_.require(value, spec::since({3, 2}), "an offset from a label", dialect_);
  }
  if (bytes < 4) {
    refuse(value, FindingKind::directive, "an address needs .b32 or .b64");
  }
}

void DebugInfoCheck::source_block(Node block) {
  const std::vector<Node> fields = items(block.last());
  if (block.first().text() != ".code_block" || fields.size() != 3 ||
      fields[0].first().text() != ".ir_name" || fields[1].first().text() != ".sourceFileName" ||
      fields[2].first().kind() != Kind::string) {
    report_.unknown(
        block,
        {FindingKind::directive,
         "expected a .code_block with .ir_name, .sourceFileName and .source_begin, in that order"},
        dialect_);
    return;
  }
  DirectiveReader name(fields[0], ".ir_name: \"NAME\"");
  name.take(":");
  name.take(Kind::string);
  name.finish();
  DirectiveReader file(fields[1], ".sourceFileName: INDEX");
  file.take(":");
  const Node index = file.take();
  file.finish();
  if (!files_.contains(plain_integer(index))) {
    refuse(index, FindingKind::directive, "no earlier .file has this number");
  }
}

void DebugInfoCheck::metadata(Node statement) {
  check_directive(statement, spec::Place::metadata, dialect_, report_);
  const Node number = statement.first().next();
  if (statement.first().text() == ".metadata_domain") {
    if (std::exchange(has_trace_domain_, true) || !metadata_indices_.empty()) {
      refuse(statement, FindingKind::directive, ".metadata_domain must come first, and only once");
    }
    if (plain_integer(number) != 1) {
      report_.unknown(number, {FindingKind::directive, "the only .metadata_domain is 1"}, dialect_);
    }
  }
  if (statement.first().text() != ".metadata") {
    return;
  }
  const std::vector<Node> values = items(statement.last());
  if (values.size() < 2 || values[0].kind() != Kind::string) {
    refuse(statement.last(), FindingKind::directive,
           "expected a name in quotes and at least one value");
  }
  for (const Node value : values) {
    const std::string_view word = value.first().text();
    if (!is_metadata_value(value)) {
      report_.unknown(
          value,
          {FindingKind::directive,
           "expected a string, a type and an integer, .metadata_index or .metadata_label"},
          dialect_);
    } else if (word == ".metadata_index" &&
               !metadata_indices_.contains(plain_integer(value.last()))) {
      refuse(value.last(), FindingKind::directive, "no earlier .metadata has this index");
    }
  }
  if (!metadata_indices_.insert(plain_integer(number)).second) {
    refuse(number, FindingKind::directive, "an earlier .metadata has this index");
  }
}

// With no section before it, the instruction makes one of its own.
void DebugInfoCheck::trace_mark(Node instruction) {
  if (std::exchange(has_metadata_, true) && !has_trace_domain_) {
    refuse(instruction, FindingKind::directive,
           "trace.mark needs .metadata_domain 1 in the .metadata_section");
  }
  has_trace_domain_ = true;
}

void DebugInfoCheck::finish() {
  for (const Node name : function_names_) {
    if (name.text() != ".debug_str" && !labels_.contains(name.text())) {
      report_.error(name, FindingKind::name,
                    fmt::format("no section has the label '{}'", name.text()));
    }
  }
}

}  // namespace warpsmith::ptx
