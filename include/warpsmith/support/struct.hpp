// Structs, laid out as C lays them out.
//
//   const Struct point = {{"x", f32}, {"y", f32}};
//   const Struct path = {{"closed", pred}, {"corners", point, 4}};
//   path.field("corners[2].y").offset                                  24
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/value.hpp"

namespace warpsmith {

class Struct {
 public:
  /// One scalar field, at any depth of nesting. A `pred` is laid out as a `bool`.
  struct Field {
    std::string path;
    Type type;
    std::uint32_t offset;

    friend bool operator==(const Field&, const Field&) = default;
  };

  /// A member that has a count is an array.
  class Member {
   public:
    Member(const char* name, Type type, std::optional<int> count = {},
           Location where = Location::here());
    Member(const char* name, const Struct& type, std::optional<int> count = {},
           Location where = Location::here());

   private:
    friend Struct;

    std::string name_;
    std::vector<Field> fields_;
    std::uint32_t size_;
    std::uint32_t alignment_;
    std::optional<int> count_;
    Location where_;
  };

  Struct(std::initializer_list<Member> members, Location where = Location::here());

  std::uint32_t size() const { return size_; }
  std::uint32_t alignment() const { return alignment_; }
  const std::vector<Field>& fields() const { return fields_; }
  const Field& field(std::string_view path, Location where = Location::here()) const;

 private:
  std::vector<Field> fields_;
  std::uint32_t size_ = 0;
  std::uint32_t alignment_ = 1;
};

/// A struct in registers, one for each field.
struct Record {
  Reg field(std::string_view path, Location where = Location::here()) const;

  Struct type;
  std::vector<Reg> regs;
};

}  // namespace warpsmith
