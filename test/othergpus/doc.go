// Package othergpus tests the command on PoCL, whose calls a preloaded library can make fail, on Mesa's Vulkan for the CPU,
// and on a stand-in for a VAAPI driver.
package othergpus
