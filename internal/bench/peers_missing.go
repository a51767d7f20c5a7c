//go:build !peers

package bench

const missingPeers = "This build lacks libyuv and XXH3; `make bench` includes them.\n"

func libyuvPeers() []peer { return nil }

func xxhashPeers() []peer { return nil }
