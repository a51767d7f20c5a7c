package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func optionRows(table optionTable) string {
	rows := "| Option | Meaning |\n|---|---|\n"
	for _, o := range table {
		if o.help != "" {
			rows += fmt.Sprintf("| `%s` | %s |\n", strings.Join(o.forms(), "`, `"), o.help)
		}
	}
	return rows
}

func foreignRows(heading string, list []foreign) string {
	rows := "| FFmpeg's option | " + heading + " |\n|---|---|\n"
	for _, row := range list {
		names := regexp.MustCompile(` \w+`).ReplaceAllString(row.usages, "")
		rows += fmt.Sprintf("| `-%s` | %s |\n", strings.ReplaceAll(names, ",", "`, `-"), row.reason)
	}
	return rows
}

// The first table under each of these headings is made from the options' own.
func TestTheManualPromisesTheOptionsThatThereAre(t *testing.T) {
	c := &command{}
	for place, rows := range map[[2]string]string{
		{"command.md", "Global options"}:              optionRows(c.options()),
		{"command.md", "Listings"}:                    optionRows(c.listings()),
		{"command.md", "Input options"}:               optionRows(declared().input),
		{"command.md", "Output options"}:              optionRows(declared().output),
		{"from-ffmpeg.md", "Accepted and not needed"}: foreignRows("Why", harmlessOptions),
		{"from-ffmpeg.md", "Missing"}:                 foreignRows("Why, or what to do", missingOptions),
	} {
		path := filepath.Join(testenv.Root(), "docs", place[0])
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		at := regexp.MustCompile(`(?m)^## ` + place[1] + `\n(?:[^|#\n].*\n|\n)*((?:\|.*\n)+)`).FindSubmatchIndex(page)
		require.NotNil(t, at, place)
		if flag.Lookup("update").Value.String() == "true" {
			require.NoError(t, os.WriteFile(path, slices.Concat(page[:at[2]], []byte(rows), page[at[3]:]), 0o644))
			continue
		}
		assert.Equal(t, rows, string(page[at[2]:at[3]]), "run: make api")
	}
}

func TestTheManualHasEverySubcommand(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "command.md"))
	require.NoError(t, err)
	for name := range subcommands() {
		assert.Contains(t, string(page), "`gofilter "+name)
	}
}

// ffmpeg's own options come before those of its libraries.
func TestEveryOptionOfFFmpegIsImplementedHarmlessOrListed(t *testing.T) {
	help, err := exec.Command("ffmpeg", "-hide_banner", "-h", "full").Output()
	require.NoError(t, err)
	own, _, found := strings.Cut(string(help), "AVCodecContext AVOptions")
	require.True(t, found)
	names := regexp.MustCompile(`(?m)^--?([\w?]+)(\[:)?`).FindAllStringSubmatch(own, -1)
	require.Greater(t, len(names), 150)
	missing := map[string]bool{}
	for _, match := range names {
		name := match[1]
		o, _, isDeclared := declared().all.resolve(name)
		if whyMissing(name) != "" {
			missing[name] = true
			_, err := parseCommand([]string{"-i", "a", "-" + name, "1", "b"})
			assert.ErrorContains(t, err, "FFmpeg's -"+name+" is not supported. "+plain(whyMissing(name)))
		} else if assert.True(t, isDeclared, "-%s is neither declared nor listed as missing", name) && match[2] != "" && name != "program" {
			assert.True(t, o.perStream, "-%s takes a specifier in FFmpeg", name)
		}
	}
	t.Logf("%d lines of options, of which %d names are missing", len(names), len(missing))
}

func TestNoNameIsDeclaredTwice(t *testing.T) {
	for _, file := range []optionTable{declared().input, declared().output} {
		names := slices.Concat(declared().global, file).spellings()
		slices.Sort(names)
		assert.Equal(t, slices.Compact(slices.Clone(names)), names)
		for _, name := range names {
			assert.Empty(t, whyMissing(name), name)
		}
		for _, name := range file.spellings() {
			_, here, _ := file.resolve(name)
			_, anywhere, _ := declared().all.resolve(name)
			assert.Equal(t, here, anywhere, "-%s means two things", name)
		}
	}
}

func TestHarmlessOptionsChangeNothingAndSaySo(t *testing.T) {
	var words []string
	harmless := slices.DeleteFunc(new(command).harmless(), func(o option) bool { return o.name() == "hide_banner" })
	for _, o := range harmless {
		if words = append(words, "-"+o.name()); !o.isSwitch() {
			words = append(words, "1")
		}
	}
	const job = " -f lavfi -i " + testVideo + " -f md5 -"
	plainRun := gofilter(t, job).succeeds()
	quiet, verbose := gofilter(t, strings.Join(words, " ")+job).succeeds(), gofilter(t, "-v verbose "+strings.Join(words, " ")+job).succeeds()
	assert.Equal(t, plainRun.stdout.String(), quiet.stdout.String())
	assert.NotContains(t, quiet.stderr.String(), "not needed")
	for _, o := range harmless {
		assert.Contains(t, verbose.stderr.String(), "-"+o.name()+" is not needed. ")
	}
}
