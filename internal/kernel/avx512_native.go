//go:build !simde

package kernel

const avx512Name = "avx512"
