// A linked list on the device heap.
// Build: nvcc sm_75
// Build: clang sm_75 -O2
#include <cstdlib>

struct Node {
  Node* next;
  int value;
};

__global__ void push(Node** head, int value) {
  *head = new Node{*head, value};
}

__global__ void resize(char** buffer, size_t size) {
  free(*buffer);
  *buffer = static_cast<char*>(malloc(size));
  memset(*buffer, 0, size);
}
