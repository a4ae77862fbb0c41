// What is remembered of a launch or a copy that a GPU might still be running.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "interp/memory/touched_bytes.hpp"

namespace warpsmith::interp {

/// From the lowest to the highest address that one instruction accessed in global memory. That is
/// enough to tell, in nearly every case, which line of a finished launch touched a given byte.
struct Reach {
  CodePoint point;
  Use use;
  std::uint64_t start;
  std::uint64_t end;
};

class Reaches {
 public:
  void add(const Reach& reach);
  void add(const Reaches& other);
  std::vector<Reach> all() const;

 private:
  std::unordered_map<std::uint64_t, Reach> by_instruction_;
};

struct EarlierWork {
  struct Line {
    Reach reach;
    std::shared_ptr<const std::vector<SourceFrame>> frames;
  };

  std::string name;  ///< Such as "a launch of 'gemm'".
  std::vector<Line> lines = {};
  /// It is a synchronous copy from pageable memory, which may return before its data has arrived.
  bool is_staged = false;
};

/// The launch before a dependent one.
struct PreviousLaunch {
  std::shared_ptr<const EarlierWork> work;
  TouchedBytes bytes;
};

/// An access of earlier work to a range that later work conflicts with.
struct EarlierAccess {
  /// "a write by a launch of 'gemm'".
  std::string in_words() const;
  /// Empty if the work is no launch, or has no line information.
  std::vector<SourceFrame> frames() const;
  std::vector<std::string> notes() const;
  std::string cure() const;
  /// Many programs rely on a synchronous copy to be complete, and it nearly always is.
  Severity severity() const { return work->is_staged ? Severity::warning : Severity::error; }

  std::shared_ptr<const EarlierWork> work;
  Use use;
  std::uint64_t address;
  std::uint64_t size;
};

}  // namespace warpsmith::interp
