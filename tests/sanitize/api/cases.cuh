// A program of named cases. It runs the one that its argument names, or with no argument, all those
// that use CUDA correctly. It prints "ok" if each call returned what was expected.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

struct Case {
  std::string_view name;
  void (*run)();
  bool is_correct;
};

inline std::vector<Case> cases;

#define DEFINE_CASE(name, is_correct)                                         \
  void name();                                                                \
  const bool has_##name = (cases.push_back({#name, name, is_correct}), true); \
  void name()

#define CORRECT(name) DEFINE_CASE(name, true)
#define MISTAKE(name) DEFINE_CASE(name, false)

inline void expect(bool holds, const char* condition, int line) {
  if (!holds) {
    std::printf("line %d: expected %s\n", line, condition);
    std::exit(3);
  }
}

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == 0)

__global__ void set(int* data, int value) {
  data[threadIdx.x] = value;
}

__global__ void add(int* data, int value) {
  data[threadIdx.x] += value;
}

inline int* device_ints(std::size_t count = 32) {
  int* data = nullptr;
  OK(cudaMalloc(&data, count * sizeof(int)));
  return data;
}

inline int first_of(const void* data) {
  int value = 0;
  OK(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDefault));
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

int main(int count, char** arguments) {
  int ran = 0;
  for (const Case& one : cases) {
    if (count > 1 ? one.name == arguments[1] : one.is_correct) {
      one.run();
      ++ran;
    }
  }
  EXPECT(ran > 0);
  std::puts("ok");
}
