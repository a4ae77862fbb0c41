// Bit-fields, unions and unaligned copies.
// Build: nvcc sm_80
// Build: clang sm_80 -Os

struct Header {
  unsigned version : 3;
  int offset : 13;
  unsigned long length : 40;
};

union Word {
  float real;
  unsigned char bytes[4];
};

__global__ void decode(const char* stream, Header* out, Word* word) {
  Header header;
  memcpy(&header, stream + 1, sizeof(header));
  header.offset -= header.version;
  header.length += word->bytes[2];
  word->real = header.offset;
  *out = header;
}
