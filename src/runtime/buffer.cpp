#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"

namespace warpsmith {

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
