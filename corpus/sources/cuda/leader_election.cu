// Electing one lane, and inline PTX with its own labels.
// Build: nvcc sm_100f
// Build: nvcc sm_120f -G

__global__ void wait_for_flag(const int* flag, int* leader) {
  asm volatile(
      "{\n\t.reg .pred chosen, is_set;\n\t.reg .b32 seen;\n\t"
      "elect.sync %0|chosen, 0xffffffff;\n\t@!chosen bra DONE;\n"
      "AGAIN:\n\tld.mmio.relaxed.sys.u32 seen, [%1];\n\t"
      "setp.ne.u32 is_set, seen, 0;\n\t@!is_set bra AGAIN;\nDONE:\n}"
      : "=r"(*leader)
      : "l"(flag));
}
