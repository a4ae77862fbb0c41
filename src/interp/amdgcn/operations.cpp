#include "interp/amdgcn/operations.hpp"

#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

OperationTable table_for(amdgcn::Gpu gpu) {
  OperationTable table;
  add_scalar_operations(table);
  add_integer_operations(table);
  add_float_operations(table);
  add_conversions(table, gpu);
  return table;
}

}  // namespace

void OperationTable::add(std::string_view names, const Operation& operation,
                         std::string_view suffix) {
  for (const std::string_view name : split(names, ' ')) {
    operations_.emplace(std::string(name).append(suffix), operation);
  }
}

const Operation* OperationTable::find(std::string_view name) const {
  const auto found = operations_.find(name);
  return found == operations_.end() ? nullptr : &found->second;
}

// The two differ in the 8-bit floats.
const OperationTable& operations_of(amdgcn::Gpu gpu) {
  static const OperationTable earlier = table_for(amdgcn::Gpu::gfx942);
  static const OperationTable latest = table_for(amdgcn::Gpu::gfx950);
  return gpu == amdgcn::Gpu::gfx950 ? latest : earlier;
}

}  // namespace warpsmith::interp::gcn
