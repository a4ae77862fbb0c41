#include "host_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/core.h>

namespace warpsmith::bench {
namespace {

constexpr std::size_t guard_bytes = 1024;
constexpr std::byte poison{0xFF};

std::size_t byte_count(Type dtype, std::int64_t elements) {
  return static_cast<std::size_t>(elements) * size_of(dtype);
}

}  // namespace

HostArray::HostArray(Type dtype, std::int64_t size)
    : dtype_(dtype), size_(size), bytes_(byte_count(dtype, size)) {}

// A large array repeats after a prime number of elements, so that no two rows are alike.
HostArray HostArray::random(Type dtype, std::int64_t size, unsigned seed) {
  constexpr std::int64_t period = 1'000'003;
  HostArray array(dtype, size);
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  for (std::int64_t i = 0; i < std::min(size, period); ++i) {
    array.set(i, normal(engine));
  }
  for (std::int64_t start = period; start < size; start += period) {
    std::copy_n(array.bytes_.data(), byte_count(dtype, std::min(period, size - start)),
                array.bytes_.data() + byte_count(dtype, start));
  }
  return array;
}

double HostArray::operator[](std::int64_t index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes_.at(byte_count(dtype_, index)), size_of(dtype_));
  return decode_float(dtype_, bits);
}

std::vector<float> HostArray::floats() const {
  std::vector<float> values(size());
  for (std::int64_t i = 0; i < size(); ++i) {
    values[i] = static_cast<float>((*this)[i]);
  }
  return values;
}

void HostArray::set(std::int64_t index, double value) {
  const std::uint64_t bits = encode_float(dtype_, value);
  std::memcpy(&bytes_.at(byte_count(dtype_, index)), &bits, size_of(dtype_));
}

Buffer HostArray::upload(const Device& device) const {
  Buffer buffer = device.allocate(bytes_.size());
  buffer.write(bytes_);
  return buffer;
}

GuardedOutput::GuardedOutput(const Device& device, Type dtype, std::int64_t rows,
                             std::int64_t columns)
    : buffer_(device.allocate(byte_count(dtype, rows * columns) + 2 * guard_bytes)),
      tensor_(buffer_.tensor(dtype, {rows, columns}, guard_bytes)) {
  buffer_.fill(poison);
}

HostArray GuardedOutput::download() const {
  for (const std::size_t offset : {std::size_t{0}, buffer_.size() - guard_bytes}) {
    std::vector<std::byte> guard(guard_bytes);
    buffer_.read(guard, offset);
    if (std::ranges::any_of(guard, [](std::byte byte) { return byte != poison; })) {
      throw Error("mismatch",
                  fmt::format("the kernel wrote {} its output", offset == 0 ? "before" : "past"));
    }
  }
  HostArray array(tensor_.dtype, tensor_.shape[0] * tensor_.shape[1]);
  buffer_.read(array.bytes(), guard_bytes);
  return array;
}

bool Tolerance::admits(double got, double want) const {
  return std::abs(got - want) <= absolute + relative * std::abs(want);
}

double rounding_error(Type dtype) {
  return (decode_float(dtype, encode_float(dtype, 1) + 1) - 1) / 2;
}

void report_mismatch(std::string_view what, std::int64_t row, std::int64_t column, double got,
                     double want) {
  throw Error("mismatch", fmt::format("element [{}, {}] is {:.9g}, but {} has {:.9g}", row, column,
                                      got, what, want));
}

}  // namespace warpsmith::bench
