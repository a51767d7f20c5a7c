package filters_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/catalog"
)

var update = flag.Bool("update", false, "rewrite the tables of options in the manual")

const tableHead = "| Option | Values | Default | Live | Meaning |\n|---|---|---|---|---|\n"

var table = regexp.MustCompile(`\| Option \| Values \| Default .*\n(\|.*\n)*`)

func optionTable(definition filter.Definition) string {
	text := tableHead
	for _, option := range catalog.NativeOptions(definition.New(), new(filter.Expression)) {
		names := strings.Join(append([]string{option.Name}, option.Aliases...), "`, `")
		live := ""
		if option.Live {
			live = "yes"
		}
		text += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", names, option.Values, option.Default, live, option.Help)
	}
	return text
}

func TestTheManualListsTheDeclaredOptions(t *testing.T) {
	for _, definition := range filters.All() {
		path := filepath.Join("..", "docs", "filters", definition.Name+".md")
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		want := optionTable(definition)
		if *update {
			page = table.ReplaceAllLiteral(page, []byte(want))
			require.NoError(t, os.WriteFile(path, page, 0o644))
		}
		assert.Equal(t, want, string(table.Find(page)), "run: go test ./filters -update")
	}
}

func TestEveryDefaultCanBeWritten(t *testing.T) {
	for _, definition := range filters.All() {
		for _, option := range definition.New().Options() {
			if option.Default != "" {
				assert.NoError(t, option.Set(option.Default), "%s: %s", definition.Name, option.Name)
			}
		}
	}
}
