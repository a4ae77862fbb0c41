#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"
#include "support/bits.hpp"
#include "support/constants.hpp"

namespace warpsmith {
namespace {

std::size_t number_bytes(Type dtype) {
  if (!is_integer(dtype) && (!is_float(dtype) || is_pair(dtype))) {
    throw Error("argument", fmt::format("an element of {} is not a number", to_string(dtype)));
  }
  return size_of(dtype);
}

}  // namespace

// An empty buffer still gets an address of its own.
Buffer::Buffer(std::shared_ptr<Backend> backend, std::size_t size)
    : backend_(std::move(backend)),
      memory_(backend_->allocate(std::max<std::size_t>(size, 1))),
      size_(size) {}

std::byte* Buffer::checked(std::size_t offset, std::size_t bytes) const {
  if (offset > size_ || bytes > size_ - offset) {
    throw Error("argument", fmt::format("{} bytes at offset {} do not fit in a buffer of {}", bytes,
                                        offset, size_));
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
  backend_->fill(data(), size_, value);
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
    if (!is_float(dtype) && std::isnan(values[i])) {
      throw Error("argument", fmt::format("value {} is a NaN, which no integer is", i));
    }
    const Expr number =
        is_float(dtype) ? real_constant(dtype, values[i]) : cast(dtype, cast(f64, values[i]));
    const std::uint64_t bits = *bits_of(number.node());
    std::memcpy(&bytes[i * size], &bits, size);
  }
  return upload(bytes);
}

Tensor Buffer::tensor(Type dtype, Extents shape, std::size_t offset) const {
  std::size_t bytes = size_of(dtype);
  for (const std::int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) {
      throw Error("argument", fmt::format("a tensor cannot have a dimension of size {}", size));
    }
  }
  return {checked(offset, bytes), backend_->info().id, dtype, shape};
}

}  // namespace warpsmith
