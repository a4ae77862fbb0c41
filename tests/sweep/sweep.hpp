// Makes instructions from the spec, near misses of them, and slightly altered directives and
// declarations, to see whether `check` and ptxas agree.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "ptx/checker/checker.hpp"

namespace warpsmith::sweep {

/// The release of ptxas that has the spec's newest version.
inline constexpr const char* newest_ptxas = "ptxas-13.5";

/// One instruction, with the names that tests/data/verdicts/template.ptx.in declares.
struct Line {
  ptx::Dialect dialect;
  std::string opcode;
  std::vector<std::string> modifiers = {};  ///< With their dots.
  std::vector<std::string> operands = {};
  std::string origin = {};  ///< The instruction's name, and what was changed.

  std::string text() const;
};

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  template <class Range>
  auto pick(const Range& range) {
    return range[below(range.size())];
  }

 private:
  std::mt19937 engine_;
};

/// Modifiers that keep the form's rules. With `Rigor::ptxas`, some may be only tolerated.
ptx::Match random_match(const ptx::spec::Form& form, ptx::Rigor rigor, Dice& dice);
/// The oldest version, and every target, that the modifiers allow.
ptx::spec::Gate combined_gate(const ptx::Match& match);
ptx::Dialect oldest_dialect(const ptx::Match& match);

Line example(const ptx::Match& match, ptx::Dialect dialect, Dice& dice);
Line example(const ptx::spec::Form& form, Dice& dice);
Line near_miss(Line line, Dice& dice);

/// Each round is an example and some near misses of every form, or of those of one opcode.
std::vector<Line> sample(std::uint32_t seed, int rounds, std::string_view opcode = "");

/// The template around some instructions.
std::string module_text(const std::string& instructions, ptx::Dialect dialect);

/// A whole module that is small, and is about its directives or declarations.
struct SmallModule {
  ptx::Dialect dialect;
  std::string text;
  std::string origin;  ///< What was changed.
  bool is_accepted;    ///< The recorded verdict of ptxas. An altered module has none.
};

/// The rows of tests/data/verdicts/modules-13.5.tsv.
std::vector<SmallModule> recorded_modules();
/// Each round alters every recorded module that ptxas accepts, outside its instructions.
std::vector<SmallModule> sample_modules(std::uint32_t seed, int rounds);

struct Disagreement {
  std::string origin;
  ptx::Dialect dialect;
  std::string text;
  std::string ptxas_says;  ///< Either is empty for no error.
  std::string check_says;
};

struct Comparison {
  std::vector<Disagreement> disagreements;
  /// Here `check` accepts what the newest ptxas refuses, and is right to: ptxas 13.0 accepts it.
  std::vector<Disagreement> for_older_ptxas;
};

/// ptxas's front end takes thousands of lines at once. Its whole run takes one line at a time.
enum class Depth : std::uint8_t { front_end, machine_code };

Comparison compare(const std::vector<Line>& lines, Depth depth);
Comparison compare(const std::vector<SmallModule>& modules);
/// One line for each disagreement.
std::string to_string(const std::vector<Disagreement>& disagreements);

}  // namespace warpsmith::sweep
