package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// restrictSockets denies every connection, and every socket but a local one, on which CUDA listens.
// It uses seccomp, since most kernels' Landlock knows nothing of UDP or of local sockets.
func restrictSockets() error {
	const (
		callAt, architectureAt, argumentAt = 0, 4, 16 // in struct seccomp_data
		firstOfX32                         = 1 << 30
		load                               = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual                            = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAtLeast                          = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
	)
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	pass := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	// Jt and Jf are how many instructions to skip if the test is true, and if it is false.
	filter := []unix.SockFilter{
		{Code: load, K: architectureAt},
		{Code: ifEqual, K: architectures[runtime.GOARCH], Jt: 1}, deny,
		{Code: load, K: callAt},
		{Code: ifAtLeast, K: firstOfX32, Jf: 1}, deny,
		{Code: ifEqual, K: unix.SYS_IO_URING_SETUP, Jf: 1}, deny, // a ring could make sockets unseen
		{Code: ifEqual, K: unix.SYS_CONNECT, Jf: 1}, deny,
		{Code: ifEqual, K: unix.SYS_SOCKET, Jt: 1}, pass,
		{Code: load, K: argumentAt},
		{Code: ifEqual, K: unix.AF_UNIX, Jf: 1}, pass,
		deny,
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
