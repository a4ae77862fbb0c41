// The corpus's kernels, as clang compiled them, against references on the host.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

template <class T>
std::vector<T> random_integers(std::size_t count, int least, int most) {
  std::minstd_rand engine(count * 31 + most);
  std::vector<T> values(count);
  std::ranges::generate(values, [&] {
    const int value = static_cast<int>(engine() % (most - least + 1)) + least;
    return static_cast<T>(value);
  });
  return values;
}

std::vector<std::uint16_t> narrowed(const Floats& values, Type type) {
  std::vector<std::uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), [&](float x) { return encode_float(type, x); });
  return halves;
}

// One build of a kernel. A vector among the arguments is uploaded, and read back after the launch.
class Build {
 public:
  Build(const std::filesystem::path& path, const std::string& name)
      : kernel_(device_.load(read_file(path), path.string()).function(name)) {}

  template <class... T>
  void run(std::uint32_t blocks, std::uint32_t threads, T&... arguments) const {
    const std::array buffers = {buffer_of(arguments)...};
    std::array<void*, sizeof...(T)> pointers = {};
    std::ranges::transform(buffers, pointers.begin(), &Buffer::data);
    std::size_t i = 0;
    const std::array parameters = {parameter(arguments, pointers.at(i++))...};
    device_.create_stream().launch(kernel_, {.grid = {blocks}, .block = {threads}}, parameters);
    i = 0;
    (read_back(arguments, buffers.at(i++)), ...);
  }

 private:
  template <class T>
  Buffer buffer_of(const std::vector<T>& values) const {
    return device_.upload(values);
  }
  Buffer buffer_of(std::uint32_t /*scalar*/) const { return device_.allocate(0); }

  template <class T>
  static ParameterBytes parameter(const T& argument, void* const& pointer) {
    return std::is_integral_v<T> ? ParameterBytes(&argument, sizeof argument) : pointer;
  }

  template <class T>
  static void read_back(std::vector<T>& values, const Buffer& buffer) {
    values = buffer.download<T>();
  }
  static void read_back(std::uint32_t /*scalar*/, const Buffer& /*buffer*/) {}

  Device device_ = Device::cpu({.seed = 3});
  Function kernel_;
};

void for_each_build(const std::string& name, const std::function<void(const Build&)>& check) {
  int builds = 0;
  for (const auto& path : files_under(source_path("corpus/amdgcn_clang"), ".s")) {
    const std::string file = path.filename().string();
    if (file.starts_with(name + ".gfx9") && !has(file, "gfx900")) {
      INFO(file);
      check(Build(path, name));
      ++builds;
    }
  }
  CHECK(builds > 0);
}

// AMD's formulas, for one block of an m by m result. Each lane has `run` elements of each input.
void multiply(Floats& d, const float* a, const float* b, int m, int run) {
  for (int lane = 0; lane < 64; ++lane) {
    const int items = m * m / 64;
    for (int r = 0; r < items; ++r) {
      const int i = 8 * (r / 4) + 4 * (lane / m) + r % 4;
      for (int k = 0; k < 64 / m * run; ++k) {
        d[lane * items + r] +=
            a[(k / run * m + i) * run + k % run] * b[(k / run * m + lane % m) * run + k % run];
      }
    }
  }
}

TEST_CASE("clang's vector_add, block_sum and tiled_product match the host") {
  for_each_build("vector_add", [](const Build& build) {
    std::uint32_t size = 700;
    Floats a = random_integers<float>(size, -50, 50);
    Floats b = random_integers<float>(size, 0, 9);
    Floats c(size);
    build.run(3, 256, a, b, c, size);
    std::ranges::transform(a, b, a.begin(), std::plus());
    CHECK(c == a);
  });
  for_each_build("block_sum", [](const Build& build) {
    Ints in = random_integers<int>(512, -1000, 1000);
    Ints out(2);
    build.run(2, 256, in, out);
    CHECK(out ==
          Ints{std::reduce(in.begin(), in.begin() + 256), std::reduce(in.begin() + 256, in.end())});
  });
  for_each_build("tiled_product", [](const Build& build) {
    std::uint32_t size = 48;
    Floats a = random_integers<float>(2304, -5, 5);
    Floats b = random_integers<float>(2304, -3, 4);
    Floats c(2304);
    build.run(1, 256, a, b, c, size);
    Floats want(2304);
    for (std::size_t at = 0; at < 256UL * size; ++at) {
      const std::size_t row = at / size / 16;
      const std::size_t column = at / size % 16;
      want[row * size + column] += a[row * size + at % size] * b[at % size * size + column];
    }
    CHECK(c == want);
  });
}

TEST_CASE("clang's atomics and buffers match the host") {
  for_each_build("atomics", [](const Build& build) {
    auto values = random_integers<std::uint8_t>(512, 0, 255);
    Ints histogram(256, 5);
    Floats total = {0};
    std::vector<std::int64_t> least = {99};
    build.run(2, 256, values, histogram, total, least);
    Ints want(256, 5);
    std::ranges::for_each(values, [&](std::uint8_t value) { ++want[value]; });
    CHECK(histogram == want);
    CHECK(total[0] == 2 * 256 * 5 + 256);
    CHECK(least[0] == 5);
  });
  // With 8 threads and 200 bytes, every second load, and the end of the last store, is out of
  // range.
  for_each_build("buffers", [](const Build& build) {
    Ints data = random_integers<int>(64, 1, 99);
    Ints want = data;
    Ints sizes(8, 200);
    build.run(1, 8, data, sizes);
    for (std::size_t word = 0; word < 50; ++word) {
      want[word] = word % 8 < 4 ? 0 : want[word];
    }
    CHECK(data == want);
  });
}

TEST_CASE("clang's calls, divergence and division match the host") {
  for_each_build("calls", [](const Build& build) {
    Ints data = random_integers<int>(72, -99, 99);
    Ints want = data;
    const Ints primes = {2, 3, 5, 7, 11, 13, 17, 19};
    for (std::size_t i = 0; i < 64; ++i) {
      want[i] = data[i + i % 8] * primes[i % 8] + data[0] * 2;
    }
    build.run(1, 64, data);
    CHECK(data == want);
  });
  for_each_build("divergence", [](const Build& build) {
    Ints next(65);
    Ints want(64);
    for (int at = 1; at < 64; ++at) {
      next[at] = at * 3 / 4;
      for (int i = at; i != 0 && want[at] < 1000; i = i * 3 / 4) {
        want[at] = i % 4 == 1 ? want[at] * 3 : want[at] + (i % 4 == 0 ? (i + 1) * 3 / 4 : 0);
      }
    }
    Ints out(64);
    build.run(1, 64, next, out);
    CHECK(out == want);
  });
  for_each_build("division", [](const Build& build) {
    Floats singles = random_integers<float>(512, 1, 9999);
    auto doubles = random_integers<double>(512, 1, 99999);
    Ints words = random_integers<int>(512, -9999, -1);
    auto longs = random_integers<std::uint64_t>(512, -99999, -1);
    std::iota(longs.begin() + 256, longs.end(), 3);
    auto want = std::tuple(singles, doubles, words, longs);
    for (std::size_t i = 0; i < 256; ++i) {
      std::get<0>(want)[i] /= singles[i + 256];
      std::get<1>(want)[i] /= doubles[i + 256];
      std::get<2>(want)[i] %= words[i + 256];
      std::get<3>(want)[i] /= longs[i + 256];
    }
    build.run(1, 256, singles, doubles, words, longs);
    CHECK((std::tie(singles, doubles, words, longs) == want));
  });
}

TEST_CASE("clang's lane_exchange matches the host") {
  for_each_build("lane_exchange", [](const Build& build) {
    Ints data = random_integers<int>(64, -500, 500);
    Ints sum = data;
    const auto update = [&](const auto& next) {
      const Ints old = sum;
      for (int lane = 0; lane < 64; ++lane) {
        sum[lane] = next(old, lane);
      }
    };
    update([](const Ints& x, int l) { return x[l] + (l % 16 >= 1 ? x[l - 1] : 0); });
    update([](const Ints& x, int l) { return x[l] + (l % 16 >= 2 ? x[l - 2] : 0); });
    update([](const Ints& x, int l) { return x[l] + (l >= 16 ? x[l / 16 * 16 - 1] : 0); });
    update([](const Ints& x, int l) { return x[l] ^ x[l ^ 32]; });
    update([](const Ints& x, int l) { return x[l] - x[l ^ 1]; });
    update([](const Ints& x, int l) { return x[l] + x[x[0] & 63]; });
    update([](const Ints& x, int l) {
      return x[l] + static_cast<int>(std::ranges::count_if(x, [](int v) { return v > 0; }));
    });
    build.run(1, 64, data);
    CHECK(data == sum);
  });
}

TEST_CASE("clang's dot_products, small_types and transcendentals match the host") {
  for_each_build("dot_products", [](const Build& build) {
    auto bytes = random_integers<std::int8_t>(2048, -128, 127);
    const Floats pairs = random_integers<float>(128, -9, 9);
    auto halves = narrowed(pairs, f16);
    Floats sums(64, 0.5);
    const auto dot = [old = bytes](std::size_t a, std::size_t b) {
      return std::inner_product(&old[4 * a], &old[4 * a + 4], &old[4 * b], 0);
    };
    build.run(1, 64, bytes, halves, sums);
    for (std::size_t i = 0; i < 64; ++i) {
      const std::array word = {bytes[4 * i], bytes[4 * i + 1], bytes[4 * i + 2], bytes[4 * i + 3]};
      CHECK(std::bit_cast<int>(word) == 3 * (dot(i, i + 256) + dot(0, 1) + 7));
      CHECK(sums[i] == pairs[2 * i] * pairs[0] + pairs[2 * i + 1] * pairs[1] + 0.5F);
    }
  });
  for_each_build("small_types", [](const Build& build) {
    auto bytes = random_integers<std::uint8_t>(2048, 0, 255);
    const Floats x = random_integers<float>(512, -9, 9);
    auto pairs = narrowed(x, f16);
    auto singles = pairs;
    auto shorts = random_integers<std::int16_t>(1024, -30000, 30000);
    const auto [old_bytes, old_shorts] = std::pair(bytes, shorts);
    build.run(1, 64, bytes, pairs, singles, shorts);
    for (std::size_t i = 0; i < 128; ++i) {
      const std::array gathered = {x[i / 2], x[i / 2 * 3]};
      CHECK(bytes[i] == ((old_bytes[i] * old_bytes[i + 1024] + old_bytes[i ^ 3]) & 0xFF));
      CHECK(decode_float(f16, pairs[i]) == x[i] * gathered.at(i % 2) + gathered.at(1 - i % 2));
      CHECK(shorts[i] == std::max(old_shorts[i], old_shorts[i + 512]) >> 1);
    }
  });
  for_each_build("transcendentals", [](const Build& build) {
    Floats data(64);
    std::ranges::generate(data, [x = 0.0F]() mutable { return x += 0.07F; });
    const Floats old = data;
    build.run(1, 64, data);
    for (std::size_t i = 0; i < 64; ++i) {
      const double x = old[i];
      const double want =
          std::sqrt(x / (1 + std::exp2(-x))) + std::log2(x) * std::sin(2 * M_PI * x);
      CHECK(std::abs(data[i] - want) < 1e-5);
    }
  });
}

TEST_CASE("clang's matrix_half and newest match the host") {
  for_each_build("matrix_half", [](const Build& build) {
    std::uint32_t depth = 3;
    const Floats a = random_integers<float>(768, -4, 4);
    const Floats b = random_integers<float>(768, -3, 5);
    Floats wide(1024);
    Floats narrow(256, std::inner_product(a.begin(), a.begin() + 4, b.begin(), 0.0F));
    for (std::size_t k = 0; k < depth; ++k) {
      multiply(wide, &a[256 * k], &b[256 * k], 32, 4);
      multiply(narrow, &b[256 * k], &a[256 * k], 16, 4);
    }
    std::ranges::for_each(wide, [](float& x) { x /= 2; });
    auto [left, right] = std::pair(narrowed(a, f16), narrowed(b, f16));
    auto [large, small] = std::pair(Floats(1024), Floats(256));
    build.run(1, 64, left, right, large, small, depth);
    CHECK(large == wide);
    CHECK(small == narrow);
  });
  for_each_build("newest", [](const Build& build) {
    const Floats values = random_integers<float>(1024, -9, 9);
    Floats product(256);
    multiply(product, values.data(), &values[512], 16, 8);
    auto in = narrowed(values, bf16);
    std::vector<std::uint16_t> out(256);
    Ints words = random_integers<int>(64, 0, 999);
    const Ints old = words;
    build.run(1, 64, in, out, words);
    CHECK(out == narrowed(product, bf16));
    for (int l = 0; l < 64; ++l) {
      CHECK(words[l] == (l < 32 ? old[l] - old[l + 32] : -32));
    }
  });
}

}  // namespace
}  // namespace warpsmith::test
