#include "warpsmith/tile/struct.hpp"

namespace warpsmith::tile {

Pointer StructPointer::field(std::string_view path, Location where) const {
  const Struct::Field& found = type.field(path, where);
  return {start.address, found.type, start.space, start.offset + found.offset};
}

StructPointer operator+(const StructPointer& pointer, const Expr& index) {
  Pointer bytes = pointer.start;
  bytes.type = u8;
  return {pointer.type, bytes + cast(s64, widen(index)) * pointer.type.size()};
}

}  // namespace warpsmith::tile
