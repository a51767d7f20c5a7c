// Gofilter runs FFmpeg-style filter graphs, on an NVIDIA GPU where there is one and with SIMD elsewhere.
package main

import "github.com/gofilter/gofilter/internal/cli"

func main() { cli.Main() }
