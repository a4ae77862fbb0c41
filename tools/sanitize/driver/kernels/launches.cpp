#include "sanitize/driver/kernels/launches.hpp"

#include <algorithm>
#include <ranges>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/kernels/modules.hpp"
#include "sanitize/driver/model/tensor_map.hpp"
#include "sanitize/driver/session.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// The error that a GPU gives for a launch that the device has refused.
Result error_for(const LaunchConfig& config, const CudaFunction& function) {
  const auto [grid, block, cluster] = std::array{config.grid, config.block, config.cluster};
  if (block.volume() == 0 || block.volume() > 1024 || block.z > 64 || grid.volume() == 0 ||
      grid.x > 0x7FFFFFFF || std::max(grid.y, grid.z) > 65535) {
    return error::invalid_configuration;
  }
  if (cluster.volume() == 0 || cluster.volume() > session().target.limits().large_cluster_blocks ||
      grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0 ||
      cluster != function.entry().required_cluster.value_or(cluster)) {
    return error::invalid_cluster;
  }
  const bool fits =
      std::cmp_less_equal(block.volume(), function.attribute(function_attribute::max_threads));
  return config.cooperative && fits ? error::cooperative_too_large : error::invalid_value;
}

void run_launch(const Stream& stream, const CudaFunction& function, const LaunchConfig& config,
                const LaunchArguments& arguments) {
  const std::string& name = function.entry().name;
  const bool is_checked = session().filter.matches(name);
  Reporter(settings()).launch(name, is_checked);
  try {
    conclude(session().cpu.launch(stream, function.function(), config, parameters_of(arguments),
                                  is_checked ? Checks::all : Checks::none));
  } catch (const Error& refusal) {
    if (refusal.diagnostic().kind != FindingKind::launch) {
      throw;
    }
    std::string_view message = refusal.diagnostic().message;
    const std::string_view reason = cut(message, "': ");
    function.fail_launch(error_for(config, function),
                         std::string(reason.empty() ? message : reason));
  }
}

int blocks_that_fit(const CudaFunction& function, int threads, std::size_t shared_bytes) {
  refuse_unless(threads > 0);
  if (threads > function.attribute(function_attribute::max_threads) ||
      !function.allows_shared_bytes(shared_bytes)) {
    return 0;
  }
  return session().cpu.resident_blocks(function.function(), threads, shared_bytes);
}

}  // namespace

Work launch_work(const DriverLaunch& launch, const void* function, void** arguments, void** extra) {
  const std::shared_ptr<CudaFunction> kernel = function_at(function);
  return [kernel, config = kernel->read_config(launch),
          copies = kernel->read_arguments(arguments, extra)](const Stream& stream) {
    run_launch(stream, *kernel, config, copies);
  };
}

void launch_kernel(const DriverLaunch* launch, const void* function, void** arguments,
                   void** extra) {
  refuse_unless(launch != nullptr);
  submit(launch->stream, launch_work(*launch, function, arguments, extra));
}

void launch_cooperative(DriverLaunch launch, const void* function, void** arguments) {
  const LaunchAttribute cooperative = {cooperative_launch, {1}};
  launch.attributes = &cooperative;
  launch.attribute_count = 1;
  launch_kernel(&launch, function, arguments, nullptr);
}

void get_function_attribute(int* value, int attribute, const void* function) {
  store(value, function_at(function)->attribute(attribute));
}

void set_function_attribute(const void* function, int attribute, int value) {
  function_at(function)->set_attribute(attribute, value);
}

void set_function_cache_preference(const void* function, int preference) {
  function_at(function);
  refuse_unless(preference >= 0 && preference <= 3);
}

void get_function_name(const char** name, const void* function) {
  store(name, function_at(function)->entry().name.c_str());
}

void get_parameter_info(const void* function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes) {
  const std::vector<EntryPoint::Parameter>& parameters = function_at(function)->entry().parameters;
  refuse_unless(index < parameters.size());
  store(offset, parameters[index].offset);
  store_if_wanted(bytes, parameters[index].size);
}

void get_resident_blocks(int* blocks, const void* function, int threads, std::size_t shared_bytes) {
  store(blocks, blocks_that_fit(*function_at(function), threads, shared_bytes));
}

// The one flag concerns a cache.
void get_resident_blocks_with_flags(int* blocks, const void* function, int threads,
                                    std::size_t shared_bytes, unsigned flags) {
  refuse_unless(flags <= 1);
  get_resident_blocks(blocks, function, threads, shared_bytes);
}

void get_best_block_size(int* grid, int* threads, const void* function,
                         std::size_t (*shared_bytes_for)(int), std::size_t shared_bytes,
                         int most_threads) {
  const std::shared_ptr<CudaFunction> kernel = function_at(function);
  const int warp = session().target.lanes();
  const int limit = kernel->attribute(function_attribute::max_threads);
  int best_size = 0;
  int best_blocks = 0;
  for (int size = most_threads > 0 ? std::min(most_threads, limit) : limit; size > 0;
       size = (size - 1) / warp * warp) {
    if (shared_bytes_for != nullptr) {
      run_unlocked([&] { shared_bytes = shared_bytes_for(size); });
    }
    const int blocks = blocks_that_fit(*kernel, size, shared_bytes);
    if (blocks * size > best_blocks * best_size) {
      best_size = size;
      best_blocks = blocks;
    }
  }
  store(grid, best_blocks * session().cpu.device().info().multiprocessors);
  store(threads, best_size);
}

void get_available_shared_bytes(std::size_t* bytes, const void* function, int blocks, int threads) {
  const std::shared_ptr<CudaFunction> kernel = function_at(function);
  const auto fits = [&](int size) {
    return blocks_that_fit(*kernel, threads, size) >= blocks;
  };
  refuse_unless(blocks > 0 && fits(0));
  const auto sizes =
      std::views::iota(0, kernel->attribute(function_attribute::max_dynamic_shared_bytes) + 1);
  store(bytes, std::ranges::partition_point(sizes, fits) - sizes.begin() - 1);
}

void get_resident_clusters(int* clusters, const void* function, const DriverLaunch* launch) {
  const std::shared_ptr<CudaFunction> kernel = function_at(function);
  refuse_unless(launch != nullptr);
  // A program asks this to find out what it can launch, so a refusal is no finding.
  LaunchConfig config;
  try {
    config = kernel->read_config(*launch);
    store(clusters, kernel->function().resident_clusters(config));
  } catch (const Misuse& misuse) {
    refuse_unless(misuse.code == error::not_supported, misuse.code);
    throw;
  } catch (const Error&) {
    config.grid = config.cluster.volume() == 0 ? Dim3{} : config.cluster;
    throw Refusal(error_for(config, *kernel));
  }
}

void get_largest_cluster(int* blocks, const void* function, const DriverLaunch* launch) {
  const std::shared_ptr<CudaFunction> kernel = function_at(function);
  refuse_unless(launch != nullptr);
  const TargetLimits& limits = session().target.limits();
  const bool is_large = kernel->attribute(function_attribute::allows_large_cluster) != 0;
  const Dim3 largest = {is_large ? limits.large_cluster_blocks : limits.cluster_blocks};
  store(blocks, kernel->entry().required_cluster.value_or(largest).volume());
}

// The promotion only steers the L2 cache.
void encode_tensor_map(void* map, int type, std::uint32_t rank, void* base,
                       const std::uint64_t* dims, const std::uint64_t* strides,
                       const std::uint32_t* box, const std::uint32_t* element_strides,
                       int interleave, int swizzle, int /*promotion*/, int fill) {
  const TensorMapSpec spec = read_tensor_map(map, type, rank, base, dims, strides, box,
                                             element_strides, interleave, swizzle, fill);
  store(static_cast<TensorMap*>(map), session().cpu.device().encode(spec));
}

}  // namespace warpsmith::sanitize
