#include "bench/workloads/decode_case.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

namespace warpsmith::bench {
namespace {

// A plain cache counts as having one page for each sequence.
struct CachePages {
  explicit CachePages(const DecodeCase& inputs) {
    const kernels::AttentionDecodeProblem& problem = inputs.problem;
    const bool is_paged = problem.page_size > 0;
    size = is_paged ? problem.page_size : problem.keys;
    of_sequence = is_paged ? ceil_div(problem.keys, size) : 1;
    table.resize(problem.batch * of_sequence);
    std::iota(table.begin(), table.end(), 0);
    if (is_paged) {
      std::ranges::shuffle(table, std::mt19937(table.size()));
    }
    for (std::int64_t i = 0; i < std::ssize(table); ++i) {
      if (i % of_sequence * size >= inputs.plain.lengths[i / of_sequence]) {
        table[i] = std::numeric_limits<std::int32_t>::max();
      }
    }
  }

  std::int64_t size;
  std::int64_t of_sequence;
  std::vector<std::int32_t> table;
};

Tensor upload_cache(const Device& device, const DecodeCase& inputs, const CachePages& pages,
                    const HostArray& plain) {
  const kernels::AttentionDecodeProblem& problem = inputs.problem;
  const std::int64_t count = std::ssize(pages.table);
  const std::int64_t row_bytes = problem.head_size * size_of(problem.dtype);
  HostArray cache(problem.dtype, count * problem.kv_heads * pages.size * problem.head_size);
  std::ranges::fill(cache.bytes(), std::byte{0xFF});
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t batch = i / pages.of_sequence;
    const std::int64_t first = i % pages.of_sequence * pages.size;
    const std::int64_t used = std::min(inputs.plain.lengths[batch] - first, pages.size);
    for (std::int64_t head = 0; used > 0 && head < problem.kv_heads; ++head) {
      const std::int64_t from = (batch * problem.kv_heads + head) * problem.keys + first;
      const std::int64_t to = (pages.table[i] * problem.kv_heads + head) * pages.size;
      std::ranges::copy(plain.bytes().subspan(from * row_bytes, used * row_bytes),
                        cache.bytes().subspan(to * row_bytes).begin());
    }
  }
  return upload_tensor(device, cache, {count, problem.kv_heads, pages.size, problem.head_size});
}

}  // namespace

DecodeCase::DecodeCase(const kernels::AttentionDecodeProblem& problem,
                       const std::vector<std::int32_t>& lengths, std::optional<float> scale)
    : problem(problem),
      plain({.batch = problem.batch,
             .heads = problem.heads,
             .kv_heads = problem.kv_heads,
             .queries = problem.queries,
             .keys = problem.keys,
             .head_size = problem.head_size,
             .dtype = problem.dtype,
             .causal = true,
             .bottom_right = true,
             .has_lse = problem.has_lse},
            scale) {
  plain.lengths = lengths;
  plain.lengths.resize(problem.batch, static_cast<std::int32_t>(problem.keys));
}

std::vector<Tensor> DecodeCase::upload(const Device& device) const {
  const CachePages pages(*this);
  std::vector tensors = {
      upload_tensor(device, plain.q,
                    {problem.batch, problem.heads, problem.queries, problem.head_size}),
      upload_cache(device, *this, pages, plain.k), upload_cache(device, *this, pages, plain.v)};
  if (problem.has_lengths) {
    tensors.push_back(upload_tensor(device, plain.lengths));
  }
  if (problem.page_size > 0) {
    tensors.push_back(upload_tensor(device, pages.table));
    tensors.back().shape = {problem.batch, pages.of_sequence};
  }
  return tensors;
}

AttentionResults DecodeCase::run(const Stream& stream, const std::vector<Tensor>& inputs) const {
  const Device& device = stream.device();
  const AttentionOutputs outputs(device, plain.problem);
  const std::vector<Tensor> all = outputs.among(inputs);
  kernels::AttentionDecodeOptions options = {.scale = plain.scale,
                                             .dependent_launch = problem.dependent_launch};
  kernels::AttentionDecodeProblem whole_pages = problem;
  if (problem.has_lengths) {
    options.lengths = inputs[3];
  }
  if (problem.page_size > 0) {
    options.page_table = inputs.back();
    whole_pages.keys = inputs.back().shape[1] * problem.page_size;
  }
  if (problem.has_lse) {
    options.lse = all.back();
  }
  const Buffer workspace =
      device.allocate(kernels::plan_attention_decode(device.info(), whole_pages).workspace_bytes);
  workspace.fill(std::byte{0xFF});
  kernels::attention_decode(stream, all[0], all[1], all[2], all[3],
                            workspace.tensor(u8, {static_cast<std::int64_t>(workspace.size())}),
                            options);
  return outputs.download(stream);
}

AttentionResults DecodeCase::verify(const Stream& stream) const {
  AttentionResults results = run(stream, upload(stream.device()));
  AttentionReference(plain).compare(results);
  return results;
}

}  // namespace warpsmith::bench
