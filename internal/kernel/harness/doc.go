// Package harness tests the kernels. Each scene runs on every SIMD tier, on CUDA and on OpenCL, at many sizes and
// alignments and between guard pages, and must give the bytes of the portable tier. Those must in turn
// be the bytes that testdata/digests.txt records, on any machine.
package harness
