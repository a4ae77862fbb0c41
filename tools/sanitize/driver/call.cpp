#include "sanitize/driver/call.hpp"

#include <mutex>
#include <new>
#include <string_view>
#include <vector>

#include <pthread.h>

#include "sanitize/driver/call_site.hpp"
#include "sanitize/driver/session.hpp"

namespace warpsmith::sanitize {
namespace {

struct PendingFinding {
  Diagnostic finding;
  bool is_fatal;
};

struct CallUnderWay {
  const Call& call;
  std::vector<PendingFinding> findings = {};
};

thread_local CallUnderWay* under_way = nullptr;

std::mutex call_mutex;

// A child must not inherit the lock from a thread that it does not have.
[[gnu::constructor]] void lock_across_forks() {
  const auto unlock = [] {
    call_mutex.unlock();
  };
  pthread_atfork([] { call_mutex.lock(); }, unlock, unlock);
}

Result result_of(const std::function<void()>& body) {
  const std::scoped_lock lock(call_mutex);
  try {
    body();
    return error::none;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const Misuse& misuse) {
    report(misuse.diagnostic());
    return misuse.code;
  } catch (const Error& failure) {
    report(failure.diagnostic());
    return failure.category() == Category::input ? error::invalid_value : error::unknown;
  } catch (const std::bad_alloc&) {
    report_fatal({FindingKind::limit, "the host has run out of memory"});
    return error::out_of_memory;
  } catch (const std::exception& failure) {
    report_fatal({FindingKind::unavailable, failure.what()});
    return error::unknown;
  }
}

// "cuMemFree" for "cuMemFree_v2", as the program spells it.
std::string name_in_source(std::string_view symbol) {
  if (symbol == "__cudaLaunchKernel") {
    return "the launch";
  }
  return std::string(symbol.substr(0, symbol.rfind("_v")));
}

// It runs with no lock, because finding the caller takes the loader's, which a thread holds while
// it registers a library's kernels.
void deliver(CallUnderWay& state, Result result) {
  const std::string name = name_in_source(state.call.name);
  const CallSite site(name);
  const Reporter reporter(settings());
  for (auto& [finding, is_fatal] : state.findings) {
    site.add_to(finding);
    if (result != error::none) {
      const ErrorNames& names = *find_error(result);
      finding.notes.push_back(name + " returned " +
                              (state.call.api == Api::driver ? names.driver : names.runtime));
    }
    if (is_fatal) {
      reporter.fatal_finding(finding);
    } else {
      reporter.finding(finding);
    }
  }
}

}  // namespace

Result run_call(const Call& call, const std::function<void()>& body) noexcept {
  CallUnderWay state = {call};
  under_way = &state;
  Result result = result_of(body);
  under_way = nullptr;
  if (call.api == Api::runtime && result != error::none && result != error::not_ready) {
    last_error() = result;
  } else if (result != error::none && find_error(result)->driver == nullptr) {
    result = result == error::invalid_function ? error::invalid_handle : error::invalid_value;
  }
  if (!state.findings.empty()) {
    deliver(state, result);
  }
  return result;
}

Result refuse_call(const Call& call) noexcept {
  return run_call(call, [&] { fail_unsupported(name_in_source(call.name)); });
}

const Call& current_call() {
  return under_way->call;
}

Result& last_error() {
  thread_local Result last = error::none;
  return last;
}

void report(const Diagnostic& finding) {
  under_way->findings.push_back({finding, false});
}

void report_fatal(const Diagnostic& finding) {
  under_way->findings.push_back({finding, true});
}

void run_unlocked(const std::function<void()>& wait) {
  call_mutex.unlock();
  try {
    wait();
  } catch (...) {
    call_mutex.lock();
    throw;
  }
  call_mutex.lock();
}

}  // namespace warpsmith::sanitize
