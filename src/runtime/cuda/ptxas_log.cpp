// ptxas k.ptx, line 17; warning : Advisory: '.multicast::cluster' modifier on instruction ...
// ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to ...
// ptxas info    : Function properties for gemm
//     24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads
// ptxas info    : Used 168 registers, used 1 barriers, 24 bytes cumulative stack size
#include "runtime/cuda/ptxas_log.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::optional<std::uint32_t> count_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view before = line.substr(0, end);
  return parse_number<std::uint32_t>(before.substr(before.rfind(' ') + 1));
}

std::string_view word_after(std::string_view line, std::string_view mark) {
  const std::string_view rest = cut(line, mark);
  return rest.substr(0, rest.find_first_of(" ;'"));
}

void read_usage(std::string_view line, FunctionUsage& function) {
  if (const std::optional<std::uint32_t> frame = count_before(line, " bytes stack frame")) {
    function.stack_bytes = *frame;
    function.spill_store_bytes = count_before(line, " bytes spill stores").value_or(0);
    function.spill_load_bytes = count_before(line, " bytes spill loads").value_or(0);
  } else if (const std::optional<std::uint32_t> registers = count_before(line, " registers")) {
    const std::uint32_t with_calls = count_before(line, " bytes cumulative stack").value_or(0);
    function.stack_bytes = std::max(function.stack_bytes, with_calls);
    function.registers = *registers;
    function.shared_bytes = count_before(line, " bytes smem").value_or(0);
    function.barriers = count_before(line, " barriers");
  }
}

std::optional<PtxasMessage> read_message(std::string_view line) {
  std::string_view heading = line;
  std::string_view text = trim(cut(heading, ": "));
  PtxasMessage message;
  if (text.starts_with("(C")) {
    std::string_view code = text.substr(1);
    text = trim(cut(code, ")"));
    message.code = code;
  }
  message.is_loss =
      message.code.starts_with("C75") || text.starts_with("Potential Performance Loss");
  if (!message.is_loss && !trim(heading).ends_with("warning") && !text.starts_with("Advisory")) {
    return std::nullopt;
  }
  message.text = text;
  message.line = parse_number<int>(word_after(line, " line ")).value_or(0);
  message.function = word_after(text, " function '");
  return message;
}

}  // namespace

PtxasLog read_ptxas_log(std::string_view log) {
  PtxasLog read;
  for (const std::string_view untrimmed : split(log, '\n')) {
    const std::string_view line = trim(untrimmed);
    const std::string_view function = word_after(line, "Function properties for ");
    if (const std::optional<PtxasMessage> message = read_message(line)) {
      read.messages.push_back(*message);
    } else if (!function.empty()) {
      read.functions.push_back({std::string(function)});
    } else if (!read.functions.empty()) {
      read_usage(line, read.functions.back());
    }
  }
  return read;
}

std::string describe_spills(const FunctionUsage& function) {
  return fmt::format(
      "'{}' spills registers to local memory: {} bytes spill stores, {} bytes spill loads",
      function.name, function.spill_store_bytes, function.spill_load_bytes);
}

}  // namespace warpsmith
