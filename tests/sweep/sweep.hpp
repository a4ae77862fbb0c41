// Makes instructions from the spec, and near misses of them, to see whether `check` and ptxas
// agree.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "ptx/checker/checker.hpp"

namespace warpsmith::sweep {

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

Line example(const ptx::spec::Form& form, Dice& dice);
Line near_miss(Line line, Dice& dice);

/// Each round is an example and some near misses of every form, or of those of one opcode.
std::vector<Line> sample(std::uint32_t seed, int rounds, std::string_view opcode = "");

/// The template around some instructions.
std::string module_text(const std::string& instructions, ptx::Dialect dialect);

struct Disagreement {
  Line line;
  std::string ptxas_says;  ///< Either is empty for no error.
  std::string check_says;
};

/// ptxas's front end takes thousands of lines at once. Its whole run takes one line at a time.
enum class Depth : std::uint8_t { front_end, machine_code };

std::vector<Disagreement> disagreements(const std::vector<Line>& lines, Depth depth);
std::string to_string(const Disagreement& disagreement);

}  // namespace warpsmith::sweep
