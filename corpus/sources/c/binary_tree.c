// Pointer chasing through structs, unoptimized and with DWARF.
// Build: clang sm_75 -O0
// Build: clang sm_90 -O2 -g

struct Tree {
  struct Tree* children[2];
  long key;
};

int depth_of(const struct Tree* tree, long key) {
  int depth = 0;
  while (tree && tree->key != key) {
    tree = tree->children[key > tree->key];
    ++depth;
  }
  return tree ? depth : -1;
}
