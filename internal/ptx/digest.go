package ptx

import (
	"fmt"
	"hash/fnv"
)

// Digest identifies the text of a module. The simulated driver computes the same 64-bit FNV-1a of what
// a program loads, and runs only a library that was made from that text.
type Digest uint64

// DigestOf returns the digest of a module's text.
func DigestOf(text string) Digest {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return Digest(hash.Sum64())
}

func (d Digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }
