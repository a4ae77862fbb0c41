// C11 atomics, with the narrow ones expanded to loops.
// Build: clang sm_90 -O2

int update(_Atomic int* word, _Atomic char* byte, _Atomic float* real) {
  __c11_atomic_store(word, 1, __ATOMIC_RELEASE);
  __c11_atomic_fetch_add(byte, 2, __ATOMIC_RELAXED);
  __c11_atomic_fetch_add(real, 0.5f, __ATOMIC_ACQ_REL);
  __c11_atomic_fetch_nand(word, 6, __ATOMIC_ACQUIRE);
  __c11_atomic_thread_fence(__ATOMIC_SEQ_CST);
  return __c11_atomic_load(word, __ATOMIC_SEQ_CST);
}
