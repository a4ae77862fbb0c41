// The host side of steps 10 to 12. It runs a GEMM on a ragged shape, and checks every element.
#pragma once

#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>

#include "warpsmith/runtime/bundle.hpp"

namespace gemm_check {

using namespace warpsmith;

constexpr int m = 300;
constexpr int n = 264;
constexpr int depth = 200;
constexpr double epsilon = 1e-6;

// Small whole numbers, so that the sums are exact.
inline std::vector<double> matrix(int rows, int seed) {
  std::vector<double> values(std::size_t{depth} * rows);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<double>((i * i + i * seed) % 11) - 5;
  }
  return values;
}

struct Inputs {
  std::vector<double> a = matrix(m, 1);
  std::vector<double> b = matrix(n, 2);
  std::vector<double> weight = matrix(1, 3);

  double product(int row, int column, bool normalizes) const {
    double sum = 0;
    double squares = 0;
    for (int d = 0; d < depth; ++d) {
      const double x = a[row * depth + d];
      sum += x * (normalizes ? weight[d] : 1) * b[column * depth + d];
      squares += x * x;
    }
    return normalizes ? sum / std::sqrt(squares / depth + epsilon) : sum;
  }
};

inline void run(const Device& device, const Program& program) {
  const Inputs inputs;
  const Buffer c = device.allocate(std::size_t{2} * m * n);
  std::vector<Tensor> tensors = {device.upload_as(bf16, inputs.a).tensor(bf16, {m, depth}),
                                 device.upload_as(bf16, inputs.b).tensor(bf16, {n, depth}),
                                 c.tensor(bf16, {m, n})};
  std::vector<Number> scalars;
  const bool normalizes = program.signature.tensors.back().name == "weight";
  if (normalizes) {
    tensors.push_back(device.upload_as(bf16, inputs.weight).tensor(bf16, {depth}));
    scalars.emplace_back(epsilon);
  }
  Kernel(device, program).launch(device.create_stream(), tensors, scalars);

  const std::vector<double> got = c.download_as(bf16);
  int right = 0;
  for (int i = 0; i < m * n; ++i) {
    const double want = inputs.product(i / n, i % n, normalizes);
    right += std::abs(got[i] - want) <= std::abs(want) / 250 ? 1 : 0;  // bf16 has 8 bits.
  }
  std::printf("%s: %d of %d are right\n", program.entry.c_str(), right, m * n);
}

}  // namespace gemm_check

inline int check_gemm(int argc, char** argv, const std::function<warpsmith::Program()>& build) try {
  const warpsmith::Program program = build();
  gemm_check::run(warpsmith::Device::open(argc > 1 ? argv[1] : "cpu"), program);
  if (argc > 2) {
    warpsmith::Bundle(program).write(argv[2]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
