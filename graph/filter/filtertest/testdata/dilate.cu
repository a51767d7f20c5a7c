// The kernel of kernel_test.go.

#ifndef __global__
#define __global__ __attribute__((global))
#include <__clang_cuda_builtin_vars.h>
#endif

extern "C" __global__ void dilate(const unsigned char *in, long long in_stride, unsigned char *out,
                                  long long out_stride, const unsigned char *curve, int width, int height,
                                  int radius, int from, int to) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = from + blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= to)
        return;
    unsigned char brightest = 0;
    for (int row = y - radius; row <= y + radius; row++)
        if (row >= 0 && row < height && in[row * in_stride + x] > brightest)
            brightest = in[row * in_stride + x];
    out[y * out_stride + x] = curve[brightest];
}
