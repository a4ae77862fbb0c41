// The choices of attention and of the row kernels, their tuning, and dependent launch.
#include <algorithm>
#include <array>
#include <map>

#include "bench/workloads/host_data.hpp"
#include "harness/harness.hpp"
#include "warpsmith/kernels/attention.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/kernels/swiglu.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::test {
namespace {

using kernels::Choice;
using kernels::Choices;
using kernels::RowOptions;
using kernels::RowProblem;

// A library kernel with inputs that are the same on every device.
class Call {
 public:
  static constexpr std::array names = {"rms_norm",   "rms_norm_residual", "rms_norm_backward",
                                       "layer_norm", "softmax",           "swiglu",
                                       "attention"};

  Call(std::string name, const RowProblem& problem) : name_(std::move(name)), problem_(problem) {}

  Choices choices(const DeviceInfo& device = strict_cpu().info()) const {
    if (name_ == "attention") {
      return kernels::attention_choices(device, {1, 1, 1, 2, 2, 128, problem_.dtype});
    }
    if (name_ == "rms_norm_backward") {
      // A call loads both launches as one sequence, and the description's choices are those.
      const PresetKernel both = presets_of(kernels::find_kernel(name_)).front();
      return both.choices(device, {problem_.dtype, {problem_.rows, problem_.width}});
    }
    const std::map<std::string, Choices (*)(const DeviceInfo&, const RowProblem&)> of_rows = {
        {"rms_norm", kernels::rms_norm_choices},
        {"rms_norm_residual", kernels::rms_norm_residual_choices},
        {"layer_norm", kernels::layer_norm_choices},
        {"softmax", kernels::softmax_choices},
        {"swiglu", kernels::swiglu_choices}};
    return of_rows.at(name_)(device, problem_);
  }

  // Gives the output y.
  std::vector<double> launch(const Device& device, const RowOptions& options) const {
    std::vector<Buffer> buffers;
    const auto random = [&](const Extents& shape) {
      const auto seed = static_cast<unsigned>(buffers.size());
      const std::int64_t count = problem_.rows * problem_.width;
      buffers.push_back(bench::HostArray::random(problem_.dtype, count, seed).upload(device));
      return buffers.back().tensor(problem_.dtype, shape);
    };
    const Extents matrix =
        name_ == "attention" ? Extents{1, 1, 2, 128} : Extents{problem_.rows, problem_.width};
    const Tensor y = random(matrix);
    const Tensor x = random(matrix);
    const Tensor z = random(matrix);
    const Tensor weight = random({problem_.width});
    const Stream stream = device.create_stream();
    if (name_ == "rms_norm") {
      kernels::rms_norm(stream, x, weight, y, 1e-6F, options);
    } else if (name_ == "rms_norm_residual") {
      kernels::rms_norm_residual(stream, x, z, weight, z, y, 1e-6F, options);
    } else if (name_ == "rms_norm_backward") {
      const std::size_t bytes = choices(device.info()).list.at(0).plan.workspace_bytes;
      const Tensor workspace = buffers.emplace_back(device.allocate(bytes))
                                   .tensor(u8, {static_cast<std::int64_t>(bytes)});
      kernels::rms_norm_backward(stream, x, weight, z, y, random({problem_.width}), workspace,
                                 1e-6F, options);
    } else if (name_ == "layer_norm") {
      kernels::layer_norm(stream, x, weight, weight, y, 1e-5F, options);
    } else if (name_ == "softmax") {
      kernels::softmax(stream, x, y, options);
    } else if (name_ == "swiglu") {
      kernels::swiglu(stream, x, z, y, options);
    } else {
      kernels::attention(stream, x, z, z, y,
                         {.dependent_launch = options.dependent_launch, .tuning = options.tuning});
    }
    stream.synchronize();
    return buffers.front().download_as(problem_.dtype);
  }

 private:
  std::string name_;
  RowProblem problem_;
};

// A device builds a variant only if it has not loaded it yet.
bool has_loaded(const Device& device, const Plan& plan) {
  bool is_new = false;
  device.load({plan.variant, [&] {
                 is_new = true;
                 return plan.build();
               }});
  return !is_new;
}

bool is_serial(const Choice& choice) {
  return choice.config.ends_with(".serial");
}

std::vector<std::string> configs_of(const Choices& choices) {
  std::vector<std::string> configs(choices.list.size());
  std::ranges::transform(choices.list, configs.begin(), &Choice::config);
  return configs;
}

TEST_CASE("a tuning selects any choice, and each gives the default's result") {
  for (const char* name : Call::names) {
    for (const std::int64_t width : {1024, 1031}) {
      const Call call(name, {3, width, f16});
      const std::vector<double> expected = call.launch(strict_cpu(), {});
      const Choices choices = call.choices();
      for (const Choice& choice : choices.list) {
        INFO(choice.plan.variant);
        const Device device = strict_cpu();
        kernels::Tuning tuning;
        tuning.set(device.info(), choices.key, choice.config);
        const std::vector<double> got = call.launch(device, {.tuning = &tuning});
        CHECK(has_loaded(device, choice.plan));
        CHECK(std::ranges::equal(got, expected, [](double a, double b) {
          return bench::Tolerance{2 * bench::rounding_error(f16), 1e-6}.admits(a, b);
        }));
      }
    }
  }
}

TEST_CASE("a tuning with no such problem or no such choice leaves the default") {
  for (const char* name : Call::names) {
    const Call call(name, {3, 1024});
    const Choices choices = call.choices();
    const Device device = strict_cpu();
    kernels::Tuning tuning;
    tuning.set(device.info(), {name, "another"}, choices.list.back().config);
    call.launch(device, {.tuning = &tuning});
    tuning.set(device.info(), choices.key, "7threads");
    call.launch(device, {.tuning = &tuning});
    for (const Choice& choice : choices.list) {
      INFO(choice.plan.variant);
      CHECK(has_loaded(device, choice.plan) == (&choice == choices.list.data()));
    }
  }
}

TEST_CASE("the option turns dependent launch off, and keeps the rest of a tuned choice") {
  for (const char* name : Call::names) {
    const Call call(name, {3, 1024});
    const Choices choices = call.choices();
    const Choice& tuned = choices.list.at(choices.list.size() / 2 - 1);
    const Device device = strict_cpu();
    kernels::Tuning tuning;
    tuning.set(device.info(), choices.key, tuned.config);
    call.launch(device, {.dependent_launch = false, .tuning = &tuning});
    for (const Choice& choice : choices.list) {
      INFO(choice.plan.variant);
      CHECK(has_loaded(device, choice.plan) == (choice.config == tuned.config + ".serial"));
    }
  }
}

// A kernel that starts early may see its inputs change, which ld.global.nc does not allow.
TEST_CASE("a dependent launch waits and has no ld.global.nc, and a serial one has no part in it") {
  const auto check = [](const Plan& plan, bool is_dependent) {
    INFO(plan.variant);
    const Bundle bundle(plan.build());
    for (const Bundle& launch : bundle.modules()) {
      CHECK(launch.signatures().begin()->second.dependent == is_dependent);
      CHECK(has(launch.text(), "griddepcontrol.wait") == is_dependent);
      CHECK(has(launch.text(), "griddepcontrol.launch_dependents") == is_dependent);
      CHECK(launch.text().find(".nc.") == std::string::npos);
    }
  };
  for (const char* name : Call::names) {
    for (const std::int64_t width : {100, 4096, 300001}) {
      for (const Choice& choice : Call(name, {3, width}).choices().list) {
        check(choice.plan, !is_serial(choice));
      }
    }
  }
  for (const bool is_dependent : {true, false}) {
    const RowProblem problem = {.rows = 3, .width = 4096, .dependent_launch = is_dependent};
    check(kernels::plan_softmax({}, problem), is_dependent);
    check(kernels::plan_rms_norm_dweight({}, problem), is_dependent);
    check(kernels::rms_norm_backward_choices({}, problem).list.at(0).plan, is_dependent);
  }
}

// Tuning files hold these texts.
TEST_CASE("choices have stable keys and names, and the default comes first") {
  using Texts = std::vector<std::string>;
  const Choices norm = kernels::rms_norm_choices({}, {32, 4096});
  CHECK(norm.key.kernel == "rms_norm");
  CHECK(norm.key.problem == "32x4096 bf16");
  CHECK(norm.list.front().plan.variant == kernels::plan_rms_norm({}, {32, 4096}).variant);
  CHECK(configs_of(norm) == Texts{"256threads", "512threads", "128threads", "256threads.serial",
                                  "512threads.serial", "128threads.serial"});
  CHECK(configs_of(kernels::rms_norm_choices({}, {32, 1024, bf16, 16, false})) ==
        Texts{"32threads.serial", "64threads.serial", "128threads.serial"});
  CHECK(kernels::softmax_choices({}, {8, 50257}).key.problem == "8x50257 bf16 unaligned");

  const Choices attention = kernels::attention_choices({}, {4, 16, 2, 4096, 2048, 128});
  CHECK(attention.key.kernel == "attention");
  CHECK(attention.key.problem == "4x16x2x4096x2048x128 bf16");
  CHECK(configs_of(attention) ==
        Texts{"128x128", "128x176.multicast2", "128x176", "128x128.multicast2", "128x128.serial",
              "128x176.multicast2.serial", "128x176.serial", "128x128.multicast2.serial"});
}

TEST_CASE("row kernels offer only what the target and the problem allow") {
  using Texts = std::vector<std::string>;
  const auto configs = [](const char* target, const RowProblem& problem) {
    return configs_of(kernels::rms_norm_choices({.target = target}, problem));
  };
  CHECK(configs("sm_80", {1, 32768}) == Texts{"512threads"});
  CHECK(configs("gfx942", {1, 4096}) == Texts{"256threads"});
  CHECK(configs("sm_90a", {1, 8, bf16, 16, false}) == Texts{"1threads.serial"});
  CHECK(has(error_of([&] { configs("sm_90a", {1, 8, f64}); }).message, "must be f32"));
}

}  // namespace
}  // namespace warpsmith::test
