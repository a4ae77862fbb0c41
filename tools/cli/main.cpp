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
  CommandLine() {
    app_.set_version_flag("--version", "warpsmith " WARPSMITH_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 good; 1 the input is at fault or a result differs;\n"
        "2 wrong usage, or something is missing on this machine.");
    add_roundtrip();
    add_format();
    add_check();
    add_lift();
    add_isa();
    add_emit();
    add_compile();
    add_run();
    add_bench();
    add_tune();
    add_layout();
  }

  int execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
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
  static void add_problem(CLI::App& command, ProblemOptions& problem) {
    command.add_option("--dtype", problem.dtype, "The element type: f32, f16 or bf16");
    command.add_option("--shape", problem.shape, "The sizes, such as 4096x4096x4096");
  }

  static void add_target(CLI::App& command, std::string& target) {
    command.add_option("--target", target, "Such as sm_90a or gfx942, for a file that names none");
  }

  void add_files(CLI::App& command) {
    command.add_option("PATH", files_.paths, "Files and folders, or - for standard input")
        ->required();
    add_target(command, files_.target);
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

  void add_roundtrip() {
    CLI::App& command = *app_.add_subcommand("roundtrip", "Parse, emit and compare files");
    add_files(command);
    command.callback([this] { status_ = roundtrip(files_); });
  }

  void add_format() {
    CLI::App& command = *app_.add_subcommand("fmt", "Print a file in canonical layout");
    command.add_option("FILE", format_.path, "The file, or - for standard input")->required();
    add_target(command, format_.target);
    command.add_flag("--strip", format_.strip, "Drop the comments");
    command.callback([this] { status_ = format(format_); });
  }

  void add_check() {
    CLI::App& command =
        *app_.add_subcommand("check", "Hold files to the spec; AMDGCN also for waits and hazards");
    add_files(command);
    add_finding_options(command);
    command.callback([this] { status_ = check(files_, findings_); });
  }

  void add_lift() {
    CLI::App& command =
        *app_.add_subcommand("lift", "Print builder C++ that emits the same module");
    command.add_option("FILE", lift_.path, "The file, or - for standard input")->required();
    add_target(command, lift_.target);
    command.add_flag("--main", lift_.with_main, "Add a main that prints the module");
    command.callback([this] { status_ = lift(lift_); });
  }

  void add_isa() {
    CLI::App& command = *app_.add_subcommand("isa", "Show an instruction's forms and C++ spelling");
    command.add_option("NAME", isa_.name, "Such as ld, %laneid or v_add_f32; by default, list all");
    command.add_option("--target", isa_.target, "Any gfx target, to list AMDGCN and not PTX");
    command.callback([this] { status_ = isa(isa_); });
  }

  void add_emit() {
    CLI::App& command = *app_.add_subcommand("emit", "Print a library kernel");
    command.add_option("KERNEL", emit_.kernel, "Its name");
    command.add_option("--target", emit_.target, "The architecture, such as sm_90a");
    add_problem(command, emit_.problem);
    command.add_option("--launch", emit_.launch, "Which of its launches; by default, the first")
        ->check(CLI::PositiveNumber);
    command.add_flag("--list", emit_.list, "Name the kernels");
    command.add_flag("--signature", emit_.signature, "Print its signature instead, as JSON");
    command.callback([this] { status_ = emit(emit_); });
  }

  void add_compile() {
    CLI::App& command = *app_.add_subcommand("compile", "Make a bundle ahead of time, with no GPU");
    command.add_option("SOURCE", compile_.source, "A .ptx or .s file, or a library kernel")
        ->required();
    command.add_option("--target", compile_.target, "Such as sm_90a or gfx942")->required();
    command.add_option("-o,--output", compile_.output, "The bundle to write")->required();
    add_problem(command, compile_.problem);
    command
        .add_option("--signature", compile_.signature_paths, "A JSON file, once for each kernel")
        ->allow_extra_args(false);
    CLI::Option* text_only = command.add_flag("--text-only", compile_.text_only,
                                              "Leave out the machine code, and need no assembler");
    command.add_flag("--line-info", compile_.line_info, "Map the code to lines, for a profiler")
        ->excludes(text_only);
    command.callback([this] { status_ = compile(compile_); });
  }

  void add_run() {
    CLI::App& command =
        *app_.add_subcommand("run", "Run launch.json cases and compare their outputs");
    command.add_option("CASE", run_.cases, "Case folders, or folders of them")->required();
    command.add_option("--device", run_.device, "cpu, cuda, cuda:N, hip or hip:N")
        ->capture_default_str();
    add_finding_options(command);
    CLI::App& cpu = *command.add_option_group("CPU device");
    cpu.add_option("--budget", run_.cpu.instruction_budget,
                   "The warp instructions after which a cluster counts as a runaway loop")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    cpu.add_option("--seed", run_.cpu.seed, "Vary the schedule; 0 runs warps in order")
        ->check(CLI::NonNegativeNumber);
    cpu.add_flag("--stats", run_.cpu.stats,
                 "Count instructions, bank conflicts and sectors by source line");
    CLI::Option* trace =
        cpu.add_flag("--trace", run_.trace, "Print each instruction that one thread runs");
    cpu.add_option("--thread", run_.thread,
                   "Which to trace: [BLOCK:]THREAD, by flat index; by default 0:0")
        ->needs(trace);
    cpu.add_flag("--tensor-core-rounding", run_.cpu.tensor_core_rounding,
                 "Truncate matrix products as an H100 does");
    command.callback([this, &cpu] {
      run_.has_cpu_options = cpu.count_all() > 0;
      status_ = run(run_, findings_);
    });
  }

  void add_bench() {
    CLI::App& command = *app_.add_subcommand("bench", "Verify library kernels, then time them");
    command.add_option("KERNEL", bench_.kernels, "Their names; by default, all");
    add_problem(command, bench_.problem);
    command.add_option("--json", bench_.json_path, "Also write the results to this file");
    command.add_option("--svg", bench_.svg_path, "Also draw the comparison in this file");
    command.add_option("--tuning", bench_.tuning_path, "Use the choices that tune stored here");
    command.add_option("--device", bench_.device, "cuda, hip or hip:1; by default, the first GPU");
    command.add_flag("--launch", bench_.launch_only, "Time only what a launch costs the host")
        ->excludes("KERNEL", "--shape", "--svg");
    command.add_flag("--list", bench_.list_only, "Name the GPU and the problems, and run none")
        ->excludes("--launch", "--svg");
    command.add_flag("--small", bench_.is_small, "Take one small, ragged problem of each kernel")
        ->excludes("--launch", "--shape");
    command.callback([this] { status_ = benchmark(bench_); });
  }

  void add_tune() {
    CLI::App& command =
        *app_.add_subcommand("tune", "Measure a kernel's variants, and store the best");
    command.add_option("KERNEL", tune_.kernel, "Its name")->required();
    command.add_option("--dtype", tune_.problem.dtype, "The type of its elements");
    command.add_option("--shape", tune_.shapes, "Once for each problem; by default, the suite")
        ->allow_extra_args(false);
    command.add_option("-o,--output", tune_.path, "The file to add the choices to")
        ->capture_default_str();
    command
        .add_option("--candidates", tune_.most_candidates,
                    "How many of the likeliest to try; by default 12, or all with --seconds")
        ->check(CLI::PositiveNumber);
    command.add_option("--seconds", tune_.seconds, "The time to spend on each problem")
        ->check(CLI::PositiveNumber);
    command.add_option("--json", tune_.json_path, "Also write every trial to this file");
    command.add_option("--device", tune_.device, "cuda, hip or hip:1; by default, the first GPU");
    command.callback([this] { status_ = tune(tune_); });
  }

  void add_layout() {
    CLI::App& command = *app_.add_subcommand(
        "layout", "Draw a fragment or a layout of shared memory, with its bank conflicts");
    command.add_option("NAME", layout_.name, "Such as mma.m16n8k16.a or shared.swizzle128");
    command.add_option("--svg", layout_.svg_path, "Draw it in this file, and not as text");
    command.add_option("--dtype", layout_.dtype, "The elements of shared memory; by default, f16");
    command.add_flag("--list")->description("Name them all")->excludes("NAME", "--svg");
    command.callback([this] { status_ = layout(layout_); });
  }

  CLI::App app_{"Warpsmith: GPU kernels at the assembler level", "warpsmith"};
  FindingOptions findings_;
  FilesOptions files_;
  FormatOptions format_;
  LiftOptions lift_;
  IsaOptions isa_;
  EmitOptions emit_;
  CompileOptions compile_;
  RunOptions run_;
  BenchOptions bench_;
  TuneOptions tune_;
  LayoutOptions layout_;
  int status_ = exit_good;
};

// The next file to be opened would take a closed stream's number, and with it that stream's text.
// What holds the place can be neither read nor written.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/", O_PATH);
    }
  }
}

int run_command_line(int argc, char** argv) {
  hold_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the limit then fails, and its draft is removed.
  const int status = CommandLine().execute(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Unavailable("cannot write to standard output");
  }
  return status;
}

}  // namespace
}  // namespace warpsmith::cli

int main(int argc, char** argv) {
  try {
    return warpsmith::cli::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    return warpsmith::cli::report(error);
  }
}
