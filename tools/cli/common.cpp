#include "common.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "input.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/ptx/target.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::cli {

void fail_usage(std::string message) {
  throw Error(FindingKind::usage, std::move(message));
}

void print_error(const std::string& line) {
  std::fflush(stdout);
  const std::string text = line + "\n";
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void note(const std::string& message) {
  print_error("warpsmith: note: " + message);
}

Diagnostic diagnostic_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {FindingKind::limit, "there is not enough memory for this input"};
  }
  const auto* own = dynamic_cast<const Error*>(&error);
  return own != nullptr ? own->diagnostic() : Diagnostic{FindingKind::unavailable, error.what()};
}

int report(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return report(Error(diagnostic_of(error)));
  }
  const auto* own = dynamic_cast<const Error*>(&error);
  if (own == nullptr) {
    print_error(fmt::format("warpsmith: error: {}", error.what()));
    return exit_usage_or_unavailable;
  }
  const Diagnostic& diagnostic = own->diagnostic();
  print_error(fmt::format("{}{}", diagnostic.file.empty() ? "warpsmith: " : "", error.what()));
  const bool is_unavailable = own->category() == Category::unavailable;
  return is_unavailable ? exit_usage_or_unavailable : exit_input_at_fault;
}

void require_separate_files(const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_output = [&](const std::string& path) {
      return !path.empty() && is_same_file(*output, path);
    };
    if (const auto input = std::ranges::find_if(inputs, is_output); input != inputs.end()) {
      fail_usage(fmt::format("the output '{}' would replace its input '{}'", *output, *input));
    }
    if (const auto other = std::find_if(outputs.begin(), output, is_output); other != output) {
      fail_usage(fmt::format("the outputs '{}' and '{}' are the same file", *other, *output));
    }
  }
}

bool is_due(const std::string& output, Progress progress) {
  return !output.empty() && (progress == Progress::complete || !is_stream(output));
}

std::optional<Device> find_gpu(const std::string& name, std::string& why_none) {
  if (name.starts_with("cpu")) {
    fail_usage("kernels are timed on a GPU, so --device is cuda or hip");
  }
  if (!name.empty()) {
    return Device::open(name);
  }
  for (const char* kind : {"cuda", "hip"}) {
    try {
      return Device::open(kind);
    } catch (const Unavailable& error) {
      why_none += (why_none.empty() ? "" : "; ") + error.diagnostic().message;
    }
  }
  return std::nullopt;
}

void require_target(const std::string& target) {
  try {
    if (vendor_of(target) == GpuVendor::amd) {
      const amdgcn::ModuleBuilder known(target);  // It also validates any features.
    } else {
      const Target known(target);
    }
  } catch (const Error& error) {
    fail_usage(error.diagnostic().message);
  }
}

void Tally::fail(const std::exception& error) {
  ++failed_;
  status_ = std::max(status_, report(error));
}

int Tally::finish() const {
  fmt::print("{} passed, {} failed\n", passed_, failed_);
  return status_;
}

}  // namespace warpsmith::cli
