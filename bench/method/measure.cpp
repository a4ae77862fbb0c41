#include "bench/method/measure.hpp"

namespace warpsmith::bench {
namespace {

void time_contenders(const Stream& stream, Workload& workload, Result& result) {
  const std::vector<Contenders> sets = buffer_sets(stream.device().info(), workload);
  std::vector<SetLauncher> launchers = {[&](std::size_t set) { sets[set].ours(); }};
  if (sets[0].baseline) {
    launchers.emplace_back([&](std::size_t set) { sets[set].baseline(); });
  }
  const std::vector<Timing> timings = time_launches(stream, sets.size(), launchers);
  result.ours = timings[0];
  if (sets[0].baseline) {
    result.baseline = timings[1];
  }
}

}  // namespace

Result measure(const Stream& stream, const Job& job) {
  const Device& device = stream.device();
  const Plan plan = job.choice ? job.choice->plan : job.kernel->plan(device.info(), job.problem);
  return measure(stream, job, {plan.variant, {device, plan}});
}

Result measure(const Stream& stream, const Job& job, const LoadedVariant& variant) {
  const std::unique_ptr<Workload> workload =
      job.kernel->new_workload(stream, *job.kernel, job.problem);
  workload->use(variant.plan);
  Result result = {.kernel = job.kernel,
                   .problem = job.problem,
                   .variant = variant.name,
                   .mismatch = find_mismatch([&] { workload->verify(); }),
                   .why_no_baseline = workload->why_no_baseline(),
                   .bytes = workload->bytes(),
                   .flops = workload->flops()};
  if (result.mismatch) {
    return result;
  }
  time_contenders(stream, *workload, result);
  if (!result.baseline && stream.device().info().id.kind == DeviceKind::hip) {
    result.baseline_name = no_baseline;
  }
  return result;
}

}  // namespace warpsmith::bench
