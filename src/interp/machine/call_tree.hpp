// Numbers the chains of calls that a kernel's threads have made, so that an access can remember how
// its thread got there.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace warpsmith::interp {

enum class Calls : std::uint16_t { none };

/// What the record of an access has room for.
inline constexpr unsigned step_bits = 22;
inline constexpr unsigned calls_bits = 14;

/// An instruction, and the calls that lead to its function.
struct CodePoint {
  CodePoint(std::uint32_t step, Calls calls = Calls::none) : step(step), calls(calls) {}

  friend auto operator<=>(const CodePoint&, const CodePoint&) = default;

  std::uint32_t step;
  Calls calls;
};

/// Any thread may use it.
class CallTree {
 public:
  /// The chain that ends with this call. A recursive call gets the chain of its first occurrence,
  /// and `none` is returned once the numbers have run out.
  Calls after(CodePoint call);
  /// The steps of a chain's calls, innermost first.
  std::vector<std::uint32_t> steps_of(Calls calls) const;

 private:
  const CodePoint& last_of(Calls calls) const {
    return last_calls_.at(static_cast<std::size_t>(calls) - 1);
  }

  mutable std::mutex mutex_;
  std::map<CodePoint, Calls> chains_;
  std::vector<CodePoint> last_calls_;
};

}  // namespace warpsmith::interp
