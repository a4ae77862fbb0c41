#include "command_line.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "common.hpp"

namespace warpsmith::cli {
namespace {

class CommandLine {
 public:
  explicit CommandLine(const std::filesystem::path& substitutes) {
    sanitize_.substitutes = substitutes;
    app_.set_version_flag("--version", "warpsmith " WARPSMITH_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Run 'warpsmith COMMAND --help' for a command's options.\n\n"
        "The exit status is 0 on success, 1 if the input is invalid or a result is wrong, and 2\n"
        "if the command line is wrong or this machine lacks something that is needed.");
    add_roundtrip();
    add_format();
    add_check();
    add_lift();
    add_isa();
    add_emit();
    add_compile();
    add_inspect();
    add_run();
    add_sanitize();
    add_bench();
    add_tune();
    add_layout();
  }

  int execute(int argc, const char* const* argv) {
    try {
      app_.parse(set_program_aside({argv, argv + argc}), argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? exit_good : exit_usage_or_unavailable;
    }
    if (app_.get_subcommands().empty()) {
      std::fputs(app_.help().c_str(), stderr);
      return exit_usage_or_unavailable;
    }
    return status_;
  }

 private:
  // The parser must not see a program's own arguments, since it would rewrite ones such as "[a,b]".
  // Returns the number of words that are left for it.
  int set_program_aside(const std::vector<std::string>& words) {
    const bool is_sanitize = words.size() > 1 && words[1] == "sanitize";
    const auto dashes = is_sanitize ? std::ranges::find(words, "--") : words.end();
    from_dashes_.assign(dashes, words.end());
    return static_cast<int>(dashes - words.begin());
  }

  // The "--" is optional, so the program may be among the words that the parser did not recognize.
  std::vector<std::string> program_and_arguments(std::vector<std::string> words) const {
    if (!words.empty() && words.front().starts_with('-')) {
      fail_usage("sanitize has no option '" + words.front() + "'");
    }
    words.insert(words.end(), from_dashes_.begin(), from_dashes_.end());
    if (!words.empty() && words.front() == "--") {
      words.erase(words.begin());
    }
    if (words.empty()) {
      fail_usage("name the program to run, as in 'warpsmith sanitize -- ./program'");
    }
    return words;
  }

  static void add_problem(CLI::App& command, ProblemOptions& problem) {
    command.add_option("--dtype", problem.dtype, "The element type, such as f32, f16 or bf16");
    command.add_option(
        "--shape", problem.shape,
        "The problem's sizes, such as 4096x4096x4096 or M=4096,N=4096,K=4096 for a GEMM");
  }

  static void add_target(CLI::App& command, std::string& target) {
    command.add_option(
        "--target", target,
        "The GPU architecture, such as sm_90a or gfx942, for a file that does not name its own");
  }

  void add_files(CLI::App& command) {
    command
        .add_option("PATH", files_.paths,
                    "Files, folders to search for .ptx and .s files, or - for standard input")
        ->required();
    add_target(command, files_.target);
  }

  void add_assembler_options(CLI::App& command) {
    command
        .add_option("--defsym", assembler_.definitions,
                    "For AMDGCN, set a symbol before the first line")
        ->type_name("NAME=INTEGER")
        ->allow_extra_args(false);
    command
        .add_option("-I", assembler_.include_folders,
                    "For AMDGCN, also search this folder for included files")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
  }

  void add_finding_options(CLI::App& command) {
    command
        .add_option("--allow", findings_.allowed,
                    "Drop findings of this kind; with TEXT, only those whose location or kernel "
                    "name contains it")
        ->type_name("KIND[:TEXT]")
        ->allow_extra_args(false);
    command.add_option("--deny", findings_.denied, "Treat warnings of this kind as errors")
        ->type_name("KIND")
        ->allow_extra_args(false);
    command
        .add_option("--findings", findings_.sarif_path,
                    "Also write the findings to this file, as SARIF")
        ->type_name("FILE");
  }

  static void add_schedule_options(CLI::App& command, CpuOptions& cpu) {
    command
        .add_option("--budget", cpu.instruction_budget,
                    "Report an endless loop once a cluster has run this many warp instructions")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    command
        .add_option("--seed", cpu.seed,
                    "Run the warps in a different, repeatable order; 0 runs them in sequence")
        ->check(CLI::NonNegativeNumber);
    command
        .add_option("--threads", cpu.threads,
                    "The host threads that run a launch (default: one for each core, up to 16)")
        ->check(CLI::Range(1, 1024));
  }

  void add_roundtrip() {
    CLI::App& command = *app_.add_subcommand(
        "roundtrip", "Check that parsing and emitting a file reproduces it exactly");
    add_files(command);
    command.callback([this] { status_ = roundtrip(files_); });
  }

  void add_format() {
    CLI::App& command =
        *app_.add_subcommand("fmt", "Print an assembly file in the canonical format");
    command.add_option("FILE", format_.path, "The file, or - for standard input")->required();
    add_target(command, format_.target);
    command.add_flag("--strip", format_.strip, "Remove the comments");
    command.callback([this] { status_ = format(format_); });
  }

  void add_check() {
    CLI::App& command = *app_.add_subcommand(
        "check", "Report errors in assembly files, including missing waits in AMDGCN");
    add_files(command);
    add_assembler_options(command);
    add_finding_options(command);
    command.callback([this] { status_ = check(files_, assembler_, findings_); });
  }

  void add_lift() {
    CLI::App& command =
        *app_.add_subcommand("lift", "Translate an assembly file into builder C++ that emits it");
    command.add_option("FILE", lift_.path, "The file, or - for standard input")->required();
    add_target(command, lift_.target);
    command.add_flag("--main", lift_.with_main, "Add a main function that prints the module");
    add_assembler_options(command);
    command.callback([this] { status_ = lift(lift_, assembler_); });
  }

  void add_isa() {
    CLI::App& command = *app_.add_subcommand(
        "isa", "Describe an instruction, with its operands and its C++ spelling");
    command.add_option("NAME", isa_.name,
                       "An instruction or special register, such as ld, %laneid or v_add_f32; "
                       "without one, all are listed");
    command.add_option("--target", isa_.target,
                       "With an AMD target, such as gfx942, list AMDGCN instead of PTX");
    command.callback([this] { status_ = isa(isa_); });
  }

  void add_emit() {
    CLI::App& command =
        *app_.add_subcommand("emit", "Print the assembly of one of the library's kernels");
    command.add_option("KERNEL", emit_.kernel, "The kernel's name, as --list shows it");
    command.add_option("--target", emit_.target, "The GPU architecture, such as sm_90a or gfx942");
    add_problem(command, emit_.problem);
    command
        .add_option("--launch", emit_.launch,
                    "For a kernel of several launches, which one to print (default: 1)")
        ->check(CLI::PositiveNumber);
    command.add_flag("--list", emit_.list, "List the library's kernels");
    command.add_flag("--signature", emit_.signature,
                     "Print the kernel's signature as JSON, instead of its assembly");
    command.callback([this] { status_ = emit(emit_); });
  }

  void add_compile() {
    CLI::App& command = *app_.add_subcommand(
        "compile", "Compile a kernel ahead of time into a bundle file; this needs no GPU");
    command
        .add_option("SOURCE", compile_.source, "A .ptx or .s file, or the name of a library kernel")
        ->required();
    command
        .add_option("--target", compile_.target, "The GPU architecture, such as sm_90a or gfx942")
        ->required();
    command.add_option("-o,--output", compile_.output, "The bundle to write")->required();
    command.add_option("--dtype", compile_.problem.dtype,
                       "The element type, such as f32, f16 or bf16");
    command
        .add_option("--shape", compile_.shapes,
                    "A problem's sizes; repeat it to bundle a variant for each")
        ->allow_extra_args(false);
    command
        .add_option("--candidates", compile_.choices,
                    "Bundle this many configurations for each problem, for tune to choose among")
        ->check(CLI::PositiveNumber);
    command
        .add_option("--signature", compile_.signature_paths,
                    "A JSON file that describes a kernel's arguments; repeat it for each kernel")
        ->allow_extra_args(false);
    CLI::Option* text_only =
        command.add_flag("--text-only", compile_.text_only,
                         "Store only the assembly text, so that no assembler is needed");
    command.add_flag("--line-info", compile_.line_info, "Include line numbers for a profiler")
        ->excludes(text_only);
    command.callback([this] { status_ = compile(compile_); });
  }

  void add_inspect() {
    CLI::App& command = *app_.add_subcommand(
        "inspect", "Report a kernel's registers, occupancy, loops and losses; this needs no GPU");
    command
        .add_option("SOURCE", inspect_.source,
                    "A .ptx or .s file, a bundle, a launch case, or the name of a library kernel")
        ->required();
    command.add_option("--target", inspect_.target,
                       "The GPU architecture (default: the source's own, or sm_90a for a library "
                       "kernel)");
    add_problem(command, inspect_.problem);
    command
        .add_option("--threads", inspect_.threads,
                    "The threads of a block, for the occupancy (default: what the source says)")
        ->check(CLI::PositiveNumber);
    command
        .add_option("--shared-bytes", inspect_.shared_bytes,
                    "A block's dynamic shared memory (default: what the source says)")
        ->check(CLI::NonNegativeNumber);
    command.add_flag("--sass", inspect_.with_code,
                     "Also list the machine code, with its source lines");
    command
        .add_option("--ptxas", inspect_.ptxas, "The ptxas to run (default: the one on the PATH)")
        ->type_name("PATH");
    command.add_option("--json", inspect_.json_path, "Also write the report to this file, as JSON")
        ->type_name("FILE");
    command.callback([this] { status_ = inspect(inspect_); });
  }

  void add_run() {
    CLI::App& command = *app_.add_subcommand(
        "run", "Run stored launches, find races and deadlocks, and compare outputs");
    command
        .add_option("CASE", run_.cases,
                    "A folder with a kernel and a launch.json, or a folder of such folders")
        ->required();
    command
        .add_option("--device", run_.device,
                    "Where to run: cpu, cpu:TARGET, cuda, cuda:N, hip or hip:N")
        ->capture_default_str();
    add_finding_options(command);
    CLI::App& cpu = *command.add_option_group("CPU device");
    add_schedule_options(cpu, run_.cpu);
    cpu.add_flag("--stats", run_.cpu.stats,
                 "Print the instructions, bank conflicts and memory sectors of each source line");
    CLI::Option* trace =
        cpu.add_flag("--trace", run_.trace, "Print each instruction that one thread runs");
    cpu.add_option(
           "--thread", run_.thread,
           "The thread to trace, as THREAD or BLOCK:THREAD in linear indices (default: 0:0)")
        ->needs(trace);
    cpu.add_flag("--tensor-core-rounding", run_.cpu.tensor_core_rounding,
                 "Truncate the sums of matrix products as an H100 does, instead of rounding");
    command.callback([this, &cpu] {
      run_.has_cpu_options = cpu.count_all() > 0;
      status_ = run(run_, findings_);
    });
  }

  void add_sanitize() {
    CLI::App& command = *app_.add_subcommand(
        "sanitize", "Run a whole CUDA program on the CPU device, and report its kernels' bugs");
    command.prefix_command();
    command.footer(
        "The options are followed by: -- PROGRAM [ARG...]\n\n"
        "Build the program with 'nvcc -cudart shared -lineinfo'. The exit status is 1 if there is\n"
        "an error finding, and otherwise that of the program.");
    command.add_option("--target", sanitize_.target,
                       "The GPU architecture (default: sm_90a, or the one that the program needs)");
    command
        .add_option("--kernel", sanitize_.kernel_pattern,
                    "Check only the kernels whose name matches; the others run unchecked")
        ->type_name("REGEX");
    add_finding_options(command);
    add_schedule_options(command, sanitize_.cpu);
    command.callback([this, &command] {
      sanitize_.command = program_and_arguments(command.remaining());
      status_ = sanitize_program(sanitize_, findings_);
    });
  }

  static CLI::App& add_bundle_options(CLI::App& command, BundleOptions& options) {
    CLI::App& group = *command.add_option_group("Bundles");
    const auto add_repeated = [&](const char* name, auto& values, const char* help) {
      return group.add_option(name, values, help)->allow_extra_args(false);
    };
    CLI::Option* like =
        group
            .add_option("--like", options.like,
                        "Use the reference and the baseline of this library kernel, whose tensors "
                        "the bundle takes")
            ->type_name("KERNEL");
    add_repeated("--scalar", options.scalars, "A scalar's value (default for a float: 1)")
        ->type_name("NAME=VALUE");
    add_repeated("--fill", options.fills,
                 "An input's contents, as VALUE, LEAST:MOST or @FILE; an integer input needs this")
        ->type_name("NAME=FILL")
        ->excludes(like);
    add_repeated("--variant", options.variants, "Use only this variant; repeat it for more")
        ->type_name("NAME");
    group.add_option("--kernel", options.entry, "The kernel, if the bundle has several")
        ->type_name("NAME");
    return group;
  }

  void add_bench() {
    CLI::App& command =
        *app_.add_subcommand("bench", "Verify and time your own kernels, or the library's");
    command.add_option(
        "KERNEL", bench_.kernels,
        "Bundles, launch cases, or the names of library kernels (default: all of those)");
    add_problem(command, bench_.problem);
    add_bundle_options(command, bench_.bundle);
    command.add_option("--json", bench_.json_path, "Also write the results to this file, as JSON");
    command.add_option("--svg", bench_.svg_path,
                       "Also draw the results in this file, as an SVG chart");
    command.add_option("--tuning", bench_.tuning_path,
                       "Use the configurations that tune stored in this file");
    command.add_option("--device", bench_.device,
                       "The GPU, such as cuda, cuda:1 or hip (default: the first one)");
    command.add_flag("--launch", bench_.launch_only, "Measure only the host's time for a launch")
        ->excludes("KERNEL", "--shape", "--svg");
    command
        .add_flag("--list", bench_.list_only, "List the GPU and the problems without running them")
        ->excludes("--launch", "--svg");
    command
        .add_flag("--small", bench_.is_small,
                  "Run each kernel on one small problem with uneven sizes")
        ->excludes("--launch", "--shape");
    command.callback([this] { status_ = benchmark(bench_); });
  }

  void add_tune() {
    CLI::App& command = *app_.add_subcommand(
        "tune", "Time a kernel's configurations on a GPU, and store the fastest");
    command
        .add_option("KERNEL", tune_.kernel, "A bundle of variants, or the name of a library kernel")
        ->required();
    command.add_option("--dtype", tune_.problem.dtype,
                       "The element type, such as f32, f16 or bf16");
    command
        .add_option("--shape", tune_.shapes,
                    "A problem's sizes; repeat it for more (default: the problems that bench runs)")
        ->allow_extra_args(false);
    command.add_option("-o,--output", tune_.path, "The tuning file to add the results to")
        ->capture_default_str();
    command
        .add_option("--candidates", tune_.most_candidates,
                    "How many configurations to try, most promising first (default: 12, or all "
                    "with --seconds)")
        ->check(CLI::PositiveNumber);
    command.add_option("--seconds", tune_.seconds, "The time to spend on each problem")
        ->check(CLI::PositiveNumber);
    command.add_option("--json", tune_.json_path,
                       "Also write the time of every configuration to this file, as JSON");
    command.add_option("--device", tune_.device,
                       "The GPU, such as cuda, cuda:1 or hip (default: the first one)");
    add_bundle_options(command, tune_.bundle)
        .add_option("--tolerance", tune_.bundle.tolerance,
                    "By what fraction a variant's results may differ from the first variant's")
        ->check(CLI::NonNegativeNumber)
        ->excludes(command.get_option("--like"));
    command.callback([this] { status_ = tune(tune_); });
  }

  void add_layout() {
    CLI::App& command = *app_.add_subcommand(
        "layout", "Show how a matrix is laid out in registers or in shared memory");
    command.add_option("NAME", layout_.name,
                       "The layout, such as mma.m16n8k16.a or shared.swizzle128");
    command.add_option("--svg", layout_.svg_path,
                       "Draw it in this file as SVG, instead of printing it");
    command.add_option("--dtype", layout_.dtype,
                       "The element type of a shared-memory layout (default: f16)");
    command.add_flag("--list")->description("List the layouts")->excludes("NAME", "--svg");
    command.callback([this] { status_ = layout(layout_); });
  }

  CLI::App app_{"Warpsmith checks, runs, builds and times GPU kernels written in PTX or AMDGCN.",
                "warpsmith"};
  FindingOptions findings_;
  FilesOptions files_;
  AssemblerOptions assembler_;
  FormatOptions format_;
  LiftOptions lift_;
  IsaOptions isa_;
  EmitOptions emit_;
  CompileOptions compile_;
  InspectArguments inspect_;
  RunOptions run_;
  SanitizeOptions sanitize_;
  std::vector<std::string> from_dashes_;
  BenchOptions bench_;
  TuneOptions tune_;
  LayoutOptions layout_;
  int status_ = exit_good;
};

// If a standard stream is closed, the next file opened would get its descriptor and receive its
// output. So the descriptor is filled with a placeholder that cannot be read or written.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/", O_PATH);
    }
  }
}

int run_or_throw(int argc, const char* const* argv, const std::filesystem::path& substitutes) {
  hold_closed_streams();
  // A write past the file size limit then fails, and its temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = CommandLine(substitutes).execute(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Unavailable("cannot write to standard output");
  }
  return status;
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const std::filesystem::path& substitutes) {
  try {
    return run_or_throw(argc, argv, substitutes);
  } catch (const std::exception& error) {
    return report(error);
  }
}

}  // namespace warpsmith::cli
