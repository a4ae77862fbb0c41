#include "embedding/fixtures.hpp"

#include <cstdlib>
#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

const stand_in::Controls* stand_in_controls() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return driver == nullptr
             ? nullptr
             : static_cast<const stand_in::Controls*>(dlsym(driver, "stand_in_controls"));
}

std::set<std::string> fail_each_call_in_turn(
    const std::function<void(const std::function<void()>&)>& work, const std::string& error_name) {
  const stand_in::Controls& driver = *stand_in_controls();
  const int resources = driver.count_resources();
  std::set<std::string> failed;
  for (int calls = 0;; ++calls) {
    const char* function = nullptr;
    const auto disarm = [&] {
      function = driver.failed_function();
      driver.fail_after(-1);
    };
    driver.fail_after(calls);
    try {
      work(disarm);
    } catch (const Error& error) {
      disarm();
      REQUIRE(has(error.what(), error_name));
    }
    if (function == nullptr) {
      return failed;
    }
    INFO("call " << calls << ", of " << function);
    REQUIRE(driver.count_resources() == resources);
    failed.insert(function);
  }
}

std::string embedding_file(const std::string& name) {
  return read_file(source_path("tests/data/embedding/" + name));
}

Bundle saxpy_bundle() {
  Bundle bundle(embedding_file("saxpy.ptx"), "saxpy.ptx");
  bundle.add_signature_json(embedding_file("saxpy.json"));
  return bundle;
}

Program adding(double amount, Type dtype) {
  const std::string text = fmt::format(R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry plus(.param .u64 x, .param .u64 y) {{
  .reg .u32 i; .reg .u64 at; .reg .{0} v;
  mov.u32 i, %ctaid.x;
  ld.param.u64 at, [x]; mad.wide.u32 at, i, {1}, at; ld.global.{0} v, [at];
  add.{0} v, v, {2:.7f};
  ld.param.u64 at, [y]; mad.wide.u32 at, i, {1}, at; st.global.{0} [at], v;
}}
)",
                                       to_string(dtype), size_of(dtype), amount);
  const Expr n = symbol("n");
  return {text,
          "plus",
          {.tensors = {{"x", Direction::input, dtype, {n}}, {"y", Direction::output, dtype, {n}}},
           .parameters = {pass::Pointer{"x"}, pass::Pointer{"y"}},
           .grid = {n, 1, 1}}};
}

Bundle adding_variants() {
  Program aligned = adding(2);
  aligned.signature.tensors[1].alignment = 16;
  return Bundle::of_variants("add", {{"short", Bundle(adding(1)), symbol("n") <= 4},
                                     {"aligned", Bundle(aligned)},
                                     {"any", Bundle(adding(3))},
                                     {"double", Bundle(adding(4, f64))}});
}

std::string amdgcn_saxpy(const std::string& target) {
  constexpr std::string_view own = "gfx942";
  std::string text = embedding_file("saxpy.s");
  return text.replace(text.find(own), own.size(), target);
}

void check_saxpy(const Device& device, const Kernel& saxpy) {
  const Buffer x = device.upload(std::vector<float>(40, 3));
  const Buffer y = device.upload(std::vector<float>(40, 1));
  saxpy.launch(device.create_stream(), {x.tensor(f32, {40}), y.tensor(f32, {40})}, {2});
  CHECK(y.download<float>() == std::vector<float>(40, 7));
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) {
    before_ = before;
  }
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_.c_str(), before_->c_str(), 1);
  } else {
    unsetenv(name_.c_str());
  }
}

StandInPtxas::StandInPtxas(const std::string& version, const std::string& log)
    : path_("PATH", folder_.path().string() + ":/usr/bin:/bin") {
  const std::string script =
      fmt::format(R"(#!/bin/sh
[ "$1" != --version ] || exec echo {}
printf . >> '{}'
echo "$@" > "$0.arguments"
printf '%s' '{}' >&2
printf '{}'
exec cat
)",
                  version, folder_.write("compiles", ""), log, stand_in::machine_code_mark);
  std::filesystem::permissions(folder_.write("ptxas", script), std::filesystem::perms::owner_all);
}

std::size_t StandInPtxas::count_compiles() const {
  return std::filesystem::file_size(folder_.path() / "compiles");
}

std::string StandInPtxas::last_arguments() const {
  return read_file(folder_.path() / "ptxas.arguments");
}

}  // namespace warpsmith::test
