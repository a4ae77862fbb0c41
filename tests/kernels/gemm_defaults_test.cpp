// Which configuration the model picks for 132 multiprocessors.
#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>

#include <nlohmann/json.hpp>

#include "harness/harness.hpp"
#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::GemmConfig;
using kernels::GemmProblem;

GemmConfig default_for(const GemmProblem& problem, const kernels::Epilogue& epilogue = {}) {
  return kernels::gemm_candidates({}, problem, epilogue).at(0);
}

GemmProblem problem_of(const nlohmann::json& timed) {
  const nlohmann::json& shape = timed.at("shape");
  return {.m = shape.at(0),
          .n = shape.at(1),
          .k = shape.at(2),
          .dtype = timed.at("kernel") == "gemm" ? Type(bf16) : Type(e4m3),
          .fast_accumulation = timed.at("kernel") == "gemm_fp8"};
}

TEST_CASE("the default is close to the fastest configuration that an H200 has timed") {
  const auto problems =
      nlohmann::json::parse(std::ifstream(source_path("tests/data/gemm_times.json")));
  REQUIRE(problems.size() > 15);
  double sum_of_losses = 0;
  for (const nlohmann::json& timed : problems) {
    const std::string chosen = to_string(default_for(problem_of(timed)));
    const std::map<std::string, double> times = timed.at("microseconds");
    INFO(timed.at("kernel") << timed.at("shape") << " takes " << chosen);
    REQUIRE(times.contains(chosen));
    const double fastest = std::ranges::min(std::views::values(times));
    const double loss = times.at(chosen) / fastest - 1;
    CHECK(loss < 0.05);
    sum_of_losses += loss;
  }
  CHECK(sum_of_losses / static_cast<double>(problems.size()) < 0.01);
}

TEST_CASE("a deep problem is split, and a long epilogue is overlapped") {
  CHECK(default_for({256, 256, 16384}).splits > 1);
  CHECK(default_for({8192, 8192, 1024}, {epilogues::bias(bf16), epilogues::gelu()}).is_ping_pong);
}

TEST_CASE("a tuner's first few candidates are of different kinds") {
  const auto first_for = [](const GemmProblem& problem) {
    std::vector<GemmConfig> candidates = kernels::gemm_candidates({}, problem);
    candidates.resize(5);
    return candidates;
  };
  CHECK(std::ranges::any_of(first_for({1280, 4096, 4096}), &GemmConfig::is_ping_pong));
  CHECK(std::ranges::any_of(first_for({3328, 4096, 4096}), &GemmConfig::splits_last_wave));
  CHECK(std::ranges::count(first_for({3328, 4096, 4096}), 256, &GemmConfig::tile_m) == 1);
  CHECK(std::ranges::any_of(first_for({16, 4096, 4096}), &GemmConfig::is_swapped));
}

TEST_CASE("every configuration of the first release is still a candidate") {
  const std::vector<GemmConfig> candidates = kernels::gemm_candidates({}, {64, 4096, 4096});
  std::vector<GemmConfig> released;
  for (const int tile_n : {256, 192, 128, 64}) {
    released.insert(released.end(), {{128, tile_n, 2}, {128, tile_n}, {64, tile_n}});
  }
  for (const int splits : {1, 2, 4, 8}) {
    for (const int size : {128, 64}) {
      released.insert(released.end(), {{size, 128, 1, splits}, {size, 64, 1, splits}});
    }
    for (const int tile_n : {16, 32, 64}) {
      released.push_back({64, tile_n, 1, splits, true});
    }
  }
  for (const GemmConfig& config : released) {
    INFO(to_string(config));
    CHECK(std::ranges::count(candidates, config) == 1);
  }
}

}  // namespace
}  // namespace warpsmith::test
