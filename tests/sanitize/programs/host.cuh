// The host code that the test programs share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void expect(bool holds, const char* condition, int line) {
  if (!holds) {
    std::printf("line %d: expected %s\n", line, condition);
    std::exit(3);
  }
}

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

template <class T>
T* allocate(std::size_t count) {
  T* data = nullptr;
  OK(cudaMalloc(&data, count * sizeof(T)));
  return data;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* data = allocate<T>(values.size());
  OK(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return data;
}

template <class T>
std::vector<T> download(const T* data, std::size_t count) {
  OK(cudaGetLastError());
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

/// The values of `value_at` for 0, 1, 2 and so on.
template <class F>
auto table(int count, const F& value_at) {
  std::vector<decltype(value_at(0))> values;
  for (int i = 0; i < count; ++i) {
    values.push_back(value_at(i));
  }
  return values;
}

inline std::vector<int> counting(int count) {
  return table(count, [](int i) { return i; });
}
