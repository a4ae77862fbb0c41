// A variadic function and its caller.
// Build: clang sm_80 -O2
#include <stdarg.h>

__attribute__((noinline)) double total(int count, ...) {
  va_list values;
  va_start(values, count);
  double sum = 0;
  while (count-- > 0) {
    sum += va_arg(values, double);
  }
  va_end(values);
  return sum;
}

double three(double x) {
  return total(3, x, 2.0, -x);
}
