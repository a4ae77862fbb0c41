// Reads the verbose log of `ptxas`, or of the driver's compiler, which has the same form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

/// A warning, an advisory, or a report of lost speed.
struct PtxasMessage {
  std::string code;  ///< Such as "C7515", or empty.
  std::string text;
  bool is_loss = false;
  int line = 0;               ///< In the PTX, or 0 if the message names none.
  std::string function = {};  ///< Empty if the message names none.
};

struct FunctionUsage {
  bool spills() const { return spill_store_bytes > 0 || spill_load_bytes > 0; }

  std::string name;
  std::uint32_t stack_bytes = 0;
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;

  // The log has these only for a kernel, and the barriers only in newer releases.
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::optional<std::uint32_t> barriers = {};
};

struct PtxasLog {
  std::vector<PtxasMessage> messages;
  std::vector<FunctionUsage> functions;
};

PtxasLog read_ptxas_log(std::string_view log);

std::string describe_spills(const FunctionUsage& function);

}  // namespace warpsmith
