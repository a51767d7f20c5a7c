// The kernels of fractal.go and palette.go. Compile them with -ffp-contract=off, to round as Go does.

// With no CUDA SDK, clang lacks these.
#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#include <__clang_cuda_builtin_vars.h>
#endif

constexpr int PICTURE_SIDE = 12800, MAX_STEPS = 880;

static __device__ int count(double x, double y) {
    double ox = x * 1024 / PICTURE_SIDE * 8e-9, oy = y * 1024 / PICTURE_SIDE * 8e-9;
    double re = 0, im = 0;
    for (int step = 0; step < MAX_STEPS; step++) {
        double next_im = __builtin_fma(im, 2 * re, oy) - 0.645411;
        re = ox + (re * re - im * im) + 0.356888;
        im = next_im;
        if (re * re + im * im >= 4)
            return 1 + step;
    }
    return 1 + MAX_STEPS;
}

// With no table of colours, it writes the counts themselves.
extern "C" __global__ void draw_fractal(char *out, long long stride, const unsigned *colors, int width,
                                        int from, int to, double left, double top) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = from + blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= to)
        return;
    int n = count(left + x, top + y);
    if (colors)
        reinterpret_cast<unsigned *>(out + y * stride)[x] = colors[n];
    else
        reinterpret_cast<unsigned short *>(out + y * stride)[x] = n;
}

extern "C" __global__ void color_counts(const char *in, long long in_stride, char *out, long long out_stride,
                                        const unsigned *colors, int width, int from, int to) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = from + blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= to)
        return;
    int n = reinterpret_cast<const unsigned short *>(in + y * in_stride)[x];
    reinterpret_cast<unsigned *>(out + y * out_stride)[x] = colors[n > MAX_STEPS ? 1 + MAX_STEPS : n];
}
