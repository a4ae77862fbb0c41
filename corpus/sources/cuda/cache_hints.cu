// Loads and stores with cache operators.
// Build: nvcc sm_75

__global__ void hints(const int4* in, int4* out, const double* real, char* bytes) {
  __stcg(out, __ldg(in));
  __stcs(out + 1, __ldca(in + 1));
  __stwt(out + 2, __ldcg(in + 2));
  __stwb(out + 3, __ldcs(in + 3));
  __stcs(bytes, static_cast<char>(__ldlu(real) + __ldcv(real + 1)));
}
