package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/cluster/internal/flow"
)

func parseList(t *testing.T, text string) ([]flow.Request, error) {
	path := filepath.Join(t.TempDir(), "jobs.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return parseJobs(newFlags(""), []string{"--list", path})
}

func TestOurFlagsEndWhereTheCommandStarts(t *testing.T) {
	for _, line := range []string{
		"--pool big --gpu --chunk-length 5 -y -i in.mp4 out.mp4",
		"--gpu --pool=big -- -y -i in.mp4 --chunk-length 5 out.mp4",
		"--gpu --pool big gofilter -y -i in.mp4 out.mp4 --chunk-length=5",
	} {
		flags := newFlags("")
		pool, gpu := flags.String("pool", "", ""), flags.Bool("gpu", false, "")
		requests, err := parseJobs(flags, strings.Fields(line))
		require.NoError(t, err, line)
		assert.Equal(t, "big", *pool)
		assert.True(t, *gpu && requests[0].Overwrite)
		assert.Equal(t, 5*time.Second, requests[0].ChunkLength)
		assert.Equal(t, []string{"out.mp4"}, requests[0].Destinations())
	}
}

func TestWhatActsOnOneProcessIsRefused(t *testing.T) {
	for option, want := range map[string]string{
		"--resume work": "--resume", "--explain": "runs no job", "-progress p.txt": "-progress", "-cpucount 2": "-cpucount",
	} {
		_, err := parseCommand(strings.Fields("-i in.mp4 " + option + " out.mp4"))
		assert.ErrorContains(t, err, want)
	}
}

func TestAListIsReadAsPeopleSaveIt(t *testing.T) {
	const list = `#!/bin/sh
# Tonight's jobs

gofilter -i "Año uno.mp4" \
    -vf "drawtext=text='%{pts\:hms} \$5':x=(w-tw)/2" one.mp4   # with the time
./bin/ffmpeg -i a\ b.mp4 -map 0:a? -map_chapters -1 two.mp4 &
	-i c.mp4 -filter_complex [0:v]hflip[v] -map [v] 'it'\''s.mp4'`
	windows := strings.ReplaceAll(list, "\n", "\r\n")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{list, "\ufeff" + windows, string(wide)} {
		requests, err := parseList(t, text)
		require.NoError(t, err)
		var names []string
		for _, r := range requests {
			names = append(names, r.Job.Inputs[0].URL, r.Job.Outputs[0].URL)
		}
		assert.Equal(t, []string{"Año uno.mp4", "one.mp4", "a b.mp4", "two.mp4", "c.mp4", "it's.mp4"}, names)
		assert.Equal(t, `drawtext=text='%{pts\:hms} $5':x=(w-tw)/2`, requests[0].Job.Outputs[0].PerStream[0].Filter)
		assert.Equal(t, []string{"[0:v]hflip[v]"}, requests[2].Job.Graphs)
	}
}

func TestOneWrongLineRefusesTheList(t *testing.T) {
	for line, want := range map[string]string{
		"-i b.mp4 -vff hflip c.mp4":  "line 2: there is no option -vff",
		"-i 'b.mp4 c.mp4":            "line 2:4: reached EOF without closing quote",
		"-i $IN c.mp4":               "line 2: a list expands no variables",
		"-i $(ls) c.mp4":             "line 2: a list expands no variables",
		"-i b.mp4 c.mp4 2>log":       "line 2: a list has only plain commands",
		"-i b.mp4 c.mp4 && rm b.mp4": "line 2: a list has only plain commands",
		"cd videos":                  `line 2: a command starts with gofilter, or with an option such as -i, and not with "cd"`,
		"-i b.mp4 ./out.mp4":         "line 2: out.mp4 is also written in line 1",
		"-i /videos/b.mp4 c.mp4":     `line 2: "/videos/b.mp4" cannot be used`,
	} {
		requests, err := parseList(t, "-i a.mp4 out.mp4\n"+line)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, requests)
	}
	_, err := parseList(t, "# nothing yet\n")
	assert.ErrorContains(t, err, "it has no command")
}

func TestAChunkLengthAmongTheFlagsGoesForEachCommandThatHasNone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs.txt")
	require.NoError(t, os.WriteFile(path, []byte("-i a.mp4 b.mp4\n--chunk-length 7 -i a.mp4 c.mp4\n"), 0o666))
	requests, err := parseJobs(newFlags(""), []string{"--chunk-length", "5", "--list", path})
	require.NoError(t, err)
	assert.Equal(t, 5*time.Second, requests[0].ChunkLength)
	assert.Equal(t, 7*time.Second, requests[1].ChunkLength)
}
