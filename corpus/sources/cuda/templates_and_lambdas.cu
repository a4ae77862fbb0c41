// Long mangled names, lambdas and inlining several levels deep.
// Build: nvcc sm_89 -lineinfo
// Build: nvcc sm_75 -G

namespace geometry::detail {
enum class Axis : char { x, y };

template <class Function, class... Values>
__device__ auto sum_of(Function function, Values... values) {
  return (function(values) + ...);
}

template <Axis axis, int scale>
__global__ void norm(const float2* points, float* out) {
  const auto square = [](float2 point) {
    const float part = axis == Axis::x ? point.x : point.y;
    return scale * part * part;
  };
  *out = sum_of(square, points[0], points[1]);
}

template __global__ void norm<Axis::y, -3>(const float2*, float*);
}  // namespace geometry::detail
