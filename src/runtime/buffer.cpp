#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/allocation.hpp"
#include "runtime/backend.hpp"
#include "support/bits.hpp"
#include "support/expr/constants.hpp"

namespace warpsmith {
namespace {

std::size_t number_bytes(Type dtype) {
  if (!is_integer(dtype) && (!is_float(dtype) || is_pair(dtype))) {
    throw Error(FindingKind::argument,
                fmt::format("an element of {} is not a number", to_string(dtype)));
  }
  return size_of(dtype);
}

std::uint64_t integer_bits(double value, Type dtype, std::size_t index) {
  const double whole = std::trunc(value);
  const double end = std::ldexp(1, 8 * size_of(dtype) - (is_signed(dtype) ? 1 : 0));
  if (std::isnan(value) || whole >= end || whole < (is_signed(dtype) ? -end : 0)) {
    throw Error(FindingKind::argument, fmt::format("element {} is {}, which does not fit in {}",
                                                   index, value, to_string(dtype)));
  }
  return whole < 0 ? static_cast<std::int64_t>(whole) : static_cast<std::uint64_t>(whole);
}

}  // namespace

// An empty buffer still gets an address of its own.
Buffer::Buffer(std::shared_ptr<Backend> backend, std::size_t size)
    : backend_(std::move(backend)),
      memory_(Allocation::of(backend_->allocate(std::max<std::size_t>(size, 1)), size)) {}

Buffer::Buffer(std::shared_ptr<Backend> backend, std::shared_ptr<const Allocation> memory)
    : backend_(std::move(backend)), memory_(std::move(memory)) {}

void* Buffer::data() const {
  return memory_->memory.get();
}

std::size_t Buffer::size() const {
  return memory_->size;
}

std::byte* Buffer::checked(std::size_t offset, std::size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    throw Error(FindingKind::argument,
                fmt::format("{} bytes at offset {} do not fit in a buffer of {} bytes", bytes,
                            offset, size()));
  }
  return static_cast<std::byte*>(data()) + offset;
}

void Buffer::write(std::span<const std::byte> bytes, std::size_t offset) const {
  backend_->write(checked(offset, bytes.size()), bytes);
}

void Buffer::read(std::span<std::byte> bytes, std::size_t offset) const {
  backend_->read(bytes, checked(offset, bytes.size()));
}

void Buffer::fill(std::byte value) const {
  backend_->fill(data(), size(), value);
}

std::vector<double> Buffer::download_as(Type dtype) const {
  const std::size_t size = number_bytes(dtype);
  const std::vector<std::byte> bytes = download<std::byte>();
  std::vector<double> values(bytes.size() / size);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i * size], size);
    values[i] = is_float(dtype) ? decode_float(dtype, bits)
                                : *cast(f64, constant_of(dtype, bits)).node().as<double>();
  }
  return values;
}

Buffer Device::upload_as(Type dtype, const std::vector<double>& values) const {
  const std::size_t size = number_bytes(dtype);
  std::vector<std::byte> bytes(values.size() * size);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = is_float(dtype) ? *bits_of(real_constant(dtype, values[i]).node())
                                               : integer_bits(values[i], dtype, i);
    std::memcpy(&bytes[i * size], &bits, size);
  }
  return upload(bytes);
}

Tensor Buffer::tensor(Type dtype, Extents shape, std::size_t offset) const {
  std::size_t bytes = size_of(dtype);
  for (const std::int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) {
      throw Error(FindingKind::argument,
                  fmt::format("a tensor cannot have a dimension of size {}", size));
    }
  }
  return {checked(offset, bytes), backend_->info().id, dtype, shape, {}, memory_};
}

}  // namespace warpsmith
