package store

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/gofilter/gofilter/internal/secret"
)

// Reserved is the folder of the store in which jobs keep their unfinished work.
const Reserved = ".gofilter"

// ErrKey is matched by the errors of a name that a job may not use.
var ErrKey = errors.New("cannot be used")

func badKey(key, reason string) error {
	return fmt.Errorf("%q %w: %s", secret.URL(key), ErrKey, reason)
}

// CheckKey refuses what a job may not name. A key that passes means the same file in a folder and in a bucket.
func CheckKey(key string) error {
	top, _, _ := strings.Cut(key, "/")
	switch {
	case !fs.ValidPath(key) || key == "." || strings.ContainsFunc(key, unicode.IsControl):
		return badKey(key, `a job names files by their paths inside the store, such as videos/in.mp4, with no URL, leading / or ".."`)
	case strings.EqualFold(top, Reserved):
		return badKey(key, "the cluster keeps its own files in "+Reserved)
	case strings.HasSuffix(key, ".attrs") || strings.Contains(key, "../"): // package blob refuses the one and escapes the other
		return badKey(key, `a file's name cannot end in ".attrs", nor a folder's in ".."`)
	}
	return nil
}
