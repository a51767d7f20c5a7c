// A test defines this, to stand for a compiler that fuses them.
#ifndef PRODUCT_AND_SUM
#define PRODUCT_AND_SUM(a, b, c) ((a) * (b) + (c))
#endif

// Each thread has three operands, and leaves the results of the operations that kernels rely on in their
// place.
__kernel void translated(__global float4 *cases) {
    float4 in = cases[get_global_id(0)];
    cases[get_global_id(0)] = (float4)(PRODUCT_AND_SUM(in.x, in.y, in.z), fma(in.x, in.y, in.z),
                                       quotient(in.x, in.y), square_root(fabs(in.x)));
}
