#include "batch.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;
using Findings = std::vector<Diagnostic>;

constexpr std::chrono::seconds progress_interval(2);

// Checking takes many times a file's size in memory, so many cores must not mean many large files.
class SizeBudget {
 public:
  void take(std::uintmax_t bytes) {
    constexpr std::uintmax_t most_bytes = std::uintmax_t{128} << 20U;
    std::unique_lock lock(mutex_);
    has_shrunk_.wait(lock, [&] { return bytes_ == 0 || bytes_ + bytes <= most_bytes; });
    bytes_ += bytes;
  }

  void give_back(std::uintmax_t bytes) {
    const std::scoped_lock lock(mutex_);
    bytes_ -= bytes;
    has_shrunk_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_shrunk_;
  std::uintmax_t bytes_ = 0;
};

// Examines the files on every core, and hands out the results in order.
class Examiner {
 public:
  Examiner(const std::vector<fs::path>& files, const BatchWork& work) : files_(files) {
    for (const fs::path& file : files) {
      tasks_.emplace_back([&work, &file] { return work.examine(file.string()); });
      results_.push_back(tasks_.back().get_future());
    }
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    while (files.size() > 1 && threads_.size() < std::min(cores, files.size())) {
      threads_.emplace_back([this](const std::stop_token& stop) { examine_the_rest(stop); });
    }
  }

  Findings result_of(std::size_t index) {
    if (threads_.empty()) {
      tasks_[index]();
    }
    while (!threads_.empty() && !is_ready_before_progress(index)) {
      print_error(fmt::format("warpsmith: {} of {} files done", done_.load(), files_.size()));
      next_progress_ = std::chrono::steady_clock::now() + progress_interval;
    }
    return results_[index].get();
  }

 private:
  bool is_ready_before_progress(std::size_t index) const {
    return std::chrono::steady_clock::now() < next_progress_ &&
           results_[index].wait_until(next_progress_) == std::future_status::ready;
  }

  void examine_the_rest(const std::stop_token& stop) {
    for (std::size_t index = next_++; index < files_.size() && !stop.stop_requested();
         index = next_++) {
      std::error_code unknown;
      const std::uintmax_t size = fs::file_size(files_[index], unknown);
      const std::uintmax_t bytes = unknown ? 0 : size;
      budget_.take(bytes);
      tasks_[index]();
      budget_.give_back(bytes);
      ++done_;
    }
  }

  const std::vector<fs::path>& files_;
  std::vector<std::packaged_task<Findings()>> tasks_;
  std::vector<std::future<Findings>> results_;
  SizeBudget budget_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::chrono::steady_clock::time_point next_progress_ =
      std::chrono::steady_clock::now() + progress_interval;
  std::vector<std::jthread> threads_;  // Last, so that they end before the rest is destroyed.
};

class KindSummary {
 public:
  void add_file(const Findings& findings) {
    std::set<std::string_view> kinds;
    for (const Diagnostic& finding : findings) {
      Counts& counts = counts_[to_string(finding.kind)];
      ++(finding.severity == Severity::error ? counts.errors : counts.warnings);
      counts.files += kinds.insert(to_string(finding.kind)).second ? 1 : 0;
    }
  }

  void add_file(const std::exception& error) { add_file(Findings{diagnostic_of(error)}); }

  void print() const {
    for (const auto& [kind, counts] : counts_) {
      fmt::print("  {:<14}{}, {}, in {}\n", kind, count_of(counts.errors, "error"),
                 count_of(counts.warnings, "warning"), count_of(counts.files, "file"));
    }
  }

 private:
  struct Counts {
    std::size_t errors = 0;
    std::size_t warnings = 0;
    std::size_t files = 0;
  };

  std::map<std::string_view, Counts> counts_;
};

bool is_folder(const std::string& path) {
  std::error_code missing;
  return path != "-" && fs::is_directory(path, missing);
}

FolderContents assembly_files_at(const std::string& path) {
  if (!is_folder(path)) {
    return {{path}, {}};
  }
  FolderContents found = walk_folder(
      path, [](const fs::path& file) { return language_of_file(file.string()).has_value(); });
  if (found.files.empty() && found.failures.empty()) {
    found.failures.emplace_back(fmt::format("there is no .ptx or .s file in '{}'", path));
  }
  return found;
}

}  // namespace

std::size_t run_batch(const std::vector<std::string>& paths, const BatchWork& work) {
  KindSummary summary;
  const auto fail = [&](const std::exception& error) {
    summary.add_file(error);
    work.fail(error);
  };
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    const FolderContents found = assembly_files_at(path);
    std::ranges::for_each(found.failures, fail);
    files.insert(files.end(), found.files.begin(), found.files.end());
  }
  Examiner examiner(files, work);
  for (std::size_t index = 0; index < files.size(); ++index) {
    try {
      const Findings findings = examiner.result_of(index);
      summary.add_file(findings);
      work.finish(findings);
    } catch (const std::exception& error) {
      fail(error);
    }
  }
  if (paths.size() > 1 || std::ranges::any_of(paths, is_folder)) {
    summary.print();
  }
  return files.size();
}

}  // namespace warpsmith::cli
