// Levels of detail, gradients, gathers and sparse textures.
// Build: nvcc sm_86

__global__ void sample(cudaTextureObject_t texture, float4 at, float4* out, bool* resident) {
  const float2 slope = {at.z, at.w};
  out[0] = tex2DLod<float4>(texture, at.x, at.y, 1.5f);
  out[1] = tex2DGrad<float4>(texture, at.x, at.y, slope, slope);
  out[2] = tex3DGrad<float4>(texture, at.x, at.y, at.z, at, at);
  out[3] = tex2Dgather<float4>(texture, at.x, at.y, 2);
  out[4] = tex2D<float4>(texture, at.x, at.y, resident);
  out[5].x = tex1DLayeredLod<unsigned>(texture, at.x, 1, at.w);
}
