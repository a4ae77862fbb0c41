// The row kernels of the benchmark's catalog, each with its reference.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "bench/workloads/row_workload.hpp"

namespace warpsmith::test {

inline const std::vector<bench::RowOperation>& row_operations() {
  static const std::vector all = [] {
    std::vector<bench::RowOperation> operations;
    for (const bench::Benchmark& kernel : bench::catalog()) {
      if (const auto* rows = kernel.new_workload.target<bench::NewRowWorkload>()) {
        operations.emplace_back(kernel, rows->formula);
      }
    }
    return operations;
  }();
  return all;
}

inline const bench::RowOperation& row_operation(std::string_view name) {
  const std::vector<bench::RowOperation>& all = row_operations();
  return all.at(std::ranges::find(all, name, &bench::RowOperation::name) - all.begin());
}

}  // namespace warpsmith::test
