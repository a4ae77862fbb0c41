// What every call of either API goes through, and how a function becomes such a call.
//
// The body of a call is an ordinary function with CUDA's parameters. It returns nothing, and fails
// by throwing a `Refusal` or a `Misuse`. Bodies run one at a time, under one lock.
#pragma once

#include <cstdint>
#include <functional>

#include "sanitize/driver/model/errors.hpp"

namespace warpsmith::sanitize {

enum class Api : std::uint8_t { driver, runtime };

struct Call {
  const char* name;
  Api api;
  bool has_per_thread_stream = false;  ///< What the null stream means.
};

Result run_call(const Call& call, const std::function<void()>& body) noexcept;
/// Runs a call that the substitutes lack.
Result refuse_call(const Call& call) noexcept;

/// The call that this thread is in.
const Call& current_call();

/// The runtime's last error in this thread.
Result& last_error();

/// Passes on a finding when the call ends, with the place that the call was made from.
void report(const Diagnostic& finding);
/// The same for an error that `--allow` cannot drop.
void report_fatal(const Diagnostic& finding);

/// Lets other threads' calls run during `wait`.
void run_unlocked(const std::function<void()>& wait);

/// A table that is never destroyed, because a program's static destructors may still make calls.
template <class T>
T& immortal() {
  static T& instance = *new T();
  return instance;
}

template <const Call& call, auto body>
struct Exported;

template <const Call& call, class... Parameters, void (*body)(Parameters...)>
struct Exported<call, body> {
  static Result run(Parameters... arguments) noexcept {
    return run_call(call, [&] { body(arguments...); });
  }
};

}  // namespace warpsmith::sanitize

// An indirect function is the one way to give a template's instance a C name, and so to export a
// body without repeating its parameters. The file that uses these macros defines `this_api`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPSMITH_EXPORT_AS(symbol, name, has_per_thread_stream, body)     \
  constexpr Call call_##symbol = {#name, this_api, has_per_thread_stream}; \
  using Type_##symbol = decltype(Exported<call_##symbol, body>::run);      \
  extern "C" Type_##symbol* resolve_##symbol() {                           \
    return &Exported<call_##symbol, body>::run;                            \
  }                                                                        \
  extern "C" [[gnu::ifunc("resolve_" #symbol)]] Type_##symbol symbol
// NOLINTEND(bugprone-macro-parentheses)

#define WARPSMITH_EXPORT(name, body) WARPSMITH_EXPORT_AS(name, name, false, body)

/// Also exports the name that a program built with `--default-stream per-thread` calls.
#define WARPSMITH_EXPORT_TWINS(name, suffix, body) \
  WARPSMITH_EXPORT(name, body);                    \
  WARPSMITH_EXPORT_AS(name##_##suffix, name, true, body)
