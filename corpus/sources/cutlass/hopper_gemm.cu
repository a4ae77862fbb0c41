// One Hopper GEMM from the CUTLASS headers: bf16, TMA loads and warp specialization.
#include <cutlass/cutlass.h>
#include <cutlass/device_kernel.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

using Element = cutlass::bfloat16_t;
using RowMajor = cutlass::layout::RowMajor;
using ColumnMajor = cutlass::layout::ColumnMajor;
using Tile = cute::Shape<cute::_128, cute::_256, cute::_64>;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

// TMA moves 16-byte units.
constexpr int alignment = 16 / sizeof(Element);

using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Tile, Cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, Element, RowMajor, alignment,
    Element, RowMajor, alignment, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;

using Stages = cutlass::gemm::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>;

using Mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Element, RowMajor, alignment, Element,
    ColumnMajor, alignment, float, Tile, Cluster, Stages,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;

using Gemm =
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, Mainloop, Epilogue>;

// Taking the kernel's address instantiates it.
const void* gemm_kernel() {
  return reinterpret_cast<const void*>(&cutlass::device_kernel<Gemm>);
}
