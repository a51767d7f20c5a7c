// Package endpoint describes the two ends of a job: what a URL stands for, what messages call it, and what kind
// of input lies behind it.
package endpoint

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Location is what the URL of an Input or an Output stands for.
type Location struct {
	// URL is the name by which libav opens it.
	URL string
	// Path is set if it is in the file system, and Info if it exists there.
	Path string
	Info fs.FileInfo
}

// Locate tells paths from URLs. libav alone would read "12:30 talk.mp4" as naming a protocol.
func Locate(name string) Location {
	path, explicit := strings.CutPrefix(name, "file:")
	info, _ := os.Stat(path)
	switch protocol := av.Protocol(name); {
	case protocol == "file":
		return Location{name, path, info}
	case explicit || info != nil || protocol == "" && !strings.Contains(name, "://"):
		return Location{"file:" + path, path, info}
	default:
		return Location{URL: name}
	}
}

// IsRemote reports whether the location is reached through a socket.
func (l Location) IsRemote() bool {
	return l.Path == "" && (strings.Contains(l.URL, "://") || strings.HasPrefix(l.URL, "unix:"))
}

// Protocol returns libav's name for it, or else the scheme: RTSP is a format that opens its own sockets.
func (l Location) Protocol() string {
	scheme, _, _ := strings.Cut(l.URL, ":")
	return cmp.Or(av.Protocol(l.URL), scheme)
}

// WithoutPath strips the call and the path from an error of package os, for messages that name the file.
func WithoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Descriptor returns the file descriptor that the URL of an input names, if it does.
func Descriptor(url string) (number int, found bool) {
	if IsStandardInput(url) {
		return syscall.Stdin, true
	}
	text, isPipe := strings.CutPrefix(url, "pipe:")
	number, err := strconv.Atoi(text)
	return number, isPipe && err == nil
}

// IsStandardInput knows all its names.
func IsStandardInput(url string) bool {
	return slices.Contains([]string{"-", "pipe:", "pipe:0", "/dev/stdin"}, url)
}

// IsDownload reports whether a protocol fetches files from a server. Any other may broadcast, or listen for a peer.
func IsDownload(protocol string) bool {
	return slices.Contains([]string{"http", "https", "ftp", "sftp"}, protocol)
}

// OutputName is what messages call the URL of an output.
func OutputName(url string) string {
	switch url {
	case "":
		return "the application's output"
	case "-":
		return "standard output"
	}
	return secret.URL(url)
}

// WriteError names the file or the stream that has failed.
type WriteError struct {
	Name string
	Err  error
}

func (e *WriteError) Error() string { return "cannot write " + e.Name + ": " + e.Err.Error() }

func (e *WriteError) Unwrap() error { return e.Err }

// Named leaves alone nil, and an error that names a file already, which may be one of the many behind an output.
func Named(name string, err error) error {
	if _, named := errors.AsType[*WriteError](err); named || err == nil {
		return err
	}
	return &WriteError{name, err}
}

// WriteFailure is Named for a URL.
func WriteFailure(url string, err error) error { return Named(OutputName(url), err) }

// GateFailure gives an error of the gate the form of our own, and returns any other as it is.
func GateFailure(err error) error {
	refusal, is := errors.AsType[*gate.Error](err)
	switch {
	case !is:
		return err
	case errors.Is(err, gate.ErrInput), errors.Is(err, gate.ErrTwice):
		return WriteFailure(refusal.Name, stage.Invalid("%w", refusal.Err))
	}
	return WriteFailure(refusal.Name, refusal.Err)
}

// CommitPart commits the files of a job that was cut short. It returns where they are if that is beside earlier ones.
func CommitPart(access *gate.Access) (aside string, err error) {
	aside, err = access.CommitPart()
	return strings.TrimPrefix(aside, filepath.Clean(gate.Place("."))+"/"), GateFailure(err)
}

// Confined returns an error that matches both graph.ErrConfined and stage.ErrInvalidJob.
func Confined(format string, arguments ...any) error {
	return fault.Mark(graph.ErrConfined, stage.Invalid(format, arguments...))
}

// CheckListed refuses a protocol or a device that a confinement does not allow.
func CheckListed(confinement *graph.Confinement, what, name string) error {
	if slices.Contains(confinement.Protocols, name) {
		return nil
	}
	if len(confinement.Protocols) == 0 {
		return Confined("the %s %s is not allowed, since the job is confined and lists no protocol", what, name)
	}
	return Confined("the %s %s is not among the allowed protocols (%s)", what, name, strings.Join(confinement.Protocols, ", "))
}

// ErrNeedsSeeking is documented by package pipeline.
var ErrNeedsSeeking = errors.New("it needs seeking")

// NeedsSeeking returns an error that matches both ErrNeedsSeeking and stage.ErrInvalidJob.
func NeedsSeeking(format string, arguments ...any) error {
	return fault.Mark(ErrNeedsSeeking, stage.Invalid(format, arguments...))
}
