// Five integer functions of each input, through recursion, pointers, structs and tables.
struct Digits {
  unsigned char count;
  short sum;
  long long reversed;
};

using Operation = int (*)(int, int);

__constant__ int kWeights[8] = {3, -1, 4, -1, 5, -9, 2, 6};
__device__ short primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ __noinline__ int difference(int a, int b) {
  return a - b;
}

__device__ __noinline__ int product(int a, int b) {
  return a * b;
}

__device__ __noinline__ int common_divisor(int a, int b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

__device__ Operation operations[3] = {difference, product, common_divisor};

__device__ __noinline__ Digits append(Digits digits, int digit) {
  ++digits.count;
  digits.sum += digit;
  digits.reversed = digits.reversed * 10 + digit;
  return digits;
}

__device__ __noinline__ void accumulate_weights(int* sums, int scale) {
  int sum = 0;
  for (int i = 0; i < 8; ++i) {
    sum += kWeights[i] * scale + primes[i];
    sums[i] = sum;
  }
}

extern "C" __global__ void device_calls(const int* in, int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = in[thread];
  Digits digits{};
  for (int rest = x; rest > 0; rest /= 10) {
    digits = append(digits, rest % 10);
  }
  int sums[8];
  accumulate_weights(sums, x);
  int* results = out + 5 * thread;
  results[0] = fibonacci(x % 9);
  results[1] = operations[x % 3](x, 6 * primes[x % 8]);
  results[2] = 100 * digits.count + digits.sum;
  results[3] = static_cast<int>(digits.reversed);
  results[4] = sums[x % 7] + kWeights[x % 5];
}
