// Package simdriver holds the tests of the simulated NVIDIA driver, whose C++ is in the folders
// below. Package testenv puts that driver under other tests; docs/gpu-testing.md describes it.
package simdriver
