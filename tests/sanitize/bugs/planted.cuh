// Each program here has one bug, unless it is given an argument. It exits with 0 if its result is
// right.
#pragma once

#include "../programs/host.cuh"

void run(bool is_mended);

int main(int count, char**) {
  run(count > 1);
}
