// Each block counts in shared memory, and then adds its counts to the global histogram.
#include "warpsmith/kernels/histogram.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "common/common.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels {
namespace {

constexpr int most_bins = 8192;
constexpr int most_blocks = 1024;

// With one load in flight, a thread would spend its time waiting for memory.
constexpr int loads_in_flight = 16;
constexpr int block_values = loads_in_flight * portable_threads;

// A value past the end gets a bin that no histogram has.
std::vector<Reg> load_bins(tile::Builder& k, const tile::View& values, Reg first) {
  const tile::Pointer start = values.at({first});
  const Reg left = k.let(values.sizes[0] - first, "left");
  std::vector<Reg> bins;
  for (int offset = 0; offset < block_values; offset += portable_threads) {
    bins.push_back(k.let(most_bins, "bin"));
    k.if_(left > offset, [&] { k.set(bins.back(), cast(u32, k.load(start + offset))); });
  }
  return bins;
}

void build_histogram(tile::Builder& k, Type dtype, int slots) {
  const tile::View values = k.input("values", dtype, {symbol("n")});
  const tile::View counts = k.tensor({"counts", Direction::inout, u32, {symbol("bins")}});
  const Expr blocks = min(ceil_div(symbol("n"), block_values), most_blocks);
  const Expr step = as_size(k.value(u32, blocks * block_values));
  const Expr& bins = counts.sizes[0];
  k.grid(blocks);
  k.signature().requirements.push_back(
      {symbol("bins") <= slots, "this variant was planned for fewer bins"});

  const tile::Pointer own = k.shared(u32, slots);
  k.for_(k.thread(), bins, portable_threads, [&](Reg bin) { k.store(own + bin, 0); });
  k.barrier();
  k.for_(k.block_id() * block_values + k.thread(), values.sizes[0], step, [&](Reg first) {
    for (const Reg bin : load_bins(k, values, first)) {
      k.if_(bin < bins, [&] { k.atomic_add(own + bin, 1); });
    }
  });
  k.barrier();
  k.for_(k.thread(), bins, portable_threads, [&](Reg bin) {
    const Reg count = k.load(own + bin);
    k.if_(count != 0, [&] { k.atomic_add(counts.at({bin}), count); });
  });
}

Plan plan_for_counts(const DeviceInfo& device, const Tensor& values, const Tensor& counts) {
  return plan_histogram(device, values.dtype, counts.shape.size() == 1 ? counts.shape[0] : 0);
}

}  // namespace

Plan plan_histogram(const DeviceInfo& device, Type dtype, std::int64_t bins) {
  if (dtype != u8 && dtype != u16 && dtype != u32 && dtype != s32) {
    refuse("histogram",
           fmt::format("the values must be u8, u16, u32 or s32, but are {}", to_string(dtype)));
  }
  if (bins < 0 || bins > most_bins) {
    refuse("histogram", fmt::format("it has at most {} bins, not {}", most_bins, bins));
  }
  const int slots = std::max<int>(std::bit_ceil(static_cast<unsigned>(bins)), portable_threads);
  return portable_plan(device, "histogram", fmt::format("histogram.{}.{}", to_string(dtype), slots),
                       portable_threads,
                       [=](tile::Builder& k) { build_histogram(k, dtype, slots); });
}

void histogram(const Stream& stream, const Tensor& values, const Tensor& counts) {
  const Device& device = stream.device();
  device.load(plan_for_counts(device.info(), values, counts)).launch(stream, {values, counts});
}

KernelDescription describe_histogram() {
  KernelPreset preset =
      vector_preset("portable: counts of a vector's values, here in 256 bins", u8);
  preset.other_sizes = {{"bins", 256}};
  return {.name = "histogram",
          .summary = "Adds 1 to counts[v] for each v among the values. The counts are uint32.",
          .tensors = {{"values", Direction::input, {symbol("n")}},
                      {"counts", Direction::inout, {symbol("bins")}, u32}},
          .plan =
              [](const DeviceInfo& device, const KernelCall& call) {
                return plan_for_counts(device, call.tensors[0], call.tensors[1]);
              },
          .presets = {preset}};
}

}  // namespace warpsmith::kernels
