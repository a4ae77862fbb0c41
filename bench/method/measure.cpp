#include "bench/method/measure.hpp"

#include "bench/method/timing.hpp"

namespace warpsmith::bench {
namespace {

void time_contenders(const Stream& stream, Workload& workload, Result& result) {
  const std::vector<Contenders> sets = buffer_sets(stream.device().info(), workload);
  std::vector<TimedGraph> graphs = {{stream, sets, &Contenders::ours}};
  if (sets[0].baseline) {
    sets[0].baseline();  // A library must not initialize itself during graph capture.
    graphs.emplace_back(stream, sets, &Contenders::baseline);
  }
  const std::vector<double> rested = time_rested(graphs);
  result.ours = {rested[0], graphs[0].time_sustained()};
  if (sets[0].baseline) {
    result.baseline = {rested[1], graphs[1].time_sustained()};
  }
}

std::pair<std::string, LoadedPlan> load_job(const Device& device, const Job& job) {
  if (job.own) {
    const Kernel kernel(device, *job.own);
    const std::size_t workspace =
        kernel.workspace_bytes(job.kernel->tensors(job.problem), job.kernel->scalars(job.problem));
    return {kernel.name(), {device, kernel, workspace}};
  }
  const Plan plan = job.choice ? job.choice->plan : job.kernel->plan(device.info(), job.problem);
  return {plan.variant, {device, plan}};
}

}  // namespace

std::optional<std::string> find_mismatch(Workload& workload) {
  try {
    workload.verify();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.diagnostic().kind != FindingKind::mismatch) {
      throw;
    }
    return error.diagnostic().message;
  }
}

Result measure(const Stream& stream, const Job& job) {
  const Device& device = stream.device();
  const auto [variant, loaded] = load_job(device, job);
  const std::unique_ptr<Workload> workload =
      job.kernel->new_workload(stream, *job.kernel, job.problem);
  workload->use(loaded);
  Result result = {.kernel = job.kernel,
                   .problem = job.problem,
                   .variant = variant,
                   .mismatch = find_mismatch(*workload),
                   .why_no_baseline = workload->why_no_baseline(),
                   .bytes = workload->bytes(),
                   .flops = workload->flops()};
  if (result.mismatch) {
    return result;
  }
  time_contenders(stream, *workload, result);
  if (!result.baseline && device.info().id.kind == DeviceKind::hip) {
    result.baseline_name = no_baseline;
  }
  return result;
}

}  // namespace warpsmith::bench
