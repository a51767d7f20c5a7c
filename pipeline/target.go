package pipeline

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/gofilter/gofilter/internal/av"
)

const noDescriptor = -1

// target is where an output's bytes go. A regular file is staged: written apart, and put in its place
// by commit. Everything else is written directly.
type target struct {
	location
	// descriptor is the number in a name such as pipe:1, or noDescriptor.
	descriptor int
	staged     bool
	// file is set between begin and close, if the target is staged.
	file *stagedFile
}

// newTarget looks at the file system and changes nothing. oneFile is false for sequences and segments.
func newTarget(url string, oneFile bool) target {
	t := target{descriptor: noDescriptor}
	if url == "" {
		return t
	}
	if url == "-" || url == "pipe:" {
		url = "pipe:1"
	}
	t.location = locate(url)
	if number, isPipe := strings.CutPrefix(t.url, "pipe:"); isPipe {
		if descriptor, err := strconv.Atoi(number); err == nil {
			t.descriptor = descriptor
			t.info, _ = os.Stat(descriptorPath(descriptor))
		}
	}
	// Names such as /dev/stdout may lead to a regular file, which its owner expects to keep.
	borrowed := strings.HasPrefix(t.path, "/dev/std") || strings.HasPrefix(t.path, "/dev/fd/") ||
		strings.HasPrefix(t.path, "/proc/")
	t.staged = oneFile && t.path != "" && !borrowed && (t.info == nil || t.info.Mode().IsRegular())
	return t
}

func descriptorPath(descriptor int) string { return "/proc/self/fd/" + strconv.Itoa(descriptor) }

func (t *target) isNamed(url string) bool {
	return t.staged && url != "" && realPath(t.path) == realPath(locate(url).path)
}

// overwrites reports whether writing the target would change what is read from a location. Either may
// be a numbered sequence.
func (t *target) overwrites(read location) bool {
	if t.info != nil && read.info != nil {
		return t.info.Mode().IsRegular() && os.SameFile(t.info, read.info)
	}
	if t.path == "" || read.path == "" {
		return false
	}
	written, source := realPath(t.path), realPath(read.path)
	return written == source || !t.staged && read.info != nil && isInSequence(source, written) ||
		t.info != nil && isInSequence(written, source)
}

// realPath follows the links that lead to a file's folder. The file need not exist.
func realPath(path string) string {
	folder, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
		folder = resolved
	}
	absolute, _ := filepath.Abs(filepath.Join(folder, name))
	return absolute
}

var pictureNumber = regexp.MustCompile(`%(\d*)d`)

func isInSequence(path, pattern string) bool {
	if !av.IsSequence(pattern) {
		return false
	}
	expression := pictureNumber.ReplaceAllStringFunc(regexp.QuoteMeta(pattern), func(number string) string {
		digits, _ := strconv.Atoi(strings.Trim(number, "%d"))
		return `(\d{` + strconv.Itoa(max(digits, 1)) + `}|[1-9]\d{` + strconv.Itoa(max(digits, 1)) + `,})`
	})
	matches, _ := regexp.MatchString("^"+expression+"$", path)
	return matches
}

// begin makes sure that the target can be written. needsName is for a format that opens the file itself.
func (t *target) begin(overwrite, needsName bool) (err error) {
	switch {
	case t.info != nil && t.info.IsDir():
		return syscall.EISDIR
	case !t.staged:
		return nil
	case t.info != nil && !overwrite:
		return fs.ErrExist
	}
	t.file, err = stageFile(t.path, t.info, needsName)
	return withoutPath(err)
}

// currentURL returns the name by which libav reaches the target now.
func (t *target) currentURL() string {
	if t.file != nil {
		return "file:" + t.file.path
	}
	return t.url
}

// commit puts a staged file in its place, unless it is there.
func (t *target) commit() error {
	if t.file == nil {
		return nil
	}
	return t.file.commit()
}

// size returns that of a staged file, or 0.
func (t *target) size() int64 {
	info, err := t.file.handle.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (t *target) truncate(size int64) {
	_ = t.file.handle.Truncate(size) // players cope with the rest, too
}

// close removes what was not committed.
func (t *target) close() {
	if t.file != nil {
		t.file.close()
		t.file = nil
	}
}
