// Surface loads and stores, with each boundary mode.
// Build: nvcc sm_80

__global__ void copy(cudaSurfaceObject_t from, cudaSurfaceObject_t to, int x, int y, int z) {
  surf1Dwrite(surf1Dread<unsigned char>(from, x), to, x);
  surf2Dwrite(surf2Dread<float4>(from, x, y, cudaBoundaryModeClamp), to, x, y);
  surf3Dwrite(surf3Dread<short2>(from, x, y, z), to, x, y, z, cudaBoundaryModeZero);
  surf1DLayeredwrite(surf1DLayeredread<long long>(from, x, z), to, x, z);
  surf2DLayeredwrite(surf2DLayeredread<uchar4>(from, x, y, z), to, x, y, z);
}
