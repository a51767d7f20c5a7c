// Package acceptance tests whole jobs of the command from NVDEC to NVENC. The same tests run on the simulator
// and, in the bundle, on a real card, so they rely on nothing that only the simulator offers.
package acceptance
