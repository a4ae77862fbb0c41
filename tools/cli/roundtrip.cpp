#include <algorithm>

#include "batch.hpp"
#include "common.hpp"
#include "input.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::cli {
namespace {

void roundtrip_file(const std::string& path, const std::string& target) {
  const Input input = read_assembly(path, target);
  const std::string emitted = input.language == Language::ptx
                                  ? ptx::emit(ptx::parse(input.text, input.name))
                                  : amdgcn::emit(amdgcn::parse(input.text, input.name));
  if (emitted != input.text) {
    const auto offset = std::ranges::mismatch(input.text, emitted).in1 - input.text.begin();
    throw Error(SyntaxTree(input.name, input.text)
                    .diagnose_offset(static_cast<std::size_t>(offset), FindingKind::roundtrip,
                                     "the emitted text differs from here on"));
  }
}

}  // namespace

int roundtrip(const FilesOptions& options) {
  Tally tally;
  const auto examine = [&](const std::string& file) {
    roundtrip_file(file, options.target);
    return std::vector<Diagnostic>();
  };
  run_batch(options.paths, {examine, [&](const auto& /*findings*/) { tally.pass(); },
                            [&](const std::exception& error) { tally.fail(error); }});
  return tally.finish();
}

}  // namespace warpsmith::cli
