#include "ptx/lift/structure.hpp"

#include <algorithm>
#include <optional>

namespace warpsmith::ptx {
namespace {

using Form = Step::Form;

// Beyond this depth, plain branches are easier to read.
constexpr int max_depth = 6;

template <class Visit>
void for_each_label_use(Node node, const SymbolTable& symbols, Visit visit) {
  walk(node, [&](Node part) {
    const Symbol* symbol = symbols.find(part);
    if (symbol != nullptr && symbol->of == Symbol::Class::label && symbol->name.id() != part.id()) {
      visit(symbol);
    }
  });
}

const Symbol* label_of(Node node, const SymbolTable& symbols) {
  const Symbol* symbol = node.kind() == Kind::label ? symbols.find(node.first()) : nullptr;
  return symbol != nullptr && symbol->of == Symbol::Class::label ? symbol : nullptr;
}

// ptxas does not schedule code across a label, even an unused one, so such labels must be kept.
void keep_dividing_labels(Node block, const SymbolTable& symbols, LabelUses& uses) {
  std::vector<const Symbol*> labels;  // The labels since the last instruction.
  bool has_begun = false;
  for (const Node node : block.children()) {
    if (const Symbol* label = label_of(node, symbols)) {
      labels.push_back(label);
    } else if (node.kind() == Kind::instruction || node.kind() == Kind::block) {
      const auto is_named = [&](const Symbol* one) {
        return uses.contains(one);
      };
      if (has_begun && !labels.empty() && std::ranges::none_of(labels, is_named)) {
        uses[labels.front()] = 1;
      }
      labels.clear();
      has_begun = true;
    }
  }
}

class Raiser {
 public:
  Raiser(Node block, const SymbolTable& symbols, LabelUses& uses) : symbols_(symbols), uses_(uses) {
    for (const Node node : block.children()) {
      const bool is_noise = node.is_token() || node.kind() == Kind::declaration ||
                            node.kind() == Kind::preprocessor || is_debug_information(node);
      const Symbol* label = label_of(node);
      if (!is_noise && (label == nullptr || uses.contains(label))) {
        add(node);
      }
    }
  }

  std::vector<Step> all() { return steps({0, nodes_.size(), std::nullopt, 0}); }

 private:
  struct Region {
    std::size_t first;
    std::size_t end;
    std::optional<std::size_t> loop_exit;
    int depth;

    Region inner(std::size_t from, std::size_t to) const {
      return {from, to, loop_exit, depth + 1};
    }
    Region loop(std::size_t from, std::size_t to, bool has_own_exit) const {
      return {from, to, has_own_exit ? std::optional(to + 1) : std::nullopt, depth + 1};
    }
  };

  struct Places {
    std::optional<std::size_t> bound;
    std::vector<std::size_t> used;
  };

  const Symbol* label_of(Node node) const { return ptx::label_of(node, symbols_); }

  void add(Node node) {
    if (const Symbol* label = label_of(node)) {
      places_[label].bound = nodes_.size();
    }
    for_each_label_use(node, symbols_,
                       [&](const Symbol* label) { places_[label].used.push_back(nodes_.size()); });
    nodes_.push_back(node);
  }

  // Returns the target of a `bra`, if it is in this block. A `bra.uni` is skipped, because an if
  // or a loop would lose the `.uni`.
  std::optional<std::size_t> target_of(std::size_t index, bool is_conditional) const {
    if (index >= nodes_.size() || nodes_[index].kind() != Kind::instruction) {
      return std::nullopt;
    }
    const InstructionView view(nodes_[index]);
    const bool has_plain_guard = symbols_.find(view.guard) != nullptr;
    if (view.opcode != "bra" || !view.modifiers.empty() ||
        (is_conditional ? !has_plain_guard : static_cast<bool>(view.guard))) {
      return std::nullopt;
    }
    return places_.at(symbols_.find(view.operands[0])).bound;
  }

  // Whether no outside branch jumps into these statements, and they declare no target list or
  // prototype that later code could use.
  bool is_closed(std::size_t first, std::size_t end) const {
    for (std::size_t i = first; i < end; ++i) {
      if (nodes_[i].kind() != Kind::label) {
        continue;
      }
      const Symbol* label = label_of(nodes_[i]);
      const auto is_outside = [&](std::size_t use) {
        return use < first || use >= end;
      };
      if (label == nullptr || std::ranges::any_of(places_.at(label).used, is_outside)) {
        return false;
      }
    }
    return true;
  }

  // A construct binds labels of its own, so it must replace every use of those that it stands for.
  // One more label in the same place is enough to change how ptxas allocates registers.
  bool has_one_use(std::size_t label) const {
    return places_.at(label_of(nodes_[label])).used.size() == 1;
  }

  // Whether each use of the label after a loop's `last` statement can leave the loop by its own
  // exit. One in an inner loop could not.
  bool has_own_exit(std::size_t first, std::size_t last) const {
    const Symbol* exit = last + 1 < nodes_.size() ? label_of(nodes_[last + 1]) : nullptr;
    if (exit == nullptr) {
      return false;
    }
    const std::vector<std::size_t>& uses = places_.at(exit).used;
    const auto is_break = [&](std::size_t use) {
      return use > first && use < last && target_of(use, true) == last + 1;
    };
    if (uses.empty() || !std::ranges::all_of(uses, is_break)) {
      return false;
    }
    for (std::size_t i = first + 1; i < uses.back(); ++i) {
      const Symbol* label = label_of(nodes_[i]);
      const bool is_named = label != nullptr && !places_.at(label).used.empty();
      const std::size_t end = is_named ? places_.at(label).used.back() : i;
      if (std::ranges::upper_bound(uses, i) != std::ranges::upper_bound(uses, std::max(i, end))) {
        return false;
      }
    }
    return true;
  }

  void take_use(std::size_t label) { --uses_[label_of(nodes_[label])]; }

  // `raise_loop` and `raise_if` add a construct that begins at `at`, and return the index after it.
  std::optional<std::size_t> raise_loop(std::size_t at, const Region& region,
                                        std::vector<Step>& out) {
    const Symbol* label = label_of(nodes_[at]);
    const std::size_t last = label != nullptr && has_one_use(at) ? places_.at(label).used[0] : at;
    if (last <= at || last >= region.end || !is_closed(at + 1, last)) {
      return std::nullopt;
    }
    const bool is_do_while = target_of(last, true) == at;
    const bool can_break = has_own_exit(at, last);
    const bool is_while = target_of(last, false) == at && target_of(at + 1, true) == last + 1;
    if (!is_do_while && (!is_while || !can_break)) {
      return std::nullopt;
    }
    take_use(at);
    out.push_back({Form::statement, nodes_[at]});
    if (is_do_while) {
      out.push_back({Form::do_while, nodes_[last], steps(region.loop(at + 1, last, can_break))});
    } else {
      take_use(last + 1);
      out.push_back(
          {Form::while_loop, nodes_[at + 1], steps(region.loop(at + 2, last, can_break))});
    }
    return last + 1;
  }

  std::optional<std::size_t> raise_if(std::size_t at, const Region& region,
                                      std::vector<Step>& out) {
    const std::size_t skip = target_of(at, true).value_or(0);
    if (skip <= at + 1 || skip > region.end || !has_one_use(skip) || !is_closed(at + 1, skip)) {
      return std::nullopt;
    }
    take_use(skip);
    const std::size_t join = target_of(skip - 1, false).value_or(0);
    if (join > skip && join <= region.end && has_one_use(join) && is_closed(skip + 1, join)) {
      take_use(join);
      out.push_back({Form::if_else, nodes_[at], steps(region.inner(at + 1, skip - 1)),
                     steps(region.inner(skip + 1, join))});
      return join;
    }
    out.push_back({Form::if_then, nodes_[at], steps(region.inner(at + 1, skip))});
    return skip;
  }

  std::vector<Step> steps(const Region& region) {
    std::vector<Step> out;
    for (std::size_t at = region.first; at < region.end;) {
      std::optional<std::size_t> next;
      if (region.depth < max_depth) {
        next = nodes_[at].kind() == Kind::label ? raise_loop(at, region, out)
                                                : raise_if(at, region, out);
      }
      if (!next) {
        const bool leaves_loop = region.loop_exit && target_of(at, true) == region.loop_exit;
        if (leaves_loop) {
          take_use(*region.loop_exit);
        }
        out.push_back({leaves_loop ? Form::break_if : Form::statement, nodes_[at]});
      }
      at = next.value_or(at + 1);
    }
    return out;
  }

  const SymbolTable& symbols_;
  LabelUses& uses_;
  std::vector<Node> nodes_;
  std::map<const Symbol*, Places> places_;
};

}  // namespace

bool is_debug_information(Node statement) {
  const std::string_view word = statement.first().text();
  return word == ".loc" || word == ".loc_intermediate" || word == ".language" ||
         word == ".nv_intermediate_source_section" ||
         (word == ".section" &&
          statement.first().next().first_token().text().starts_with(".debug"));
}

LabelUses count_label_uses(Node body, const SymbolTable& symbols) {
  LabelUses uses;
  for_each_label_use(body, symbols, [&](const Symbol* label) { ++uses[label]; });
  walk(body, [&](Node block) {
    if (block.kind() == Kind::block) {
      keep_dividing_labels(block, symbols, uses);
    }
  });
  return uses;
}

std::vector<Step> raise_control_flow(Node block, const SymbolTable& symbols, LabelUses& uses) {
  return Raiser(block, symbols, uses).all();
}

}  // namespace warpsmith::ptx
