// Functions that do not return, and unreachable code.
// Build: clang sm_80 -O2

_Noreturn void fail(const char* reason);

_Noreturn void spin(volatile int* cell) {
  for (;;) {
    ++*cell;
  }
}

int divide(int a, int b) {
  if (b == 0) {
    fail("division by zero");
  }
  if (a < 0) {
    __builtin_trap();
  }
  return a / b;
}
