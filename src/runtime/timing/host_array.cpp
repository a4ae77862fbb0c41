#include "warpsmith/runtime/host_array.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <stdexcept>

#include <fmt/core.h>

#include "warpsmith/support/host_memory.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t guard_bytes = 1024;
constexpr std::byte poison{0xFF};

std::size_t byte_count(Type dtype, std::int64_t elements) {
  return static_cast<std::size_t>(elements) * size_of(dtype);
}

// A workload holds its inputs, its output and a reference at once.
std::size_t checked_byte_count(Type dtype, std::int64_t elements) {
  constexpr std::uint64_t arrays = 4;
  if (static_cast<std::uint64_t>(elements) > host_memory_bytes() / arrays / size_of(dtype)) {
    fail_for_memory(fmt::format("verify arrays of {} elements", elements), "");
  }
  return byte_count(dtype, elements);
}

// A large output has 10^8 elements, and a table decodes them many times faster than arithmetic.
std::span<const float> table_of(Type dtype) {
  if (!is_float(dtype) || size_of(dtype) > 2) {
    return {};
  }
  static std::mutex mutex;
  static std::map<Type, std::vector<float>> tables;
  const std::scoped_lock lock(mutex);
  std::vector<float>& table = tables[dtype];
  while (table.size() < std::size_t{1} << (8U * size_of(dtype))) {
    table.push_back(static_cast<float>(decode_float(dtype, table.size())));
  }
  return table;
}

template <class T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A large array repeats after a prime number of elements, so that no two rows are alike.
template <class Distribution>
HostArray drawn_from(Distribution distribution, Type dtype, std::int64_t size, unsigned seed) {
  constexpr std::int64_t period = 1'000'003;
  HostArray array(dtype, size);
  std::mt19937 engine(seed);
  for (std::int64_t i = 0; i < std::min(size, period); ++i) {
    array.set(i, static_cast<double>(distribution(engine)));
  }
  std::byte* bytes = array.bytes().data();
  for (std::int64_t start = period; start < size; start += period) {
    std::copy_n(bytes, byte_count(dtype, std::min(period, size - start)),
                bytes + byte_count(dtype, start));
  }
  return array;
}

}  // namespace

HostArray::HostArray(Type dtype, std::int64_t size)
    : dtype_(dtype),
      element_bytes_(size_of(dtype)),
      size_(size),
      bytes_(checked_byte_count(dtype, size)),
      value_of_bits_(table_of(dtype)) {}

HostArray HostArray::random(Type dtype, std::int64_t size, unsigned seed) {
  if (!is_float(dtype)) {
    const int least = is_signed(dtype) ? -128 : 0;
    return uniform(dtype, size, seed, least, least + 255);
  }
  return drawn_from(std::normal_distribution<double>(), dtype, size, seed);
}

HostArray HostArray::uniform(Type dtype, std::int64_t size, unsigned seed, double least,
                             double most) {
  if (is_float(dtype)) {
    return drawn_from(std::uniform_real_distribution(least, most), dtype, size, seed);
  }
  const std::uniform_int_distribution<std::int64_t> integers(std::llround(least),
                                                             std::llround(most));
  return drawn_from(integers, dtype, size, seed);
}

void HostArray::require_range(std::int64_t first, std::int64_t count) const {
  if (first < 0 || count < 0 || count > size_ - first) {
    throw std::out_of_range(
        fmt::format("{} elements from {} on are not among {}", count, first, size_));
  }
}

inline double HostArray::decode(std::int64_t index) const {
  const std::byte* element = &bytes_[index * element_bytes_];
  if (!value_of_bits_.empty()) {
    return value_of_bits_[element_bytes_ == 2 ? load<std::uint16_t>(element)
                                              : load<std::uint8_t>(element)];
  }
  if (dtype_ == f32) {
    return load<float>(element);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, element, element_bytes_);
  if (is_float(dtype_)) {
    return decode_float(dtype_, bits);
  }
  const std::uint64_t sign = is_signed(dtype_) ? std::uint64_t{1} << (8 * element_bytes_ - 1) : 0;
  return sign != 0 ? static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign))
                   : static_cast<double>(bits);
}

double HostArray::operator[](std::int64_t index) const {
  require_range(index, 1);
  return decode(index);
}

std::vector<double> HostArray::values(std::int64_t first, std::int64_t count) const {
  require_range(first, count);
  std::vector<double> values(count);
  for (std::int64_t i = 0; i < count; ++i) {
    values[i] = decode(first + i);
  }
  return values;
}

double HostArray::dot(std::int64_t first, std::span<const double> factors) const {
  require_range(first, std::ssize(factors));
  double sum = 0;
  for (std::int64_t i = 0; i < std::ssize(factors); ++i) {
    sum += factors[i] * decode(first + i);
  }
  return sum;
}

std::int64_t HostArray::find_not_finite(std::int64_t first) const {
  require_range(first, 0);
  while (first < size_ && std::isfinite(decode(first))) {
    ++first;
  }
  return first;
}

std::int64_t HostArray::find_difference(const HostArray& want, Tolerance tolerance) const {
  want.require_range(0, size_);
  std::int64_t index = 0;
  while (index < size_ && tolerance.admits(decode(index), want.decode(index))) {
    ++index;
  }
  return index;
}

std::vector<float> HostArray::floats() const {
  std::vector<float> values(size());
  for (std::int64_t i = 0; i < size(); ++i) {
    values[i] = static_cast<float>(decode(i));
  }
  return values;
}

void HostArray::set(std::int64_t index, double value) {
  const std::uint64_t bits = is_float(dtype_) ? encode_float(dtype_, value)
                                              : static_cast<std::uint64_t>(std::llround(value));
  std::memcpy(&bytes_.at(byte_count(dtype_, index)), &bits, size_of(dtype_));
}

Buffer HostArray::upload(const Device& device) const {
  Buffer buffer = device.allocate(bytes_.size());
  buffer.write(bytes_);
  return buffer;
}

GuardedOutput::GuardedOutput(const Device& device, Type dtype, std::int64_t rows,
                             std::int64_t columns)
    : buffer_(device.allocate(checked_byte_count(dtype, rows * columns) + 2 * guard_bytes)),
      tensor_(buffer_.tensor(dtype, {rows, columns}, guard_bytes)) {
  buffer_.fill(poison);
}

HostArray GuardedOutput::download() const {
  for (const std::size_t offset : {std::size_t{0}, buffer_.size() - guard_bytes}) {
    std::vector<std::byte> guard(guard_bytes);
    buffer_.read(guard, offset);
    if (std::ranges::any_of(guard, [](std::byte byte) { return byte != poison; })) {
      throw Error(FindingKind::mismatch,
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
  return is_float(dtype) ? (decode_float(dtype, encode_float(dtype, 1) + 1) - 1) / 2 : 0;
}

}  // namespace warpsmith
