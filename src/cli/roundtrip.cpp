#include <algorithm>

#include "cli/common.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::cli {
namespace {

void roundtrip_file(const std::string& path) {
  const Input input = read_ptx(path);
  const std::string emitted = ptx::emit(ptx::parse(input.text, input.name));
  if (emitted != input.text) {
    const auto offset = std::ranges::mismatch(input.text, emitted).in1 - input.text.begin();
    throw Error(SyntaxTree(input.name, input.text)
                    .diagnose_offset(static_cast<std::size_t>(offset), "roundtrip",
                                     "the emitted text differs from here on"));
  }
}

}  // namespace

int roundtrip(const std::vector<std::string>& paths) {
  Tally tally;
  for (const std::string& file : ptx_files(paths)) {
    try {
      roundtrip_file(file);
      tally.pass();
    } catch (const Error& error) {
      tally.fail(error);
    }
  }
  return tally.finish();
}

}  // namespace warpsmith::cli
