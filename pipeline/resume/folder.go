package resume

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/chunk"
)

const (
	manifestName = "gofilter-resume.json"
	journalName  = "gofilter-resume.written"
	idLength     = 16
)

// ownName matches the files that a job has made in a folder, besides the manifest.
var ownName = regexp.MustCompile(`^gofilter-resume(\.written|-[0-9a-f]{16}(\.unfit|\.owner|-\d{6,}\.(piece|part)))$`)

var idInName = regexp.MustCompile(`[0-9a-f]{16}`)

type manifest struct {
	Format int `json:"format"`
}

// folder is one that this process has to itself, for as long as the manifest is open.
type folder struct {
	path     string
	manifest *os.File
}

func openFolder(path string) (f *folder, err error) {
	f = &folder{path: path}
	if err = os.MkdirAll(path, 0o777); err == nil {
		f.manifest, err = os.OpenFile(filepath.Join(path, manifestName), os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o666)
	}
	if err == nil {
		if err = f.claim(); err != nil {
			f.close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep chunks in %s: %w", path, err)
	}
	return f, nil
}

// claim writes the manifest anew if it is empty or damaged, since each piece tells its own format too.
func (f *folder) claim() error {
	if err := unix.Flock(int(f.manifest.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return errors.New("another job is using it")
	} else if err != nil {
		return err
	}
	var found manifest
	switch _ = json.NewDecoder(f.manifest).Decode(&found); {
	case found.Format == chunk.Format:
		return nil
	case found.Format > chunk.Format:
		return fmt.Errorf("it has format %d, from a newer gofilter; this one has format %d", found.Format, chunk.Format)
	}
	if err := f.manifest.Truncate(0); err != nil {
		return err
	}
	return json.NewEncoder(io.NewOffsetWriter(f.manifest, 0)).Encode(manifest{chunk.Format})
}

func (f *folder) close() { _ = f.manifest.Close() } // nothing waits to be written

func (f *folder) name(id, ending string) string {
	return filepath.Join(f.path, "gofilter-resume-"+id[:idLength]+ending)
}

func (f *folder) piece(id string, index int) string {
	return f.name(id, fmt.Sprintf("-%06d.piece", index))
}

// save has a piece appear only when it is whole.
func (f *folder) save(id string, index int, write func(io.Writer) error) error {
	part := f.name(id, fmt.Sprintf("-%06d.part", index))
	_ = os.Remove(part) // what a crash has left
	file, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(part)
	if err = write(file); err == nil {
		err = gate.Sync(file)
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(part, f.piece(id, index))
}

// markUnfit keeps later runs from trying cuts that have not held.
func (f *folder) markUnfit(id string) error { return os.WriteFile(f.name(id, ".unfit"), nil, 0o666) }

func (f *folder) isUnfit(id string) bool {
	_, err := os.Stat(f.name(id, ".unfit"))
	return err == nil
}

// own lists the files that any job has made.
func (f *folder) own() (paths []string, err error) {
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if ownName.MatchString(entry.Name()) && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(f.path, entry.Name()))
		}
	}
	return paths, err
}

func (f *folder) markOwner(id, owner string) error {
	return os.WriteFile(f.name(id, ".owner"), []byte(owner), 0o666)
}

// empty removes the files of all IDs but those that have another owner, and reports whether there are such. If not, the
// journal goes after the pieces, so that a job that is killed meanwhile may still replace its outputs.
func (f *folder) empty(owner string) (others bool, err error) {
	paths, err := f.own()
	for _, path := range paths {
		id := idInName.FindString(filepath.Base(path))
		if id == "" {
			continue
		}
		if found, _ := os.ReadFile(f.name(id, ".owner")); len(found) > 0 && string(found) != owner {
			others = true
		} else {
			err = cmp.Or(err, os.Remove(path))
		}
	}
	if !others {
		_ = os.Remove(filepath.Join(f.path, journalName)) // a job of one chunk has none
		err = cmp.Or(err, os.Remove(f.manifest.Name()))
	}
	return others, err
}
