package main

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/chromium"
)

// deadline is generous, since it passes only when a test fails.
const deadline = 90 * time.Second

// startBrowser returns a browser in whose pages the functions of testdata/probe.js are defined.
func startBrowser(t *testing.T) *chromium.Browser {
	t.Helper()
	probe, err := os.ReadFile("testdata/probe.js")
	require.NoError(t, err)
	return chromium.Start(t, chromium.Config{
		Flags: []string{
			// With this it announces no names on the local network.
			"--disable-features=WebRtcHideLocalIpsWithMdns",
			// WebRTC passes over the loopback interface, and lists interfaces only for a page that may use a camera.
			"--allow-loopback-in-peer-connection", "--use-fake-ui-for-media-stream",
		},
		Script:    string(probe),
		Diagnosis: "[message(), await received()]",
	})
}
