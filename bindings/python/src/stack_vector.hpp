#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace warpsmith::python {

/// A short list that neither allocates nor initializes the places that it does not use.
template <class T, std::size_t capacity>
class StackVector {
 public:
  StackVector() {}  // NOLINT(modernize-use-equals-default): that would let it be zeroed.
  StackVector(const StackVector&) = delete;
  StackVector& operator=(const StackVector&) = delete;
  ~StackVector() { std::destroy_n(all().data(), size_); }

  bool is_full() const { return size_ == capacity; }
  std::size_t size() const { return size_; }
  std::span<const T> all() const { return {reinterpret_cast<const T*>(storage_.data()), size_}; }
  const T& operator[](std::size_t i) const { return all()[i]; }

  /// Builds the result of `make()` in place. The list must not be full.
  template <class Make>
  const T& add(const Make& make) {
    const T* added = new (&storage_[size_ * sizeof(T)]) T(make());
    ++size_;
    return *added;
  }

 private:
  alignas(T) std::array<std::byte, capacity * sizeof(T)> storage_;
  std::size_t size_ = 0;
};

}  // namespace warpsmith::python
