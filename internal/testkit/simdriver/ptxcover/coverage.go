package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofilter/gofilter/internal/ptx"
)

type coverage struct {
	entries, instructions, reached int
	neverLaunched                  []string
	// missed has a line for each basic block that has not run.
	missed []string
}

func (c *coverage) add(folder, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err := ptx.Parse(string(text))
	if err != nil {
		return err
	}
	for _, entry := range module.Entries {
		flags, err := readFlags(folder, module.Digest, entry)
		if err != nil {
			return err
		}
		c.addEntry(path, entry, flags)
	}
	return nil
}

// readFlags returns a byte for each basic block, which cuda/coverage.cpp has set if the block has run.
func readFlags(folder string, digest ptx.Digest, entry ptx.Entry) ([]byte, error) {
	flags, err := os.ReadFile(filepath.Join(folder, digest.String()+"-"+entry.Name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return make([]byte, len(entry.Blocks)), nil
	case err == nil && len(flags) != len(entry.Blocks):
		return nil, fmt.Errorf("%s has %d basic blocks, but its record has %d", entry.Name, len(entry.Blocks), len(flags))
	default:
		return flags, err
	}
}

func (c *coverage) addEntry(path string, entry ptx.Entry, flags []byte) {
	c.entries++
	if len(flags) > 0 && flags[0] == 0 {
		c.neverLaunched = append(c.neverLaunched, entry.Name)
	}
	for i, block := range entry.Blocks {
		count := len(block.Instructions)
		c.instructions += count
		if flags[i] != 0 {
			c.reached += count
		} else if count > 0 {
			c.missed = append(c.missed, fmt.Sprintf("%s:%d: %d instructions of %s", path, block.Instructions[0].Line, count, entry.Name))
		}
	}
}
