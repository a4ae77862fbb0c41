// The subcommands. Each returns the exit status, or throws; main.cpp alone knows the option parser.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith::cli {

inline constexpr int exit_good = 0;
inline constexpr int exit_input_at_fault = 1;
inline constexpr int exit_usage_or_unavailable = 2;

/// `--allow`, `--deny` and `--findings`, as typed.
struct FindingOptions {
  std::vector<std::string> allowed;
  std::vector<std::string> denied;
  std::string sarif_path;
};

/// `--defsym` and `-I`, as typed.
struct AssemblerOptions {
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
};

struct FilesOptions {
  std::vector<std::string> paths;
  std::string target;
};
int roundtrip(const FilesOptions& options);
int check(const FilesOptions& options, const AssemblerOptions& assembler,
          const FindingOptions& finding_options);

struct FormatOptions {
  std::string path;
  std::string target;
  bool strip = false;
};
int format(const FormatOptions& options);

struct LiftOptions {
  std::string path;
  std::string target;
  bool with_main = false;
};
int lift(const LiftOptions& options, const AssemblerOptions& assembler);

struct IsaOptions {
  std::string name;  ///< If empty, the command lists all names.
  std::string target;
};
int isa(const IsaOptions& options);

/// `--dtype` and `--shape`, as typed. Each is empty if not given.
struct ProblemOptions {
  std::string dtype;
  std::string shape;
};

struct EmitOptions {
  std::string kernel;
  std::string target;
  ProblemOptions problem;
  std::optional<std::size_t> launch;  ///< Counted from 1.
  bool list = false;
  bool signature = false;
};
int emit(const EmitOptions& options);

struct CompileOptions {
  std::string source;
  std::string target;
  std::string output;
  ProblemOptions problem;
  std::vector<std::string> shapes;
  std::size_t choices = 1;
  std::vector<std::string> signature_paths;
  bool text_only = false;
  bool line_info = false;
};
int compile(const CompileOptions& options);

struct InspectArguments {
  std::string source;
  std::string target;
  ProblemOptions problem;
  std::optional<std::uint32_t> threads;
  std::optional<std::uint32_t> shared_bytes;
  std::string ptxas = "ptxas";
  std::string json_path;
  bool with_code = false;
};
int inspect(const InspectArguments& arguments);

struct RunOptions {
  std::vector<std::string> cases;
  std::string device = "cpu";
  CpuOptions cpu;
  bool trace = false;
  std::string thread;  ///< `BLOCK:THREAD` or `THREAD`, as typed.
  bool has_cpu_options = false;
};
int run(const RunOptions& options, const FindingOptions& finding_options);

struct SanitizeOptions {
  std::vector<std::string> command;  ///< The program and its arguments.
  std::string target;
  std::string kernel_pattern;
  CpuOptions cpu;
  std::filesystem::path substitutes;
};
int sanitize_program(const SanitizeOptions& options, const FindingOptions& finding_options);

/// What `bench` and `tune` are told about a bundle, as typed.
struct BundleOptions {
  std::string like;
  std::string entry;
  std::vector<std::string> variants;
  std::vector<std::string> scalars;
  std::vector<std::string> fills;
  std::optional<double> tolerance;
};

struct BenchOptions {
  std::vector<std::string> kernels;
  ProblemOptions problem;
  std::string json_path;
  std::string svg_path;
  std::string tuning_path;
  BundleOptions bundle;
  std::string device;
  bool launch_only = false;
  bool list_only = false;
  bool is_small = false;
};
int benchmark(const BenchOptions& options);

struct LayoutOptions {
  std::string name;
  std::string dtype;
  std::string svg_path;
};
int layout(const LayoutOptions& options);

struct TuneOptions {
  std::string kernel;
  ProblemOptions problem;
  std::vector<std::string> shapes;
  BundleOptions bundle;
  std::string path = "warpsmith-tuning.json";
  std::string json_path;
  std::string device;
  std::optional<std::size_t> most_candidates;
  std::optional<double> seconds;
};
int tune(const TuneOptions& options);

}  // namespace warpsmith::cli
