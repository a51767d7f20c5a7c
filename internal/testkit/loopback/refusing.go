package loopback

import (
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Refusing returns an address that refuses TCP connections and answers no UDP. The test holds the port, so that
// no other program can be behind it. It needs no Main.
func Refusing(t testing.TB) string {
	t.Helper()
	host := [4]byte{127, 0, 0, 1}
	for {
		tcp, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		require.NoError(t, err)
		t.Cleanup(func() { _ = unix.Close(tcp) })
		require.NoError(t, unix.Bind(tcp, &unix.SockaddrInet4{Addr: host}))
		bound, err := unix.Getsockname(tcp)
		require.NoError(t, err)
		address := netip.AddrPortFrom(netip.AddrFrom4(host), uint16(bound.(*unix.SockaddrInet4).Port)).String()
		udp, err := net.ListenPacket("udp4", address)
		if err == nil {
			t.Cleanup(func() { _ = udp.Close() })
			return address
		}
		require.ErrorIs(t, err, unix.EADDRINUSE)
	}
}
