// Functions of three 64-bit words. device_test.cpp has clang compile them for the host and for each
// GPU, and holds the CPU device to the host.
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using half = _Float16;
template <class T, int size>
using Vector = T __attribute__((ext_vector_type(size)));

#ifdef __HIP_DEVICE_COMPILE__
#define DEVICE __attribute__((device))
#define TABLE __attribute__((constant)) const
// The second kernel's inputs are uniform, so that it uses the scalar ALU.
#define CHECKED(name)                                                                   \
  DEVICE static u64 name(u64 a, u64 b, u64 c);                                          \
  extern "C" __attribute__((global)) void lanes_##name(const u64* in, u64* out) {       \
    const u32 i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + \
                  __builtin_amdgcn_workitem_id_x();                                     \
    out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]);                             \
  }                                                                                     \
  extern "C" __attribute__((global)) void waves_##name(const u64* in, u64* out) {       \
    const u32 i = __builtin_amdgcn_workgroup_id_x();                                    \
    out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]);                             \
  }                                                                                     \
  DEVICE static u64 name(u64 a, u64 b, u64 c)
#else
#define DEVICE
#define TABLE const
#define CHECKED(name) extern "C" u64 name(u64 a, u64 b, u64 c)
#endif

template <class T>
DEVICE T as(u64 word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

template <class T>
DEVICE u64 bits(T value) {
  u64 word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

// Every NaN is alike.
template <class T>
DEVICE u64 real(T value) {
  return value != value ? 1 : bits(value);
}

template <class... T>
DEVICE u64 mixed(T... values) {
  u64 sum = 0;
  ((sum = sum * 0x9E3779B97F4A7C15 + static_cast<u64>(values)), ...);
  return sum;
}

template <class T>
DEVICE u64 comparisons(T x, T y) {
  return (x < y) | (x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | (x > y) << 4 | !(x >= y) << 5;
}

template <class T>
DEVICE u64 integers(T x, T y, T z) {
  const u32 count = z & (8 * sizeof(T) - 1);
  const T divisor = y == 0 || y == T(-1) ? 3 : y;
  const T least = x < y ? x : y;
  const T most = x < y ? y : x;
  return mixed(T(u64(x) + y), T(u64(x) - y), T(u64(x) * y + z), T(x / divisor), T(x % divisor),
               T(x / 7), T(u64(x) << count), T(x >> count), least, most < z ? z : most,
               z < least ? least : (z > most ? most : z), comparisons(x, y), T(~x & y), T(~(x ^ z)));
}

// Which NaN or which zero a minimum gives is left open, so it gets neither.
template <class T>
DEVICE u64 reals(T x, T y, T z) {
  const T p = x != x || x == 0 ? T(1) : x;
  const T q = y != y || y == 0 ? T(2) : y;
  return mixed(real<T>(x + y), real<T>(z - x), real<T>(-x * y), real(__builtin_elementwise_abs(x)),
               real(__builtin_elementwise_min(p, q)), real(__builtin_elementwise_max(p, q)),
               real(__builtin_elementwise_floor(x)), real(__builtin_elementwise_ceil(y)),
               real(__builtin_elementwise_trunc(z)), real(__builtin_elementwise_roundeven(x)),
               real(__builtin_elementwise_copysign(x, q)), comparisons(x, y), __builtin_isinf(x) != 0,
               __builtin_isnormal(y), __builtin_isfpclass(z, 0x2B4), real<T>(x < z ? -y : T(0.5)));
}

template <class T>
DEVICE u64 vectors(u64 a, u64 b, u64 c) {
  const T x = as<T>(a);
  const T y = as<T>(b);
  const T z = as<T>(c);
  return mixed(bits(x * y + z), bits(x - y.yxwz), bits(x >> (z & 7)), bits(y << (x & 7)),
               bits(__builtin_elementwise_max(x, y)), bits(__builtin_elementwise_min(x, z.wzyx)));
}

DEVICE __attribute__((noinline)) u32 fibonacci(u32 n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

TABLE short squares[] = {0, -1, 4, -9, 16, -25, 36, -49};
TABLE char greeting[] = "one\t\"two\"\n\377 three";

CHECKED(bytes) { return integers<u8>(a, b, c) + 3 * integers<signed char>(a, b, c); }
CHECKED(shorts) { return integers<u16>(a, b, c) + 3 * integers<short>(a >> 16, b, c >> 16); }
CHECKED(words) { return integers<u32>(a, b, c) + 3 * integers<int>(a, b, c); }
CHECKED(longs) { return integers<u64>(a, b, c) + 3 * integers<long>(a, b, c); }
CHECKED(halves) { return reals(as<half>(a), as<half>(b >> 16), as<half>(c)); }
CHECKED(singles) { return reals(as<float>(a), as<float>(b), as<float>(c)); }
CHECKED(doubles) { return reals(as<double>(a), as<double>(b), as<double>(c)); }
CHECKED(byte_vectors) { return vectors<Vector<u8, 4>>(a, b, c); }
CHECKED(short_vectors) { return vectors<Vector<u16, 4>>(a, b, c); }
CHECKED(single_division) { return real(as<float>(a) / as<float>(b)); }
CHECKED(double_division) { return real(as<double>(a) / as<double>(b)); }
CHECKED(roots) { return mixed(real(__builtin_sqrtf(as<float>(a))), real(__builtin_sqrt(as<double>(b)))); }

CHECKED(fused) {
  return mixed(real(__builtin_fmaf(as<float>(a), -as<float>(b), as<float>(c))),
               real(__builtin_fmaf(as<float>(a), 1.25F, as<float>(c))),
               real(__builtin_fmaf(as<half>(a >> 16), as<half>(b), as<float>(c))),
               real(__builtin_fma(as<double>(a), as<double>(b), as<double>(c))),
               real(__builtin_ldexpf(as<float>(a), static_cast<signed char>(c))));
}

CHECKED(pairs) {
  const auto x = as<Vector<half, 2>>(a);
  const auto narrow = -x.yx * as<Vector<half, 2>>(b) + x.xx + half(2);
  const auto y = as<Vector<float, 2>>(a);
  const auto wide = y.yx * as<Vector<float, 2>>(c) - y * 0.5F;
  return mixed(real(narrow.x), real(narrow.y), real(wide.x), real(wide.y));
}

CHECKED(to_floats) {
  return mixed(bits(float(int(a))), bits(float(u32(a))), bits(float(long(b))), bits(float(b)),
               bits(double(int(c))), bits(double(long(a))), bits(float(u8(a >> 16))),
               bits(half(short(b))), real(half(as<float>(a))), real(float(as<half>(c >> 16))),
               real(float(as<double>(b))), real(double(as<float>(c))));
}

CHECKED(to_integers) {
  const float x = __builtin_fabsf(as<float>(a)) < 2e9F ? as<float>(a) : -2.5F;
  const double y = __builtin_fabs(as<double>(b)) < 9e18 ? as<double>(b) : 1e15;
  return mixed(int(x), u32(__builtin_fabsf(x)), long(x), long(y), u64(__builtin_fabs(y)));
}

CHECKED(bit_counts) {
  const u32 x = a;
  return mixed(__builtin_popcount(x), __builtin_popcountl(b), x != 0 ? __builtin_clz(x) : 32,
               b != 0 ? __builtin_ctzl(b) : 64, __builtin_clzl(c | 1), __builtin_bitreverse32(x),
               __builtin_bitreverse64(b), __builtin_bswap32(x), __builtin_bswap64(c));
}

CHECKED(bit_fields) {
  const u32 x = a;
  const u32 y = b;
  const u32 z = c;
  return mixed(x >> 5 & 0x3FF, int(y << 7) >> 20, (x & z) | (y & ~z), __builtin_rotateleft32(x, z),
               (x << 4) + y, (x + y) << 2, (x ^ y) + z, x | y | z, x << 8 | y >> 24,
               (x & 0xFF00) | (y >> 8 & 0xFF), (1U << z % 32) - 1, (a << 3) + b);
}

CHECKED(wide_products) {
  const unsigned __int128 sum = static_cast<unsigned __int128>(a) * b + c;
  return mixed(sum, sum >> 64, long(int(a)) * int(b) + c, u32(a & 0xFFFFFF) * u32(b & 0xFFFFFF) + c,
               long(int(a << 8) >> 8) * (int(c << 8) >> 8), u64(u32(a)) * u32(c) >> 32);
}

CHECKED(saturation) {
  using Pair = Vector<short, 2>;
  int sum = 0;
  const bool overflows = __builtin_add_overflow(int(a), int(b), &sum);
  return mixed(__builtin_elementwise_add_sat(u32(a), u32(b)), __builtin_elementwise_sub_sat(u32(a), u32(c)),
               __builtin_elementwise_add_sat(int(a), int(c)), __builtin_elementwise_sub_sat(int(b), int(c)),
               bits(__builtin_elementwise_add_sat(as<Pair>(a), as<Pair>(b))), sum, overflows);
}

CHECKED(branches) {
  u64 steps = 0;
  for (u32 n = a % 100 + 1; n != 1 && steps < 1000; ++steps) {
    switch (n % 4) {
      case 0:
        n /= 4;
        break;
      case 2:
        n /= 2;
        steps += b & 7;
        break;
      default:
        n = 3 * n + 1;
    }
  }
  return steps;
}

CHECKED(arrays) {
  Vector<u32, 32> registers = u32(a);
  short memory[70];
  for (int i = 0; i < 70; ++i) {
    memory[i] = a >> i % 50;
  }
  registers[b % 32] = c;
  memory[b % 70] = squares[c % 8];
  return mixed(registers[c % 32], registers[3], memory[c % 70], u8(greeting[a % sizeof greeting]));
}

CHECKED(recursion) { return fibonacci(a % 7) + b; }
