// A CUTLASS GEMM in clusters of two blocks: for Hopper, or with FOR_BLACKWELL, one whose pairs of
// blocks share each tcgen05.mma.
#include <cutlass/cutlass.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include "host.cuh"

#ifdef FOR_BLACKWELL
using Architecture = cutlass::arch::Sm100;
using Tile = cute::Shape<cute::_256, cute::_128, cute::_64>;
using MainloopSchedule = cutlass::gemm::KernelTmaWarpSpecialized2SmSm100;
using EpilogueSchedule = cutlass::epilogue::TmaWarpSpecialized2Sm;
#else
using Architecture = cutlass::arch::Sm90;
using Tile = cute::Shape<cute::_128, cute::_128, cute::_64>;
using MainloopSchedule = cutlass::gemm::KernelTmaWarpSpecializedCooperative;
using EpilogueSchedule = cutlass::epilogue::TmaWarpSpecializedCooperative;
#endif

using Input = cutlass::bfloat16_t;
using RowMajor = cutlass::layout::RowMajor;
using ColumnMajor = cutlass::layout::ColumnMajor;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

// The alignments are in elements, and come to the 16 bytes that TMA needs.
using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Architecture, cutlass::arch::OpClassTensorOp, Tile, Cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, float, RowMajor, 4, float,
    RowMajor, 4, EpilogueSchedule>::CollectiveOp;

using Stages = cutlass::gemm::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>;

using Mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Architecture, cutlass::arch::OpClassTensorOp, Input, RowMajor, 8, Input, ColumnMajor, 8, float,
    Tile, Cluster, Stages, MainloopSchedule>::CollectiveOp;

using Gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, Mainloop, Epilogue>>;

// The tiles are ragged, and each stage of the pipeline is used more than once.
constexpr int m = 520;
constexpr int n = 392;
constexpr int k = 648;

// Small integers keep every sum exact.
std::vector<Input> matrix(int size, int modulus) {
  return table(size, [&](int i) { return Input(i * 31 % modulus - 3); });
}

int main() {
  const std::vector<Input> a = matrix(m * k, 7);
  const std::vector<Input> b = matrix(n * k, 11);
  const std::vector<float> c = table(m * n, [](int i) { return static_cast<float>(i % 5); });
  float* d = allocate<float>(m * n);
  const auto rows_of = [](std::int64_t length) {
    return cute::make_stride(length, cute::_1(), std::int64_t{0});
  };
  const Gemm::Arguments arguments = {cutlass::gemm::GemmUniversalMode::kGemm,
                                     {m, n, k, 1},
                                     {upload(a), rows_of(k), upload(b), rows_of(k)},
                                     {{1, 2}, upload(c), rows_of(n), d, rows_of(n)}};
  char* workspace = allocate<char>(Gemm::get_workspace_size(arguments));
  EXPECT(Gemm().run(arguments, workspace) == cutlass::Status::kSuccess);
  EXPECT(download(d, m * n) == table(m * n, [&](int i) {
           float sum = 2 * c[i];
           for (int j = 0; j < k; ++j) {
             sum += static_cast<float>(a[i / n * k + j]) * static_cast<float>(b[i % n * k + j]);
           }
           return sum;
         }));
}
