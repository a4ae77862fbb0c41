#include <future>

#include <fmt/core.h>

#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

struct Cache {
  Cache() = default;
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  // Each has a new device, as a new process would.
  void run_on_cpu() const { run(Device::cpu({}, options)); }
  void run_on_gpu() const { run(Device::cuda(0, options)); }
  static void run(const Device& device) { check_saxpy(device, Kernel(device, saxpy_bundle())); }

  std::vector<fs::path> entries() const { return files_under(options.cache_folder, ".wsmodule"); }

  // What has been warned of since the last call.
  std::string take_warnings() { return std::exchange(warnings, ""); }

  TempFolder folder;
  std::string warnings;
  ModuleOptions options = {.cache_folder = (folder.path() / "new" / "cache").string(),
                           .warn = [this](const Diagnostic& one) { warnings += to_string(one); }};
};

std::string numbered_module(int number) {
  return fmt::format("{}// {:04}\n", embedding_file("saxpy.ptx"), number);
}

TEST_CASE("a damaged cache entry costs a warning and is made again") {
  Cache cache;
  cache.run_on_cpu();
  REQUIRE(cache.entries().size() == 1);
  const fs::path entry = cache.entries()[0];
  const std::string whole = read_file(entry);
  std::string other_kernel = whole;
  other_kernel.replace(other_kernel.find("%a, %from, %to"), 14, "%a, %to, %from");
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), other_kernel,
                                     whole + "more", std::string(whole.size(), '\0')}) {
    CHECK(cache.take_warnings().empty());
    write_file(entry, damaged);
    cache.run_on_cpu();
    CHECK(has(cache.take_warnings(), "the module is compiled again [cache]"));
    CHECK(read_file(entry) == whole);
  }
}

TEST_CASE("a cache entry under another's name is not used") {
  Cache cache;
  cache.run_on_cpu();
  const fs::path entry = cache.entries().at(0);
  fs::remove(entry);
  Device::cpu({}, cache.options).load(".version 8.0\n.target sm_80\n.entry saxpy() { trap; }");
  fs::rename(cache.entries().at(0), entry);
  cache.run_on_cpu();
  CHECK(cache.take_warnings().empty());
}

TEST_CASE("a folder that cannot be written costs a warning") {
  Cache cache;
  // Permissions would not stop root.
  for (const std::string& folder :
       {cache.folder.write("file", "") + "/under", std::string("/proc")}) {
    cache.options.cache_folder = folder;
    cache.options.dump_folder = folder;
    cache.run_on_cpu();
    const std::string warnings = cache.take_warnings();
    CHECK(has(warnings, "the module is not cached"));
    CHECK(has(warnings, "the module's text is not saved"));
    CHECK(has(warnings, folder));
  }
}

TEST_CASE("the cache keeps to its size and drops what was used longest ago") {
  Cache cache;
  const auto load = [&](int number) {
    Device::cpu({}, cache.options).load(numbered_module(number));
  };
  load(0);
  const fs::path first = cache.entries().at(0);
  const fs::path bystander = first.parent_path() / "notes.txt";
  const fs::path old_draft = first.string() + ".1.part";
  write_file(bystander, "not the cache's");
  write_file(old_draft, "from a killed process");
  cache.options.cache_bytes = 3 * fs::file_size(first);
  for (int number = 1; number < 8; ++number) {
    for (const fs::directory_entry& file : fs::directory_iterator(first.parent_path())) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
    load(0);
    load(number);
  }
  CHECK(cache.entries().size() == 3);
  CHECK(fs::exists(first));
  CHECK(fs::exists(bystander));
  CHECK(!fs::exists(old_draft));
}

TEST_CASE("a module's text is saved even if it does not load") {
  const TempFolder folder;
  const Device device = Device::cpu({}, {.dump_folder = folder.path().string()});
  error_of([&] { device.load("not PTX", "../a/bad name.ptx"); });
  const std::vector<fs::path> files = files_under(folder.path(), ".ptx");
  REQUIRE(files.size() == 1);
  CHECK(files[0].filename().string().starts_with("badname."));
  CHECK(read_file(files[0]) == "not PTX");
}

TEST_CASE("nothing is written unasked") {
  const TempFolder folder;
  const std::string home = folder.path().string();
  const std::vector<std::string> command = {"env",
                                            "-C",
                                            home,
                                            "HOME=" + home,
                                            "TMPDIR=" + home,
                                            "XDG_CACHE_HOME=" + home,
                                            "WARPSMITH_CACHE_DIR=",
                                            "WARPSMITH_DUMP_DIR=",
                                            std::string(WARPSMITH_BINARY_DIR) + "/example-c-host"};
  CHECK(has(run_command(command).out, "1024 of 1024"));
  CHECK(fs::is_empty(folder.path()));

  const ScopedVariable dump("WARPSMITH_DUMP_DIR", home);
  run_command({command.back()});
  CHECK(has(read_file(files_under(folder.path(), ".ptx").at(0)), ".entry rms_norm"));
  const ScopedVariable size("WARPSMITH_CACHE_BYTES", "1G");
  CHECK(
      has(error_of([] { Device::cpu(); }).message, "WARPSMITH_CACHE_BYTES must be a whole number"));
}

TEST_ON_EVERY_DEVICE(own_variables, "each load of a module has its own variables") {
  const std::string text = R"(.version 8.0
.target sm_80
.address_size 64
.global .u32 count;
.entry next(.param .u64 out) {
  .reg .u32 n; .reg .u64 to;
  atom.global.add.u32 n, [count], 1; ld.param.u64 to, [out]; st.global.u32 [to], n;
})";
  const Buffer out = device.allocate(4);
  const auto next = [&](const Function& function) {
    device.borrow_stream(nullptr).launch(function, {}, {out.data()});
    return out.download<std::uint32_t>()[0];
  };
  const Function first = device.load(text).function("next");
  CHECK(next(first) == 0);
  CHECK(next(first) == 1);
  CHECK(next(device.load(text).function("next")) == 0);
}

TEST_CASE("a device compiles a text once and keeps only the recent ones", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda(0, {});
  const std::uint64_t before = stand_in_controls()->count_calls("cuModuleLoad");
  for (int number = 1; number < 200; ++number) {
    device.load(numbered_module(0));
    device.load(numbered_module(number));
  }
  CHECK(stand_in_controls()->count_calls("cuModuleLoad") - before == 200);
  CHECK(stand_in_controls()->count_resources() < 70 + 64);
  device.borrow_stream(nullptr).synchronize();
  CHECK(stand_in_controls()->count_resources() < 70);
}

TEST_CASE("the cache's key has the compiler and its options", "[stand-in]") {
  NEEDS_STAND_IN();
  Cache cache;
  const std::uint64_t compiled_by_driver = stand_in_controls()->count_calls("loads of text");
  const StandInPtxas ptxas;
  cache.run_on_gpu();
  cache.run_on_gpu();
  CHECK(ptxas.count_compiles() == 1);
  cache.options.line_info = true;
  cache.run_on_gpu();
  CHECK(ptxas.count_compiles() == 2);
  cache.run_on_cpu();
  const StandInPtxas newer("2");
  cache.run_on_gpu();
  CHECK(newer.count_compiles() == 1);
  CHECK(cache.entries().size() == 4);
  CHECK(stand_in_controls()->count_calls("loads of text") == compiled_by_driver);
  CHECK(cache.warnings.empty());
}

TEST_CASE("the cache passes over a ptxas that is older than the driver", "[stand-in]") {
  NEEDS_STAND_IN();
  Cache cache;
  const StandInPtxas ptxas("Cuda compilation tools, release 12.4, V12.4.131");
  const Device device = Device::cuda(0, cache.options);
  Cache::run(device);
  device.load(numbered_module(1));
  CHECK(ptxas.count_compiles() == 0);
  CHECK(cache.take_warnings() ==
        "warning: the ptxas on the PATH is of CUDA 12.4, older than the driver's CUDA 13.0; the "
        "driver has compiled the module's text instead [cache]");

  const ScopedVariable driver("STAND_IN_CUDA_VERSION", "12040");
  cache.run_on_gpu();
  CHECK(ptxas.count_compiles() == 1);
  CHECK(cache.warnings.empty());
}

TEST_CASE("with no ptxas the driver compiles and a warning says so", "[gpu]") {
  NEEDS_GPU();
  Cache cache;
  const ScopedVariable path("PATH", cache.folder.path().string());
  cache.run_on_gpu();
  CHECK(has(cache.take_warnings(), "cannot run ptxas"));
  CHECK(error_of([&] { Device::cuda(0, cache.options).load("not PTX"); }).kind == "jit");
  CHECK(cache.warnings.empty());
}

TEST_CASE("a GPU runs the machine code in the cache", "[gpu][hardware]") {
  NEEDS_GPU();
  NEEDS_TOOL("ptxas");
  Cache cache;
  cache.run_on_gpu();
  SKIP_UNLESS(cache.warnings.find("older than the driver") == std::string::npos, cache.warnings);
  cache.run_on_gpu();
  CHECK(cache.entries().size() == 1);
  CHECK(cache.take_warnings().empty());
}

// Every third process is killed, each after another share of the time that one takes alone.
void race_on_a_cold_cache(const std::string& device) {
  const TempFolder folder;
  const auto run = [&](const std::string& cache, double seconds) {
    return run_command({"env", "LD_LIBRARY_PATH=" + std::string(WARPSMITH_STAND_IN_DIR),
                        "WARPSMITH_CACHE_DIR=" + (folder.path() / cache).string(), "timeout",
                        "--foreground", "--signal=KILL", std::to_string(seconds),
                        std::string(WARPSMITH_BINARY_DIR) + "/warpsmith-stress", device, "1"});
  };
  constexpr double no_limit = 0;
  const auto start = std::chrono::steady_clock::now();
  REQUIRE(run("alone", no_limit).status == 0);
  const std::chrono::duration<double> alone = std::chrono::steady_clock::now() - start;

  std::array<std::future<CommandResult>, 16> processes;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const double limit = i % 3 == 1 ? alone.count() * static_cast<double>(i) / 8 : no_limit;
    processes.at(i) = std::async(std::launch::async, run, "shared", limit);
  }
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const CommandResult result = processes.at(i).get();
    CHECK(result.err.empty());
    CHECK((result.out == "all right\n" || (i % 3 == 1 && result.status != 1)));
  }
  const CommandResult afterwards = run("shared", no_limit);
  CHECK(afterwards.out + afterwards.err == "all right\n");
  CHECK(files_under(folder.path() / "shared", ".wsmodule").size() ==
        files_under(folder.path() / "alone", ".wsmodule").size());
}

TEST_CASE("sixteen processes share a cold cache while some are killed") {
  const StandInPtxas ptxas;
  race_on_a_cold_cache("cpu");
  race_on_a_cold_cache("cuda");
  CHECK(ptxas.count_compiles() >= 10);
}

}  // namespace
}  // namespace warpsmith::test
