#include "warpsmith/support/struct.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::uint64_t most_struct_bytes = 65536;

}  // namespace

Struct::Member::Member(const char* name, Type type, std::optional<int> count, Location where)
    : name_(name),
      fields_{{"", type, 0}},
      size_(std::max(size_of(type), 1)),
      alignment_(size_),
      count_(count),
      where_(where) {
  if (type == b128) {
    throw Error(FindingKind::struct_, "a field has at most 64 bits; make it an array", where);
  }
}

Struct::Member::Member(const char* name, const Struct& type, std::optional<int> count,
                       Location where)
    : name_(name),
      fields_(type.fields()),
      size_(type.size()),
      alignment_(type.alignment()),
      count_(count),
      where_(where) {
  for (Field& field : fields_) {
    field.path = "." + field.path;
  }
}

Struct::Struct(std::initializer_list<Member> members, Location where) {
  if (members.size() == 0) {
    throw Error(FindingKind::struct_, "a struct needs a member", where);
  }
  std::set<std::string> names;
  for (const Member& member : members) {
    const std::string& name = member.name_;
    if (name.empty() || name.find_first_of(".[]") != std::string::npos ||
        !names.insert(name).second) {
      throw Error(FindingKind::struct_,
                  fmt::format("'{}' is taken, or is no name for a member", name), member.where_);
    }
    const int count = member.count_.value_or(1);
    size_ = static_cast<std::uint32_t>(align_up(size_, member.alignment_));
    if (count < 1 || size_ + std::uint64_t{member.size_} * count > most_struct_bytes) {
      throw Error(FindingKind::struct_,
                  "an array has at least one element, and a struct at most 64 KiB", member.where_);
    }
    for (int i = 0; i < count; ++i, size_ += member.size_) {
      const std::string stem = member.count_ ? fmt::format("{}[{}]", name, i) : name;
      for (const Field& field : member.fields_) {
        fields_.push_back({stem + field.path, field.type, size_ + field.offset});
      }
    }
    alignment_ = std::max(alignment_, member.alignment_);
  }
  size_ = static_cast<std::uint32_t>(align_up(size_, alignment_));
}

const Struct::Field& Struct::field(std::string_view path, Location where) const {
  const auto found = std::ranges::find(fields_, path, &Field::path);
  if (found == fields_.end()) {
    std::vector<std::string> paths(fields_.size());
    std::ranges::transform(fields_, paths.begin(), &Field::path);
    throw Error(FindingKind::struct_,
                fmt::format("the struct has no number '{}'{}", path, suggestion(path, paths)),
                where);
  }
  return *found;
}

Reg Record::field(std::string_view path, Location where) const {
  return regs.at(&type.field(path, where) - type.fields().data());
}

}  // namespace warpsmith
