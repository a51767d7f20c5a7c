// The twin of cpu.go. Compile it with -ffp-contract=off, so that it rounds as Go does.

// With no CUDA SDK, clang lacks these.
#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#include <__clang_cuda_builtin_vars.h>
#endif

constexpr int PICTURE_SIDE = 12800, MOST_STEPS = 880;

static __device__ int count(double x, double y) {
    double ox = x * 1024 / PICTURE_SIDE * 8e-9, oy = y * 1024 / PICTURE_SIDE * 8e-9;
    double re = 0, im = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double next_im = __builtin_fma(im, 2 * re, oy) - 0.645411;
        re = ox + (re * re - im * im) + 0.356888;
        im = next_im;
        if (re * re + im * im >= 4)
            return 1 + step;
    }
    return 1 + MOST_STEPS;
}

static __device__ unsigned wave(int n, int period) {
    return 255 * __builtin_abs(2 * (n % period) - period) / period;
}

static __device__ unsigned shade(int count) {
    constexpr unsigned OPAQUE = 0xFFu << 24;
    if (count > MOST_STEPS)
        return OPAQUE;
    return OPAQUE | wave(count, 149) << 16 | wave(count, 97) << 8 | wave(count, 61);
}

extern "C" __global__ void draw_fractal(char *pixels, long long stride, int width, int height, double left,
                                        double top) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        reinterpret_cast<unsigned *>(pixels + y * stride)[x] = shade(count(left + x, top + y));
}
