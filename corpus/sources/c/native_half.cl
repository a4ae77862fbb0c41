// Half precision as a type of the language.
// Build: clang sm_75 -O2

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void halves(global half2* pairs, global half* scalars, float gain) {
  pairs[0] = pairs[1] * pairs[2] + (half2)(1.5h, -2.0h);
  scalars[0] = scalars[1] < scalars[2] ? scalars[3] / (half)gain : -scalars[4];
}
