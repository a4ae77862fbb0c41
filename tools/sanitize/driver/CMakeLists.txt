# The substitute for libcuda.so.1.
