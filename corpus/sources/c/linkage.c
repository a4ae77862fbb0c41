// Weak, common, aliased and undefined symbols.
// Build: clang sm_80 -O2 -fcommon

int tentative;
__attribute__((weak)) int overridable = 5;
extern int undefined[];
static const char greeting[] = "hello";
const char* const tail = greeting + 2;

__attribute__((weak)) int hook(int x) {
  return x + tentative + overridable + undefined[x];
}

int original(int x) {
  return hook(x) + 1;
}

int nickname(int x) __attribute__((alias("original")));
