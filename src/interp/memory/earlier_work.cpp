#include "interp/memory/earlier_work.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "interp/interpreter.hpp"

namespace warpsmith::interp {

void Reaches::add(const Reach& reach) {
  const std::uint64_t key = std::uint64_t{reach.point.step} << 32U |
                            static_cast<std::uint64_t>(reach.point.calls) << 8U |
                            static_cast<std::uint64_t>(reach.use);
  Reach& known = by_instruction_.try_emplace(key, reach).first->second;
  known.start = std::min(known.start, reach.start);
  known.end = std::max(known.end, reach.end);
}

void Reaches::add(const Reaches& other) {
  for (const auto& [key, reach] : other.by_instruction_) {
    add(reach);
  }
}

std::vector<Reach> Reaches::all() const {
  std::vector<Reach> reaches;
  reaches.reserve(by_instruction_.size());
  for (const auto& [key, reach] : by_instruction_) {
    reaches.push_back(reach);
  }
  return reaches;
}

std::string EarlierAccess::in_words() const {
  return fmt::format("a {} by {}", use == Use::read ? "read" : "write", work->name);
}

// Of the instructions that reach the range, the one with the shortest reach is the likeliest.
std::vector<SourceFrame> EarlierAccess::frames() const {
  const auto rank = [](const Reach& reach) {
    return std::tuple(reach.end - reach.start, reach.point.step);
  };
  const EarlierWork::Line* best = nullptr;
  for (const EarlierWork::Line& line : work->lines) {
    const Reach& reach = line.reach;
    const bool matches = (reach.use == Use::read) == (use == Use::read) &&
                         reach.start < address + size && address < reach.end;
    if (matches && (best == nullptr || rank(reach) < rank(best->reach))) {
      best = &line;
    }
  }
  return best == nullptr ? std::vector<SourceFrame>() : *best->frames;
}

std::vector<std::string> EarlierAccess::notes() const {
  const std::string line = users_line(frames());
  if (line.empty()) {
    return {};
  }
  return {fmt::format("that launch {} this part of the buffer at {}",
                      use == Use::read ? "reads" : "writes", line)};
}

std::string EarlierAccess::cure() const {
  return work->is_staged
             ? "synchronize after the copy: from pageable memory, it can return before its data "
               "has arrived, and a non-blocking stream does not wait for it"
             : "record an event after the other work and make this stream wait for it, use one "
               "stream for both, or synchronize the other stream first";
}

}  // namespace warpsmith::interp
