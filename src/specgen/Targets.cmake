# Turns spec/targets.json into C++. CMake does this itself, because the other generators link the
# layer that holds the table.

set(WARPSMITH_TARGET_FIELDS name ptx card multiprocessors l2_kib infinity_cache_kib block_shared_kib
  static_shared_kib shared_kib reserved_shared_kib threads blocks registers cluster_blocks fnuz
  large_cluster_blocks shared_unit_bytes barriers)

# Sets a variable PREFIX_KEY for each member of the JSON object.
function(warpsmith_read_fields prefix object)
  string(JSON count LENGTH "${object}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON key MEMBER "${object}" ${index})
    if(NOT key IN_LIST WARPSMITH_TARGET_FIELDS AND NOT key STREQUAL "like")
      message(FATAL_ERROR "spec/targets.json: '${key}' is not a field, in ${object}")
    endif()
    string(JSON value GET "${object}" ${key})
    set(${prefix}_${key} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets `variable` to the initializer of one row, and defines its fields for the rows that are like it.
function(warpsmith_target_row variable row)
  string(JSON name GET "${row}" name)
  set(own_like defaults)
  warpsmith_read_fields(own "${row}")
  foreach(field IN LISTS WARPSMITH_TARGET_FIELDS)
    if(DEFINED own_${field})
      set(${field} "${own_${field}}")
    elseif(DEFINED ${own_like}_${field})
      set(${field} "${${own_like}_${field}}")
    else()
      message(FATAL_ERROR "spec/targets.json: ${name} has no '${field}'")
    endif()
    set(${name}_${field} "${${field}}" PARENT_SCOPE)
  endforeach()
  string(REPLACE . ", " ptx ${ptx})
  string(REPLACE ON true fnuz ${fnuz})
  string(REPLACE OFF false fnuz ${fnuz})
  set(${variable} "    {\"${name}\", {${ptx}}, ${fnuz}, ${shared_unit_bytes}, ${barriers},
     {.card = \"${card}\", .multiprocessors = ${multiprocessors},
      .l2_bytes = ${l2_kib} * kib, .infinity_cache_bytes = ${infinity_cache_kib} * kib,
      .block_shared_bytes = ${block_shared_kib} * kib,
      .static_shared_bytes = ${static_shared_kib} * kib, .cluster_blocks = ${cluster_blocks},
      .large_cluster_blocks = ${large_cluster_blocks},
      .shared_bytes = ${shared_kib} * kib, .reserved_shared_bytes = ${reserved_shared_kib} * kib,
      .resident_threads = ${threads}, .resident_blocks = ${blocks}, .registers = ${registers}}},\n"
    PARENT_SCOPE)
endfunction()

function(warpsmith_generate_targets variable)
  set(spec ${PROJECT_SOURCE_DIR}/spec/targets.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${spec})
  file(READ ${spec} json)

  foreach(vendor nvidia amd)
    string(JSON prefix GET "${json}" vendors ${vendor} prefix)
    string(JSON lanes GET "${json}" vendors ${vendor} lanes)
    string(APPEND vendor_rows "    {GpuVendor::${vendor}, \"${prefix}\", ${lanes}},\n")
  endforeach()

  string(JSON object GET "${json}" defaults)
  warpsmith_read_fields(defaults "${object}")
  string(JSON count LENGTH "${json}" targets)
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON object GET "${json}" targets ${index})
    warpsmith_target_row(row "${object}")
    string(APPEND target_rows "${row}")
  endforeach()

  set(source ${WARPSMITH_GENERATED}/target_table.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Generated from spec/targets.json.
#include "support/target_table.hpp"

namespace warpsmith {
namespace {

constexpr std::uint32_t kib = 1024;

constexpr VendorRow vendors[] = {
@vendor_rows@};

constexpr TargetRow targets[] = {
@target_rows@};

}  // namespace

constinit const std::span<const VendorRow> vendor_rows = vendors;
constinit const std::span<const TargetRow> target_rows = targets;

}  // namespace warpsmith
]])
  set(${variable} ${source} PARENT_SCOPE)
endfunction()
