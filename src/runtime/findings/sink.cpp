#include "runtime/findings/sink.hpp"

#include <cstdio>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace warpsmith {

/// Passes each warning to a handler, unless it has already passed one with the same text.
class WarningChannel {
 public:
  explicit WarningChannel(WarningHandler handler) : handler_(std::move(handler)) {}

  void send(const Diagnostic& warning) {
    std::unique_lock lock(mutex_);
    if (sent_.insert(to_string(warning)).second) {
      lock.unlock();
      handler_(warning);
    }
  }

 private:
  WarningHandler handler_;
  std::mutex mutex_;
  std::set<std::string> sent_;
};

namespace {

void print_warning(const Diagnostic& warning) {
  std::fputs(("warpsmith: " + to_string(warning) + "\n").c_str(), stderr);
}

struct ProcessSettings {
  std::mutex mutex;
  std::shared_ptr<WarningChannel> warnings = std::make_shared<WarningChannel>(print_warning);
  FindingRules rules;
};

// This is never destroyed, because another thread may still load a module while the process exits.
ProcessSettings& process_settings() {
  static ProcessSettings& instance = *new ProcessSettings;
  return instance;
}

std::shared_ptr<WarningChannel> process_warnings() {
  const std::scoped_lock lock(process_settings().mutex);
  return process_settings().warnings;
}

}  // namespace

void set_warning_handler(WarningHandler handler) {
  auto warnings = std::make_shared<WarningChannel>(handler ? std::move(handler) : print_warning);
  const std::scoped_lock lock(process_settings().mutex);
  process_settings().warnings.swap(warnings);
}

FindingRules set_finding_rules(FindingRules rules) {
  const std::scoped_lock lock(process_settings().mutex);
  return std::exchange(process_settings().rules, std::move(rules));
}

FindingSink::FindingSink(const ModuleOptions& options)
    : rules_(options.rules),
      warnings_(options.warn ? std::make_shared<WarningChannel>(options.warn) : nullptr) {}

FindingRules FindingSink::rules() const {
  if (rules_) {
    return *rules_;
  }
  const std::scoped_lock lock(process_settings().mutex);
  return process_settings().rules;
}

void FindingSink::report(const Diagnostic& finding) const {
  const std::optional<Diagnostic> kept = rules().apply(finding);
  if (!kept) {
    return;
  }
  if (kept->severity == Severity::error) {
    throw Error(*kept);
  }
  (warnings_ ? warnings_ : process_warnings())->send(*kept);
}

}  // namespace warpsmith
