#include "sanitize/command/child.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {
namespace {

// A bit for each signal that has yet to be passed on.
std::atomic<std::uint32_t> pending_signals = 0;

void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  // The terminal sends Ctrl-C to the whole process group, so the program already has it.
  if (info->si_code != SI_KERNEL || signal == SIGHUP) {
    pending_signals |= 1U << signal;
  }
}

void only_wake(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {}

bool is_ignored(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

Child::Child(const std::filesystem::path& program, std::vector<std::string> arguments,
             std::vector<std::string> environment) {
  // A handler is reset in the program, whereas an ignored signal stays ignored, as nohup needs.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) {
    if (!is_ignored(signal)) {
      handle(signal, signal == SIGPIPE ? only_wake : pass_on);
    }
  }
  handle(SIGCHLD, only_wake);
  handle(SIGXFSZ, only_wake);  // The command line ignores it, but the program must not.
  const int error = posix_spawn(&process_, program.c_str(), nullptr, nullptr,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  if (error != 0) {
    restore_signals();
    throw Unavailable(fmt::format("cannot run '{}': {}", program.string(),
                                  std::generic_category().message(error)));
  }
}

Child::~Child() {
  if (process_ != 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  restore_signals();
}

std::optional<ChildExit> Child::wait_for(std::chrono::milliseconds time) {
  poll(nullptr, 0, static_cast<int>(time.count()));  // Unlike sleep_for, any signal ends it.
  const std::uint32_t pending = pending_signals.exchange(0);
  for (const auto& [signal, action] : old_actions_) {
    if ((pending & (1U << signal)) != 0) {
      kill(process_, signal);
    }
  }
  int status = 0;
  if (waitpid(process_, &status, WNOHANG) != process_) {
    return std::nullopt;
  }
  process_ = 0;
  if (WIFSIGNALED(status)) {
    return ChildExit{128 + WTERMSIG(status), WTERMSIG(status)};
  }
  return ChildExit{WEXITSTATUS(status)};
}

void Child::handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(signal, &action, &old_actions_[signal]);
}

void Child::restore_signals() {
  for (const auto& [signal, action] : old_actions_) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace warpsmith::sanitize
