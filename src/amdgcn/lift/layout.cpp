#include "amdgcn/lift/layout.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/directives.hpp"
#include "amdgcn/builder/state.hpp"
#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/macro.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Is = Entry::Kind;

// Drops debug information, and directives that affect no loaded section. The builder derives
// `.size` from the contents.
bool is_dropped(std::string_view directive) {
  constexpr std::array<std::string_view, 12> names = {
      ".file",  ".line",    ".loc",         ".loc_label",  ".ident",  ".size",
      ".print", ".addrsig", ".addrsig_sym", ".cg_profile", ".extern", ".amdgpu_hsa_kernel"};
  return directive.starts_with(".cfi_") || contains(names, directive);
}

// Recognizes a label such as `<L3>:`, which llvm-objdump's --symbolize-operands prints.
bool is_disassemblers_label(std::string_view name) {
  return remove_prefix(name, "L") && parse_number<unsigned>(name);
}

struct Section {
  std::string spelling;
  bool is_code = false;
  std::optional<std::size_t> last_piece = {};
};

class Cutter {
 public:
  explicit Cutter(const Program& program) : program_(program) {
    layout_.target = to_string(program.gpu);
    enter(".text");
  }

  Layout run() {
    std::ranges::for_each(program_.directives, [&](const Directive& one) { attribute(one); });
    for (const Directive& directive : program_.directives) {
      instructions_before(directive.step);
      next_step_ += !directive.is_label() && emits_words(directive.name) ? 1 : 0;
      statement(directive);
    }
    instructions_before(program_.steps.size());
    take_padding();
    return std::move(layout_);
  }

 private:
  void attribute(const Directive& directive) {
    static const std::map<std::string_view, Linkage> linkages = {{".globl", Linkage::global},
                                                                 {".global", Linkage::global},
                                                                 {".weak", Linkage::weak},
                                                                 {".local", Linkage::local}};
    static const std::map<std::string_view, Visibility> visibilities = {
        {".protected", Visibility::protected_},
        {".hidden", Visibility::hidden},
        {".internal", Visibility::internal}};
    const std::string& word = directive.name;
    if (directive.is_label() ||
        (word != ".type" && !linkages.contains(word) && !visibilities.contains(word))) {
      return;
    }
    attributes_.insert(&directive);
    for (const Node name : arguments_of(directive.place.node)) {
      Attributes& symbol =
          layout_.attributes
              .try_emplace(std::string(unquoted(name.first_token())), Attributes{directive.place})
              .first->second;
      if (word == ".type") {
        const std::string type =
            lower_case(unquoted(tokens_after_name(directive.place.node).back()));
        symbol.is_function = type.ends_with("function") || type == "stt_func";
        return;
      }
      symbol.linkage = linkages.contains(word) ? linkages.at(word) : symbol.linkage;
      symbol.visibility = visibilities.contains(word) ? visibilities.at(word) : symbol.visibility;
    }
  }

  void instructions_before(std::size_t end) {
    for (; next_step_ < end; ++next_step_) {
      const Step& step = program_.steps[next_step_];
      piece_at(step.place).entries.push_back({Is::instruction, step.place, &step});
    }
  }

  void statement(const Directive& directive) {
    const std::string& name = directive.name;
    const bool is_debug = sections_.at(section_).spelling.starts_with(".debug");
    if (directive.place.node.kind() == Kind::heading) {
      heading(directive.place);
    } else if (directive.is_label()) {
      if (!is_debug) {
        label(name, directive.place, is_symbol(name));
      }
    } else if (changes_section(directive) || sets_option(directive) || is_dropped(name) ||
               attributes_.contains(&directive)) {
      return;
    } else if (name == ".amdhsa_kernel") {
      descriptor(directive.place);
    } else if (!is_debug) {
      contents(directive);
    }
  }

  void contents(const Directive& directive) {
    if (directive.name.find("align") != std::string::npos) {
      align(directive);
    } else if (std::optional<Entry> data = lift_data(directive, layout_)) {
      piece_at(directive.place).entries.push_back(std::move(*data));
    } else {
      cannot_lift(directive.place, directive.name);
    }
  }

  bool sets_option(const Directive& directive) {
    if (directive.name == ".amdgcn_target") {
      const std::string_view triple = unquoted(directive.place.node.last());
      layout_.target = target_in_triple(triple);
      if (!triple.starts_with("amdgcn-amd-amdhsa-") || !gpu_of_target(layout_.target)) {
        cannot_lift(directive.place, "a target other than amdgcn-amd-amdhsa--GPU:sramecc+:xnack-");
      }
    } else if (directive.name == ".amdhsa_code_object_version") {
      const std::int64_t version =
          directive.values.size() == 1 ? directive.values[0].value_or(0) : 0;
      if (version < 4 || version > 6) {
        cannot_lift(directive.place, "a code object version other than 4, 5 or 6");
      }
      layout_.code_object_version = static_cast<int>(version);
    } else {
      return false;
    }
    return true;
  }

  bool changes_section(const Directive& directive) {
    constexpr std::array<std::string_view, 5> named = {".text", ".data", ".bss", ".rodata",
                                                       ".data.rel.ro"};
    const std::string& name = directive.name;
    if (name == ".section" || name == ".pushsection") {
      if (name == ".pushsection") {
        pushed_.emplace_back(section_, previous_);
      }
      enter(joined_text(tokens_after_name(directive.place.node)));
    } else if (name == ".popsection" && !pushed_.empty()) {
      std::tie(section_, previous_) = pushed_.back();
      pushed_.pop_back();
    } else if (name == ".previous" && !previous_.empty()) {
      std::swap(section_, previous_);
    } else if (contains(named, name) && directive.values.empty()) {
      enter(name);
    } else {
      return false;
    }
    return true;
  }

  // A section keeps the flags that it first had. Two sections with the same name are distinct only
  // if they have a group or `unique`.
  void enter(std::string_view spelling) {
    std::string_view name = spelling;
    const std::string_view flags = trim(cut(name, ","));
    name = trim(name);
    if (remove_prefix(name, "\"")) {
      remove_suffix(name, "\"");
    }
    const std::string_view letters = flags.substr(0, flags.find(','));
    const bool is_apart = contains(letters, 'G') || flags.find("unique") != std::string_view::npos;
    const bool is_usual =
        !is_apart && (name == ".text" || name == ".rodata" || name == ".data" || name == ".bss");
    const bool is_code = name.starts_with(".text") ||
                         flags.find("#execinstr") != std::string_view::npos ||
                         (letters.starts_with('"') && contains(letters, 'x'));
    previous_ = std::exchange(section_, std::string(is_apart ? spelling : name));
    sections_.try_emplace(section_, Section{std::string(is_usual ? name : spelling), is_code});
  }

  void heading(const Place& place) {
    std::string_view text = place.node.first().text();
    if (text == "...") {
      cannot_lift(place, "the zeros that this '...' omits: disassemble with -z");
    }
    if (remove_prefix(text, "Disassembly of section ") && remove_suffix(text, ":")) {
      enter(text);
    } else if (remove_suffix(text, ">:")) {
      const std::string name(cut(text, "<"));
      label(name, place, !is_disassemblers_label(name));
    }
  }

  bool is_symbol(const std::string& label) const {
    const auto found = layout_.attributes.find(label);
    return descriptor_of(label) != nullptr || found != layout_.attributes.end() ||
           (!sections_.at(section_).is_code && !contains(label, ':'));
  }

  const Descriptor* descriptor_of(const std::string& name) const {
    const auto found = std::ranges::find(program_.descriptors, name, &Descriptor::kernel);
    return found == program_.descriptors.end() ? nullptr : &*found;
  }

  void label(const std::string& name, const Place& place, bool starts_piece) {
    if (!starts_piece) {
      piece_at(place).entries.push_back({Is::label, place, nullptr, name});
      return;
    }
    const std::uint32_t alignment = take_alignment();
    Piece& piece = new_piece(place);
    piece.name = name;
    piece.alignment = alignment;
    piece.descriptor = descriptor_of(name);
  }

  // The alignments that end the section so far belong to what comes next.
  std::uint32_t take_alignment() {
    std::uint64_t alignment = 1;
    if (const std::optional<std::size_t> last = sections_.at(section_).last_piece) {
      std::vector<Entry>& entries = layout_.pieces[*last].entries;
      for (; !entries.empty() && entries.back().kind == Is::alignment; entries.pop_back()) {
        alignment = std::max(alignment, entries.back().bytes);
      }
    }
    return static_cast<std::uint32_t>(alignment);
  }

  void align(const Directive& directive) {
    const std::vector<std::optional<std::int64_t>>& values = directive.values;
    std::int64_t bytes = values.empty() ? -1 : values[0].value_or(-1);
    if (directive.name.starts_with(".p2align")) {
      bytes = bytes >= 0 && bytes < 32 ? std::int64_t{1} << bytes : -1;
    }
    if (bytes < 0 || bytes >> 32 != 0 || std::popcount(static_cast<std::uint64_t>(bytes)) > 1) {
      cannot_lift(directive.place, "an alignment that is not a power of two below 4 GiB");
    }
    const bool is_code = sections_.at(section_).is_code;
    const bool has_usual_fill = values.size() == 2 && values[1] == (is_code ? nop_word : 0) &&
                                (!is_code || directive.name.ends_with('l')) &&
                                tokens_after_name(directive.place.node).size() > 2 &&
                                directive.place.node.child(",").next().text() != ",";
    if (values.size() > 1 && !has_usual_fill) {
      cannot_lift(directive.place, "padding other than s_nop 0 in code and zeros in data");
    }
    piece_at(directive.place)
        .entries.push_back({Is::alignment, directive.place, nullptr, "",
                            static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 1))});
  }

  // A descriptor is a piece of `.rodata` until `put_in_order` replaces it with its kernel.
  void descriptor(const Place& place) {
    if (section_ != ".rodata") {
      cannot_lift(place, "a descriptor outside .rodata");
    }
    const std::uint32_t alignment = take_alignment();
    Piece& piece = new_piece(place);
    piece.alignment = alignment;
    piece.descriptor = &program_.descriptors.at(next_descriptor_++);
    sections_.at(section_).last_piece.reset();
  }

  void take_padding() {
    const std::optional<std::size_t> last = sections_.at(".text").last_piece;
    if (!last) {
      return;
    }
    std::vector<Entry>& entries = layout_.pieces[*last].entries;
    const std::size_t size = entries.size();
    layout_.pads_code = size >= 2 && entries.back().is_compilers_padding &&
                        entries[size - 2].kind == Is::alignment && entries[size - 2].bytes == 64;
    entries.erase(entries.end() - (layout_.pads_code ? 2 : 0), entries.end());
  }

  Piece& new_piece(const Place& place) {
    Section& section = sections_.at(section_);
    section.last_piece = layout_.pieces.size();
    return layout_.pieces.emplace_back(Piece{place, section.spelling});
  }

  Piece& piece_at(const Place& place) {
    const std::optional<std::size_t> last = sections_.at(section_).last_piece;
    return last ? layout_.pieces[*last] : new_piece(place);
  }

  const Program& program_;
  Layout layout_;
  std::set<const Directive*> attributes_;
  std::map<std::string, Section> sections_;
  std::string section_;
  std::string previous_;
  std::vector<std::pair<std::string, std::string>> pushed_;
  std::size_t next_step_ = 0;
  std::size_t next_descriptor_ = 0;
};

bool is_descriptor(const Piece& piece) {
  return piece.descriptor != nullptr && piece.name.empty();
}

// The builder aligns each descriptor to 64 bytes, which is also its size.
void require_aligned_descriptors(const std::deque<Piece>& constants) {
  std::uint64_t offset = 0;
  for (const Piece& piece : constants) {
    if (is_descriptor(piece) && align_up(offset, piece.alignment) != align_up(offset, 64)) {
      cannot_lift(piece.place, "a descriptor that is not at the next multiple of 64 bytes");
    }
    if (piece.has(Is::instruction) || (piece.descriptor != nullptr && !is_descriptor(piece))) {
      cannot_lift(piece.place, "code in .rodata");
    }
    offset = align_up(offset, piece.alignment) + (is_descriptor(piece) ? 64 : 0);
    for (const Entry& entry : piece.entries) {
      offset = entry.kind == Is::alignment ? align_up(offset, entry.bytes) : offset + entry.bytes;
    }
  }
}

// The builder writes a descriptor along with its kernel, so the constants before it go first.
std::vector<Piece> put_in_order(std::vector<Piece> pieces) {
  std::deque<Piece> constants;
  std::vector<Piece> others;
  for (Piece& piece : pieces) {
    if (piece.section == ".rodata") {
      constants.push_back(std::move(piece));
    } else {
      others.push_back(std::move(piece));
    }
  }
  require_aligned_descriptors(constants);
  std::vector<Piece> ordered;
  const auto take_constants = [&] {
    for (; !constants.empty() && !is_descriptor(constants.front()); constants.pop_front()) {
      ordered.push_back(std::move(constants.front()));
    }
  };
  for (Piece& piece : others) {
    if (piece.descriptor != nullptr) {
      take_constants();
      if (constants.empty() || constants.front().descriptor != piece.descriptor) {
        cannot_lift(piece.descriptor->place, "descriptors in a different order from their kernels");
      }
      constants.pop_front();
    }
    ordered.push_back(std::move(piece));
  }
  take_constants();
  if (!constants.empty()) {
    cannot_lift(constants.front().place, "a descriptor whose kernel is not in a code section");
  }
  return ordered;
}

}  // namespace

void cannot_lift(const Place& place, std::string_view what) {
  throw Error(
      place.diagnose(FindingKind::lift, fmt::format("the builder cannot express {}", what)));
}

bool Piece::has(Entry::Kind kind) const {
  return std::ranges::count(entries, kind, &Entry::kind) > 0;
}

void mention(const std::string& spelling, const Place& place, Layout& layout) {
  if (spelling.empty()) {
    cannot_lift(place, "an expression that is this long, or whose symbol was set to '.'");
  }
  for (Token token = token_at(spelling, 0); token.length > 0;
       token = token_at(spelling, token.offset + token.length)) {
    std::string_view word = std::string_view(spelling).substr(token.offset, token.length);
    const bool is_numbered_label = token.kind == Kind::number && !word.starts_with("0x") &&
                                   (word.ends_with('f') || word.ends_with('b'));
    if (is_numbered_label) {
      cannot_lift(place, "a numbered label other than as a branch's target: give it a name");
    }
    if (token.kind == Kind::name) {
      cut(word, "@");
      layout.mentioned.emplace(word, place);
    }
  }
}

Layout lay_out(const Program& program) {
  Layout layout = Cutter(program).run();
  layout.pieces = put_in_order(std::move(layout.pieces));
  return layout;
}

}  // namespace warpsmith::amdgcn
