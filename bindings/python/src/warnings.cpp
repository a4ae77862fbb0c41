#include "warnings.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "parts.hpp"
#include "warpsmith/runtime/module_options.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

class Collected {
 public:
  bool is_empty() const { return is_empty_; }

  void add(std::string text) {
    const std::scoped_lock lock(mutex_);
    texts_.push_back(std::move(text));
    is_empty_ = false;
  }

  std::optional<std::string> take() {
    const std::scoped_lock lock(mutex_);
    if (texts_.empty()) {
      return std::nullopt;
    }
    std::string text = std::move(texts_.front());
    texts_.pop_front();
    is_empty_ = texts_.empty();
    return text;
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> texts_;
  std::atomic<bool> is_empty_ = true;  // Atomic, so that each launch can check it without the lock.
};

// Never destroyed: a daemon thread may still launch while the process ends.
Collected& collected() {
  static Collected& instance = *new Collected;
  return instance;
}

int issue_pending(void* /*argument*/) {
  try {
    issue_warnings();
    return 0;
  } catch (nb::python_error& error) {
    error.restore();
    return -1;
  }
}

}  // namespace

void start_collecting_warnings() {
  set_warning_handler([](const Diagnostic& warning) { collected().add(to_string(warning)); });
}

void issue_warnings() {
  while (!collected().is_empty()) {
    if (const std::optional<std::string> text = collected().take()) {
      nb::module_::import_("warpsmith._errors").attr("warn")(text_of(*text));
    }
  }
}

void issue_warnings_soon() {
  if (!collected().is_empty()) {
    Py_AddPendingCall(issue_pending, nullptr);
  }
}

}  // namespace warpsmith::python
