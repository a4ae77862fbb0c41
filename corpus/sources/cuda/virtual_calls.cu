// Virtual functions and their tables.
// Build: nvcc sm_86
// Build: nvcc sm_80 -G
// Build: clang sm_86 -O2

struct Shape {
  __device__ virtual float area() const = 0;

  __device__ virtual ~Shape() {}
};

struct Square : Shape {
  float side = 2;

  __device__ float area() const override { return side * side; }
};

struct Disc : Shape {
  float radius = 1;

  __device__ float area() const override { return 3.14159f * radius * radius; }
};

__global__ void create(Shape** shapes) {
  shapes[0] = new Square;
  shapes[1] = new Disc;
}

__global__ void measure(Shape** shapes, float* areas) {
  areas[threadIdx.x] = shapes[threadIdx.x]->area();
  delete shapes[threadIdx.x];
}
