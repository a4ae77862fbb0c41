#include "warpsmith/support/cpu_options.hpp"

#include <utility>

namespace warpsmith {

KernelFault::KernelFault(std::vector<Diagnostic> findings) : Error(findings.at(0)) {
  std::string text;
  for (const Diagnostic& finding : findings) {
    text.append(text.empty() ? "" : "\n").append(to_string(finding));
  }
  report_ = std::make_shared<const Report>(Report{std::move(findings), std::move(text)});
}

}  // namespace warpsmith
