// Chooses the cases, and puts them to llvm-mc and to `match`.
#include <map>

#include <fmt/format.h>

#include "amdgcn/ir/expand.hpp"
#include "amdgcn/sweep.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test::amdgcn_sweep {
namespace {

using namespace amdgcn::spec;

Gpu gpu_of(const Form& form, Dice& dice) {
  Gpu gpu = dice.pick(all_gpus);
  while (!form.gpus.has(gpu)) {
    gpu = dice.pick(all_gpus);
  }
  return gpu;
}

/// The first error of each line, or "". Blank lines keep an error from swallowing the next case.
std::vector<std::string> llvm_errors(std::span<const std::string> lines, Gpu gpu) {
  // LLVM 22 no longer knows gfx940 and gfx941, which have the instructions of gfx942.
  const Gpu known = gpu == Gpu::gfx940 || gpu == Gpu::gfx941 ? Gpu::gfx942 : gpu;
  const CommandResult result =
      run_command({"llvm-mc-22", "-triple=amdgcn-amd-amdhsa",
                   fmt::format("-mcpu={}", to_string(known)), "-filetype=null"},
                  join(lines, "\n\n") + "\n");
  if (result.status != 0 && result.status != 1) {
    if (lines.size() == 1) {
      return {"it crashes"};
    }
    auto errors = llvm_errors(lines.first(lines.size() / 2), gpu);
    const auto rest = llvm_errors(lines.subspan(lines.size() / 2), gpu);
    errors.insert(errors.end(), rest.begin(), rest.end());
    return errors;
  }
  std::vector<std::string> errors(lines.size());
  for (std::string_view line : split(result.err, '\n')) {
    const std::string_view message = cut(line, ": error: ");
    if (!message.empty() && remove_prefix(line, "<stdin>:")) {
      cut(line, ":");
      std::string& error = errors.at((*parse_number<std::size_t>(line) - 1) / 2);
      error = error.empty() ? message : error;
    }
  }
  return errors;
}

std::string our_error(const Case& one) {
  try {
    const auto verdict = amdgcn::match(amdgcn::read_instruction(one.text), one.gpu);
    return verdict.match ? "" : verdict.complaint.value().message;
  } catch (const Error& error) {
    return error.what();
  }
}

void record(Tally& tally, const Case& one, const std::string& theirs) {
  const std::string ours = our_error(one);
  ++tally.lines;
  tally.refused += theirs.empty() ? 0 : 1;
  if (ours.empty() != theirs.empty() || (ours.empty() ? one.must_fail : one.must_pass)) {
    tally.disagreements.push_back(
        fmt::format("{}: {} ## llvm-mc: {} ## match: {}", to_string(one.gpu), one.text,
                    theirs.empty() ? "accepts" : theirs, ours.empty() ? "accepts" : ours));
  }
}

}  // namespace

std::vector<Case> example_cases(std::uint64_t seed, int stride) {
  Dice dice(seed);
  std::vector<Case> cases;
  for (const Form& form : forms()) {
    if (!dice.one_in(stride)) {
      continue;
    }
    for (const Gpu gpu : all_gpus) {
      const bool has_form = form.gpus.has(gpu);
      // Another form of the same name may rightly take the line.
      const bool has_name = std::ranges::any_of(forms_spelled(form.spelling),
                                                [&](const Form& one) { return one.gpus.has(gpu); });
      const Line line = example_of(form, has_form ? gpu : gpu_of(form, dice), dice);
      cases.push_back({line.text(), gpu, has_form, !has_name});
    }
  }
  return cases;
}

std::vector<Case> near_miss_cases(std::uint64_t seed, int count) {
  // By shape, so that hundreds of like comparisons do not crowd out the odd instructions.
  std::map<const Shape*, std::size_t> index_of;
  std::vector<std::vector<const Form*>> by_shape;
  for (const Form& form : forms()) {
    const auto [entry, is_new] = index_of.try_emplace(form.shape, by_shape.size());
    by_shape.resize(by_shape.size() + (is_new ? 1 : 0));
    by_shape[entry->second].push_back(&form);
  }
  Dice dice(seed);
  std::vector<Case> cases;
  while (std::ssize(cases) < count) {
    const Form& form = *dice.pick(dice.pick(by_shape));
    const Gpu gpu = gpu_of(form, dice);
    const Line line = near_miss_of(example_of(form, gpu, dice), dice);
    cases.push_back({line.text(), dice.one_in(10) ? dice.pick(all_gpus) : gpu});
  }
  return cases;
}

Tally judge(const std::vector<Case>& cases) {
  Tally tally;
  for (const Gpu gpu : all_gpus) {
    std::vector<const Case*> batch;
    std::vector<std::string> lines;
    for (const Case& one : cases) {
      if (one.gpu == gpu) {
        batch.push_back(&one);
        lines.push_back(one.text);
      }
    }
    const auto errors = llvm_errors(lines, gpu);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      record(tally, *batch[index], errors[index]);
    }
  }
  return tally;
}

}  // namespace warpsmith::test::amdgcn_sweep
