#include "tile/running.hpp"

#include <numeric>
#include <random>
#include <sstream>

#include "amdgcn/checking.hpp"

namespace warpsmith::test {
namespace {

std::size_t count_of(const Extents& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

}  // namespace

Array Array::random(Type dtype, Extents shape, unsigned seed) {
  Array array = filled(dtype, shape, 0);
  std::mt19937 engine(seed);
  for (double& value : array.values) {
    value = static_cast<double>(engine() % 9) - (is_unsigned(dtype) ? 0 : 4);
  }
  return array;
}

Array Array::filled(Type dtype, Extents shape, double value) {
  return {dtype, shape, std::vector(count_of(shape), value)};
}

std::vector<double> product_of(const Array& a, const Array& b) {
  const std::int64_t depth = a.shape[1];
  std::vector<double> sums;
  for (std::int64_t row = 0; row < a.shape[0]; ++row) {
    for (std::int64_t column = 0; column < b.shape[0]; ++column) {
      const auto left = a.values.begin() + row * depth;
      sums.push_back(
          std::inner_product(left, left + depth, b.values.begin() + column * depth, 0.0));
    }
  }
  return sums;
}

Program Machine::build(int threads, const TileBody& body) const {
  Program program = tile::build("test", target, threads, body);
  check_assembles(program.text, target);
  return program;
}

std::vector<double> Machine::run(int threads, const std::vector<Array>& tensors,
                                 const TileBody& body) const {
  std::vector<Buffer> buffers;
  std::vector<Tensor> views;
  for (const Array& array : tensors) {
    buffers.push_back(device.upload_as(array.dtype, array.values));
    views.push_back(buffers.back().tensor(array.dtype, array.shape));
  }
  Kernel(device, build(threads, body)).launch(device.create_stream(), views);
  return buffers.back().download_as(tensors.back().dtype);
}

Machine on_cpu(const std::string& target) {
  return {target, Device::cpu({.seed = 3, .target = target})};
}

void check_assembles(const std::string& text, const std::string& target) {
  if (target.starts_with("gfx")) {
    CHECK(findings(text, target).empty());
    if (has_tool("llvm-mc-22")) {
      object_of(text, target);
    }
  } else if (has_tool("ptxas")) {
    const Assembled assembled = assemble(text, target, {"-O0"});
    INFO(assembled.log);
    CHECK(assembled.is_accepted);
  }
}

Diagnostic refusal(const std::string& target, const TileBody& body, int threads) {
  return error_of([&] { tile::build("test", target, threads, body); });
}

std::map<std::string, int> count_mnemonics(const std::string& text,
                                           const std::vector<std::string>& prefixes) {
  std::map<std::string, int> counts;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (std::ranges::any_of(prefixes, [&](const auto& start) { return word.starts_with(start); })) {
      ++counts[word];
    }
  }
  return counts;
}

}  // namespace warpsmith::test
