// A dense switch in a bytecode interpreter, for brx.idx.
// Build: nvcc sm_90
// Build: nvcc sm_80 --jump-table-density=1
// Build: clang sm_90 -O2

__global__ void interpret(const unsigned char* code, int* result) {
  int value = *result;
  for (;; ++code) {
    switch (*code) {
      case 0:
        value += 3;
        break;
      case 1:
        value *= value;
        break;
      case 2:
        value = ~value;
        break;
      case 3:
        value >>= 2;
        [[fallthrough]];
      case 4:
        value ^= *++code;
        break;
      case 5:
        result[1] = value;
        break;
      case 6:
        value = result[value];
        break;
      case 7:
        value = __popc(value);
        break;
      case 8:
        code += value;
        break;
      case 9:
        value = -value;
        break;
      case 10:
        value %= 9;
        break;
      default:
        *result = value;
        return;
    }
  }
}
