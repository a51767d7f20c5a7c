package opencl

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// keptFor is how long a program stays in the cache unused. A new driver or release leaves all earlier ones so.
const keptFor = 90 * 24 * time.Hour

// cache is the folder of built programs, or "" for none. Each file starts with the digest of the rest, since a
// driver may crash on a damaged one.
type cache string

// A cacheKey is the name of a file there.
type cacheKey string

func userCache() cache {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache(filepath.Join(folder, "gofilter", "opencl"))
}

func keyOf(parts ...string) cacheKey {
	return cacheKey(fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00")))))
}

func (c cache) path(key cacheKey) string { return filepath.Join(string(c), string(key)) }

// read returns nil if there is no whole program.
func (c cache) read(key cacheKey) []byte {
	if c == "" {
		return nil
	}
	stored, _ := os.ReadFile(c.path(key))
	if len(stored) <= sha256.Size {
		return nil
	}
	program := stored[sha256.Size:]
	if digest := sha256.Sum256(program); !bytes.HasPrefix(stored, digest[:]) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now())
	return program
}

// write drops a failure, which costs only the time to build the program again.
func (c cache) write(key cacheKey, program []byte) {
	if c == "" || os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(string(c), "partial")
	if err != nil {
		return
	}
	digest := sha256.Sum256(program)
	_, err = file.Write(append(digest[:], program...))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), c.path(key)) != nil {
		_ = os.Remove(file.Name())
	}
	c.removeUnused()
}

func (c cache) removeUnused() {
	files, _ := os.ReadDir(string(c))
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(c.path(cacheKey(file.Name())))
		}
	}
}
