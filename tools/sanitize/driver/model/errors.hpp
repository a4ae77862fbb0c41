// The error codes of CUDA. The driver and the runtime give one error the same number.
#pragma once

#include <span>
#include <string>
#include <utility>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {

using Result = int;

namespace error {
inline constexpr Result none = 0;
inline constexpr Result invalid_value = 1;
inline constexpr Result out_of_memory = 2;
inline constexpr Result not_initialized = 3;
inline constexpr Result invalid_configuration = 9;
inline constexpr Result invalid_pitch = 12;
inline constexpr Result invalid_symbol = 13;
inline constexpr Result invalid_direction = 21;
inline constexpr Result missing_configuration = 52;
inline constexpr Result invalid_function = 98;
inline constexpr Result invalid_device = 101;
inline constexpr Result invalid_image = 200;
inline constexpr Result invalid_context = 201;
inline constexpr Result no_binary = 209;
inline constexpr Result unsupported_limit = 215;
inline constexpr Result invalid_ptx = 218;
inline constexpr Result file_not_found = 301;
inline constexpr Result invalid_handle = 400;
inline constexpr Result illegal_state = 401;
inline constexpr Result not_found = 500;
inline constexpr Result not_ready = 600;
inline constexpr Result illegal_address = 700;
inline constexpr Result launch_timeout = 702;
inline constexpr Result context_destroyed = 709;
inline constexpr Result assertion = 710;
inline constexpr Result already_registered = 712;
inline constexpr Result not_registered = 713;
inline constexpr Result illegal_instruction = 715;
inline constexpr Result misaligned_address = 716;
inline constexpr Result launch_failed = 719;
inline constexpr Result cooperative_too_large = 720;
inline constexpr Result not_permitted = 800;
inline constexpr Result not_supported = 801;
inline constexpr Result capture_unsupported = 900;
inline constexpr Result capture_invalidated = 901;
inline constexpr Result capture_merge = 902;
inline constexpr Result capture_unmatched = 903;
inline constexpr Result capture_unjoined = 904;
inline constexpr Result capture_isolation = 905;
inline constexpr Result capture_implicit = 906;
inline constexpr Result captured_event = 907;
inline constexpr Result graph_update_failed = 910;
inline constexpr Result invalid_cluster = 912;
inline constexpr Result unknown = 999;
}  // namespace error

struct ErrorNames {
  Result code;
  const char* driver;  ///< Null for an error that only the runtime has.
  const char* runtime;
  const char* text;
};

std::span<const ErrorNames> known_errors();
/// Null for a code that is not known.
const ErrorNames* find_error(Result code);

/// Ends a call with an error that is only an answer, such as "out of memory" or "not found".
struct Refusal : std::exception {
  explicit Refusal(Result code) : code(code) {}

  Result code;
};

/// Ends a call with an error that is also a finding, because the program is wrong and may well
/// ignore the result.
struct Misuse : Error {
  Misuse(Result code, Diagnostic finding) : Error(std::move(finding)), code(code) {}

  Result code;
};

inline void refuse_unless(bool holds, Result code = error::invalid_value) {
  if (!holds) {
    throw Refusal(code);
  }
}

[[noreturn]] void fail_misuse(Result code, const std::string& message,
                              FindingKind kind = FindingKind::argument);
/// `feature` is something that a GPU has, such as "a copy to a CUDA array".
[[noreturn]] void fail_unsupported(const std::string& feature);

/// Stores one of a call's results.
template <class T, class V>
void store(T* result, const V& value) {
  refuse_unless(result != nullptr);
  *result = static_cast<T>(value);
}

/// The same for a result that the caller may decline, by passing null.
template <class T, class V>
void store_if_wanted(T* result, const V& value) {
  if (result != nullptr) {
    store(result, value);
  }
}

/// The same for a result whose type depends on what was asked for.
template <class T>
void store_as(void* result, const T& value) {
  store(static_cast<T*>(result), value);
}

/// The bodies of cuGetErrorName and cuGetErrorString.
void get_error_name(Result code, const char** name);
void get_error_text(Result code, const char** text);

}  // namespace warpsmith::sanitize
