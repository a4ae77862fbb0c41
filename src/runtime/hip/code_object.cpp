#include "runtime/hip/code_object.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "runtime/hip/assembler.hpp"
#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// Extracts the features from a target such as `"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"`.
std::vector<std::string> features_in(std::string_view operand) {
  std::string_view quoted = cut(operand, "\"");
  cut(quoted, "\"");
  std::vector<std::string> features;
  for (const std::string_view feature : split(cut(quoted, ":"), ':')) {
    if (!feature.empty()) {
      features.emplace_back(feature);
    }
  }
  return features;
}

// An assembler must be told the target's features beforehand. The code object's version becomes an
// option too, because before LLVM 18 it has no directive. Every line keeps its number.
AssemblyJob job_of(std::string_view text, const std::string& target) {
  AssemblyJob job = {"", target};
  remove_prefix(text, byte_order_mark);
  for (std::string_view line : split(text, '\n')) {
    std::string_view rest = trim(line);
    if (remove_prefix(rest, ".amdgcn_target")) {
      job.features = features_in(rest);
    } else if (remove_prefix(rest, ".amdhsa_code_object_version")) {
      if (const auto version = parse_number<int>(trim(rest.substr(0, rest.find_first_of(";/"))))) {
        job.code_object_version = *version;
        line = "";
      }
    }
    job.text.append(line).push_back('\n');
  }
  return job;
}

// Returns the same job with no code, to distinguish an outdated assembler from faulty text.
AssemblyJob probe_for(AssemblyJob job) {
  job.features.clear();
  job.text = fmt::format(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n", job.target);
  return job;
}

std::string first_line(std::string_view log) {
  log = trim(log);
  return std::string(log.substr(0, log.find('\n')));
}

// Parses "FILE:22:3: error: MESSAGE", where the file is the assembler's own copy.
bool locate(std::string_view line, Diagnostic& failure) {
  const std::string_view message = cut(line, ": error: ");
  const std::vector<std::string_view> place = split(line, ':');
  if (message.empty() || place.size() < 3) {
    return false;
  }
  failure.message = message;
  failure.line = parse_number<int>(place[place.size() - 2]).value_or(0);
  failure.column = parse_number<int>(place.back()).value_or(0);
  return true;
}

Diagnostic refusal(const Assembler& assembler, const std::string& log, const std::string& text,
                   const std::string& name) {
  Diagnostic failure = {FindingKind::assembler, "this module was refused", name};
  failure.notes = {"the assembler is " + assembler.name};
  const std::vector<std::string_view> lines = split(trim(log), '\n');
  if (std::ranges::none_of(lines, [&](std::string_view line) { return locate(line, failure); })) {
    failure.notes.insert(failure.notes.end(), lines.begin(), lines.end());
  }
  const std::vector<std::string_view> source = split(text, '\n');
  if (failure.line >= 1 && failure.line <= std::ssize(source)) {
    failure.source_line = source[failure.line - 1];
  }
  return failure;
}

using Finder = std::vector<Assembler> (*)();

std::vector<Finder> finders() {
  const char* variable = std::getenv("WARPSMITH_ASSEMBLER");
  const std::string_view chosen = variable != nullptr ? variable : "";
  if (chosen.empty()) {
    return {find_comgr, find_llvm_tools};
  }
  if (chosen != "comgr" && chosen != "llvm") {
    throw Error(FindingKind::usage,
                fmt::format("WARPSMITH_ASSEMBLER must be comgr or llvm, not '{}'", chosen));
  }
  return {chosen == "comgr" ? find_comgr : find_llvm_tools};
}

// Calls `attempt` with each assembler in turn, until one produces a code object.
Assembly first_to_serve(const std::string& target,
                        const std::function<Assembly(const Assembler&)>& attempt) {
  std::vector<std::string> tried;
  for (const Finder find : finders()) {
    try {
      for (const Assembler& assembler : find()) {
        Assembly assembly = attempt(assembler);
        if (!assembly.code_object.empty()) {
          return assembly;
        }
        tried.push_back(assembler.name + ": " + first_line(assembly.log));
      }
    } catch (const Unavailable& error) {
      tried.push_back(error.diagnostic().message);
    }
  }
  throw Unavailable(
      fmt::format("no assembler was found for {}; install ROCm, or LLVM with lld\n  {}", target,
                  join(tried, "\n  ")));
}

}  // namespace

std::string amdgcn_assembler_version(const std::string& target) {
  std::string version;
  first_to_serve(target, [&](const Assembler& assembler) {
    version = assembler.version();
    return assembler.assemble(probe_for({"", target}));
  });
  return version;
}

std::string make_code_object(const std::string& text, const std::string& name,
                             const std::string& target, bool line_info) {
  AssemblyJob job = job_of(text, target);
  job.line_info = line_info;
  const auto attempt = [&](const Assembler& assembler) {
    Assembly assembly = assembler.assemble(job);
    if (assembly.code_object.empty() && !assembler.assemble(probe_for(job)).code_object.empty()) {
      throw Error(refusal(assembler, assembly.log, text, name));
    }
    return assembly;
  };
  return first_to_serve(target, attempt).code_object;
}

}  // namespace warpsmith
