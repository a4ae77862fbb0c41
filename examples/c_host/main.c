/* Runs an RMSNorm on the CPU device from plain C, and checks it.
 *
 *   cc main.c $(pkg-config --cflags --libs warpsmith) -lm && ./a.out
 *
 * Given a bundle, it launches that instead of the library's kernel:
 *
 *   warpsmith compile rms_norm --target sm_90a --dtype f32 --shape 4x256 -o rms_norm.wsb
 *   ./a.out rms_norm.wsb
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpsmith/warpsmith.h>

enum { rows = 4, width = 256, most_bundle_bytes = 1 << 20 };

static const DLDevice cpu = {kDLCPU, 0};
static const DLDataType f32 = {kDLFloat, 32, 1};
static const double epsilon = 1e-6;

static _Alignas(16) float x[rows][width];
static _Alignas(16) float weight[width];
static _Alignas(16) float y[rows][width];

static void require(WarpsmithStatus status) {
  if (status != WARPSMITH_OK) {
    fprintf(stderr, "%s\n", warpsmith_last_error());
    exit(EXIT_FAILURE);
  }
}

static void launch_bundle(const WarpsmithDevice* device, const char* path,
                          WarpsmithArguments arguments) {
  static char bytes[most_bundle_bytes];
  FILE* file = fopen(path, "rb");
  if (file == NULL) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  WarpsmithKernel* kernel = NULL;
  require(warpsmith_load_bundle(device, bytes, size, NULL, &kernel));
  require(warpsmith_launch(kernel, NULL, arguments));
  warpsmith_unload(kernel);
}

static int count_wrong(void) {
  int wrong = 0;
  for (int r = 0; r < rows; ++r) {
    double squares = 0;
    for (int i = 0; i < width; ++i) {
      squares += (double)x[r][i] * x[r][i];
    }
    for (int i = 0; i < width; ++i) {
      const double wanted = x[r][i] / sqrt(squares / width + epsilon) * weight[i];
      wrong += fabs(y[r][i] - wanted) < 1e-5 ? 0 : 1;
    }
  }
  return wrong;
}

int main(int argc, char** argv) {
  for (int i = 0; i < width; ++i) {
    weight[i] = 1 + (float)i / width;
    for (int r = 0; r < rows; ++r) {
      x[r][i] = sinf((float)(r * width + i));
    }
  }
  int64_t shape[] = {rows, width};
  const DLTensor tensors[] = {
      {.data = x, .device = cpu, .ndim = 2, .dtype = f32, .shape = shape},
      {.data = weight, .device = cpu, .ndim = 1, .dtype = f32, .shape = shape + 1},
      {.data = y, .device = cpu, .ndim = 2, .dtype = f32, .shape = shape}};
  const WarpsmithScalar scalar = {.real = epsilon};
  const WarpsmithArguments arguments = {tensors, 3, &scalar, 1};

  WarpsmithDevice* device = NULL;
  require(warpsmith_open(cpu, &device));
  if (argc > 1) {
    launch_bundle(device, argv[1], arguments);
  } else {
    require(warpsmith_call(device, "rms_norm", NULL, arguments));
  }
  warpsmith_close(device);

  const int wrong = count_wrong();
  printf("rms_norm: %d of %d elements are right\n", rows * width - wrong, rows * width);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
