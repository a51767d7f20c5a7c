package pipeline

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// location is what the URL of an Input or an Output stands for.
type location struct {
	// url is the name by which libav opens it.
	url string
	// path is set if it is in the file system, and info if it exists there.
	path string
	info fs.FileInfo
}

// locate tells paths from URLs. libav alone would read "12:30 talk.mp4" as naming a protocol.
func locate(name string) location {
	path, explicit := strings.CutPrefix(name, "file:")
	info, _ := os.Stat(path)
	switch protocol := av.Protocol(name); {
	case protocol == "file":
		return location{name, path, info}
	case explicit || info != nil || protocol == "" && !strings.Contains(name, "://"):
		return location{"file:" + path, path, info}
	default:
		return location{url: name}
	}
}

// isRemote reports whether the location is reached through a socket.
func (l location) isRemote() bool {
	return l.path == "" && (strings.Contains(l.url, "://") || strings.HasPrefix(l.url, "unix:"))
}

// protocol returns libav's name for it, or else the scheme: RTSP is a format that opens its own sockets.
func (l location) protocol() string {
	scheme, _, _ := strings.Cut(l.url, ":")
	return cmp.Or(av.Protocol(l.url), scheme)
}

// withoutPath strips the call and the path from an error of package os, for messages that name the file.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
