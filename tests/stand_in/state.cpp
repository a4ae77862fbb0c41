#include "stand_in/state.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace stand_in {
namespace {

int count_holds(const State& of) {
  return of.primaries[0].holds + of.primaries[1].holds;
}

void fail_after(int calls) {
  const std::scoped_lock lock(state().mutex);
  state().calls_before_failure = calls;
  state().failed_function = nullptr;
}

std::uint64_t count_calls(std::string_view part) {
  const std::scoped_lock lock(state().mutex);
  std::uint64_t total = 0;
  for (const auto& [name, count] : state().calls) {
    total += name.find(part) != std::string_view::npos ? count : 0;
  }
  return total;
}

int count_resources() {
  const std::scoped_lock lock(state().mutex);
  const std::size_t held =
      state().objects.size() + state().captures.size() + thread_state().contexts.size();
  return static_cast<int>(held) + count_holds(state()) + thread_state().capture_mode +
         thread_state().amd_gpu;
}

void* create_context(int gpu) {
  return thread_state().contexts.emplace_back(new FakeContext{gpu, 1});
}

void destroy_context(void* handle) {
  const std::unique_ptr<FakeContext> destroyed(static_cast<FakeContext*>(handle));
  state().queue.finish_all(*destroyed);
  require_no_objects_in(*destroyed);
  std::erase(thread_state().contexts, destroyed.get());
}

}  // namespace

extern "C" constexpr Controls stand_in_controls = {
    fail_after,      [] { return state().failed_function; },           count_calls,
    count_resources, []() -> void* { return state().launch_context; }, create_context,
    destroy_context};

State::~State() {
  require(objects.empty() && count_holds(*this) == 0,
          "everything is freed before the process ends");
}

State& state() {
  static State instance;
  return instance;
}

// It outlasts the thread's own objects, because a static one's destructor may call the driver.
ThreadState& thread_state() {
  static thread_local ThreadState* own = nullptr;
  if (own == nullptr) {
    const std::scoped_lock lock(state().mutex);
    own = &state().threads.emplace_back();
  }
  return *own;
}

FakeContext& context() {
  const std::vector<FakeContext*>& stack = thread_state().contexts;
  require(!stack.empty() && stack.back()->holds > 0, "a live context is current");
  return *stack.back();
}

bool counts_and_fails(const char* name) {
  if (thread_state().outer_function != nullptr) {
    name = thread_state().outer_function;
  }
  ++state().calls[name];
  const bool fails = state().calls_before_failure == 0;
  if (state().calls_before_failure >= 0) {
    --state().calls_before_failure;
  }
  if (fails) {
    state().failed_function = name;
  }
  return fails;
}

void require(bool holds, const char* rule) {
  if (!holds) {
    std::fprintf(stderr, "stand-in driver: broken rule: %s\n", rule);
    std::abort();
  }
}

Result result_of(const std::function<Result()>& body) {
  try {
    return body();
  } catch (const model::Refusal& refusal) {
    return refusal.code;
  } catch (const model::Misuse& misuse) {
    require(false, misuse.what());
    return misuse.code;
  }
}

bool has_capture() {
  return std::ranges::any_of(state().captures, [](const auto& capture) {
    return state().objects.at(capture.first).context == &context();
  });
}

bool has_blocking_capture() {
  return std::ranges::any_of(state().captures, [](const auto& capture) {
    return state().objects.at(capture.first).context == &context() &&
           static_cast<const FakeStream*>(capture.first)->is_blocking;
  });
}

void require_safe_from_capture() {
  require(state().captures.empty() || thread_state().capture_mode == warpsmith::capture_relaxed,
          "nothing is allocated, loaded, waited for or freed during a capture that is not relaxed");
}

void require_object(void* handle) {
  require(state().objects.contains(handle), "a handle is alive");
  require(state().objects[handle].context == &context(), "a handle is used in its own context");
}

void require_stream(void* stream) {
  if (stream != nullptr) {
    require_object(stream);
  } else {
    context();
    require(!has_blocking_capture(),
            "the default stream is not used while a blocking one is captured");
  }
}

void require_no_objects_in(const FakeContext& context) {
  require(std::ranges::none_of(state().objects,
                               [&](const auto& entry) { return entry.second.context == &context; }),
          "nothing outlives its context");
}

void destroy(void* handle) {
  require_object(handle);
  state().objects.erase(handle);
}

void submit(void* stream, double microseconds, std::function<void()> work) {
  const std::scoped_lock lock(state().mutex);
  if (state().captures.contains(stream)) {
    state().captures[stream].push_back({microseconds, std::move(work)});
  } else {
    state().clock += microseconds;
    if (work) {
      state().queue.push(stream, std::move(work));
    }
  }
}

void submit_fault(void* stream) {
  submit(stream, 100, [faulty = &context()] { faulty->fault = illegal_address; });
}

bool submits_as_asked(void* stream, const std::string& kernel) {
  if (kernel == setting("STAND_IN_HANGS_IN")) {
    submit(stream, 100, [] { std::this_thread::sleep_for(std::chrono::hours(24)); });
  } else if (kernel == setting("STAND_IN_FAULTS_IN")) {
    submit_fault(stream);
  } else if (drops_launches()) {
    submit(stream, 100, {});
  } else {
    return false;
  }
  return true;
}

void submit_launch(void* stream, const warpsmith::Function& function,
                   const warpsmith::LaunchConfig& config, model::LaunchArguments arguments) {
  submit(stream, 100, [function, config, arguments = std::move(arguments)] {
    state().device.borrow_stream(nullptr).launch(function, config, model::parameters_of(arguments));
  });
}

}  // namespace stand_in
