package pipeline

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// defaultTimeout is twice the longest usual segment of a live playlist.
const defaultTimeout = 20 * time.Second

// setTimeout applies to the network only: a pipe or a device may rightly be silent for hours.
func (in *input) setTimeout(config *av.DemuxerConfig) {
	mayNameServers := config.Pipe == nil && config.Options[protocolList] != "" && !config.Format.IsDevice()
	if !in.location.isRemote() && !mayNameServers {
		return
	}
	_, query, _ := strings.Cut(in.URL, "?")
	inURL, _ := url.ParseQuery(query) // what is malformed is left out, and for the protocol to judge
	given := func(name string) bool { return config.Options[name] != "" || inURL.Has(name) && !in.isHTTP() }
	setting := func(name string) string { return cmp.Or(config.Options[name], inURL.Get(name)) }

	config.Timeout = in.Timeout
	config.Listens = given("listen") && setting("listen") != "0" || given("rtmp_listen") ||
		setting("mode") == "listener" || strings.Contains(setting("rtsp_flags"), "listen")
	switch microseconds, err := strconv.ParseInt(config.Options["rw_timeout"], 10, 48); {
	case in.Timeout != 0:
	case err == nil:
		// Formats retry or swallow libav's own, and so wait several times as long.
		config.Timeout = time.Duration(microseconds) * time.Microsecond
		delete(config.Options, "rw_timeout")
	case !given("timeout") && !given("rw_timeout"):
		config.Timeout = defaultTimeout
	}
}

// isHTTP reports whether the URL's query is for the server, and not for the protocol.
func (in *input) isHTTP() bool { return strings.HasPrefix(av.Protocol(in.location.url), "http") }
