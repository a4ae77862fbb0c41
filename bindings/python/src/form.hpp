// A model makes the same few calls again and again. What was worked out for one call is kept under
// its form, which is all of it that the result depends on.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::python {

/// Every call makes one, so it lies on the stack.
class Form {
 public:
  template <class Word>
    requires(sizeof(Word) == sizeof(std::uint64_t))
  void add(Word word) {
    words_[size_++ % words_.size()] = std::bit_cast<std::uint64_t>(word);
  }

  void add_text(std::string_view text) {
    add(text.size());
    for (std::size_t start = 0; start < text.size(); start += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &text[start], std::min(sizeof word, text.size() - start));
      add(word);
    }
  }

  void add_extents(const Extents& extents) {
    add(extents.size());
    for (const std::int64_t extent : extents) {
      add(extent);
    }
  }

  void add_type_and_shape(const Tensor& tensor) {
    add(static_cast<std::uint64_t>(tensor.dtype));
    add_extents(tensor.shape);
  }

  /// Empty if there were too many.
  std::span<const std::uint64_t> words() const {
    return {words_.data(), size_ <= words_.size() ? size_ : 0};
  }

 private:
  std::array<std::uint64_t, 256> words_;
  std::size_t size_ = 0;
};

/// It forgets everything when it is full, since a size or a scalar may differ in every call.
template <class Value>
class FormTable {
 public:
  using Entry = std::shared_ptr<const Value>;

  /// Null if the form is not known.
  Entry find(const Form& form) const {
    const auto found = entries_.find(form.words());
    return found == entries_.end() ? nullptr : found->second;
  }

  void add(const Form& form, const Entry& entry) {
    if (entries_.size() >= 4096) {
      clear();
    }
    if (const Words words = form.words(); !words.empty()) {
      entries_.try_emplace({words.begin(), words.end()}, entry);
    }
  }

  /// The table is empty before any value is destroyed, which may run Python code.
  void clear() { const auto forgotten = std::exchange(entries_, {}); }

 private:
  using Words = std::span<const std::uint64_t>;

  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(Words words) const {
      std::size_t hash = 0;
      std::uint64_t factor = 1;
      for (const std::uint64_t word : words) {
        hash += word * factor;
        factor += 0x9E3779B97F4A7C16;  // It is even, so that every factor is odd.
      }
      return hash;
    }
  };

  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(Words a, Words b) const { return std::ranges::equal(a, b); }
  };

  std::unordered_map<std::vector<std::uint64_t>, Entry, Hash, Equal> entries_;
};

}  // namespace warpsmith::python
