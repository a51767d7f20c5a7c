package chunks

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
	"github.com/gofilter/gofilter/pipeline/resume"
)

const resumed = "--resume kept --chunk-length 2 "

func await(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 200*time.Microsecond)
}

func kill(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// stuckInJoin starts a job whose last output is a pipe that nobody reads, and returns when it has made all of its pieces.
func (p place) stuckInJoin(line string, pieces int) *exec.Cmd {
	p.t.Helper()
	_ = syscall.Mkfifo(p.file("pipe"), 0o666) // it may be there from before
	cmd := p.command(resumed + line + " -map 0:a -c copy -f nut pipe")
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() { kill(p.t, cmd) })
	await(p.t, func() bool { return len(p.list("kept/*.piece")) >= pieces })
	return cmd
}

// finish runs the command of stuckInJoin to its end.
func (p place) finish(line string) string {
	p.t.Helper()
	return p.run(resumed + line + " -map 0:a -c copy -f nut /dev/null")
}

func TestAKillLosesOnlyThePieceInProgress(t *testing.T) {
	t.Parallel()
	const line = "-i open.mp4 -vf fade=in:0:300,scale=192:128" + lossless
	first := newPlace(t)
	first.run(line + "plain.mkv")
	want := first.contents("plain.mkv")
	for seed := range graphtest.Seeds(2) {
		random, p := rand.New(rand.NewPCG(uint64(seed), 9)), newPlace(t)
		kept := map[string]os.FileInfo{}
		for pieces := random.IntN(3); pieces <= 7; pieces += 1 + random.IntN(3) {
			cmd := p.command(resumed + line + "out.mkv")
			require.NoError(t, cmd.Start())
			await(t, func() bool { return len(p.list("kept/*.piece")) >= pieces || len(p.list("out.mkv")) > 0 })
			time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
			if kill(t, cmd); len(p.list("out.mkv")) > 0 {
				break
			}
			for name, before := range kept {
				after, err := os.Stat(p.file(name))
				require.NoError(t, err)
				require.Equal(t, before.ModTime(), after.ModTime(), "%s was made again", name)
			}
			for _, name := range p.list("kept/*.piece") {
				kept[name], _ = os.Stat(p.file(name))
			}
		}
		if len(p.list("out.mkv")) == 0 || len(p.list("kept/*.written")) > 0 {
			assert.NotContains(t, p.run(resumed+line+"out.mkv"), "damaged")
		}
		assert.Equal(t, want, p.contents("out.mkv"), seed)
		assert.Equal(t, []string{"kept", "out.mkv"}, slices.Concat(p.list("*"), p.list("kept/*-0*")), seed)
	}
}

func TestAKillInTheJoinLosesNothingAndItsSegmentsAreReplacedWithNoY(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	// The pipe holds the join up once the pictures have been written.
	const line = "-i open.mp4 -qp 0 -preset ultrafast -g 30 -hls_time 2 -hls_list_size 0 NAME.m3u8"
	p.run(strings.ReplaceAll(line, "NAME", "plain"))
	chunked := strings.ReplaceAll(line, "NAME", "out")
	cmd := p.stuckInJoin(chunked, 1)
	await(t, func() bool { return len(p.list("out.m3u8")) > 0 && len(p.list("out2.ts")) > 0 })
	kill(t, cmd)

	assert.Contains(t, p.finish(chunked), "has 7 of the job's 7 pieces")
	assert.Equal(t, p.contents("plain.m3u8"), p.contents("out.m3u8"))
	said, status := p.try(resumed + chunked)
	assert.Equal(t, 1, status, "a job that is done has no claim to its files")
	assert.Contains(t, said, "-y overwrites it")
}

func TestAFileOfTheUsersIsNotTakenForWhatACrashHasLeft(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	const line = "-i open.mp4 -preset ultrafast -g 30 -hls_time 2 out.m3u8"
	cmd := p.stuckInJoin(line, 7)
	await(t, func() bool { return len(p.list("out4.ts")) > 0 })
	kill(t, cmd)
	require.NoError(t, os.Remove(p.file("out1.ts")))
	p.write("out1.ts", "mine")

	said, status := p.try(resumed + line + " -map 0:a -c copy -f nut /dev/null")
	assert.Equal(t, 1, status, said)
	assert.Equal(t, "mine", p.read("out1.ts"))
}

func TestAChangeIsNoticedAndAnythingElseIsNot(t *testing.T) {
	const line = "-i in.mkv -vf drawtext=textfile=text.txt:fontcolor=white" + lossless + "out.mkv"
	remux := func(p place, options string) {
		testmedia.FFmpeg(p.t, "-i %s -c copy -bitexact "+options+" %s", input(p.t, "variable.mkv"), p.file("in.mkv"))
	}
	for name, c := range map[string]struct {
		change  func(place) string
		isStale bool
	}{
		"sound of the same size and date": {func(p place) string {
			before, _ := os.Stat(p.file("in.mkv"))
			remux(p, "-bsf:a noise=amount=40000")
			require.NoError(p.t, os.Chtimes(p.file("in.mkv"), before.ModTime(), before.ModTime()))
			return line
		}, true},
		"a filter's file":  {func(p place) string { p.write("text.txt", "TWO"); return line }, true},
		"the graph":        {func(place) string { return strings.Replace(line, "white", "red", 1) }, true},
		"a setting":        {func(place) string { return strings.Replace(line, "ultrafast", "superfast", 1) }, true},
		"the encoder":      {func(place) string { return strings.Replace(line, "libx264 -qp 0 -preset ultrafast", "ffv1", 1) }, true},
		"a copy of it all": {func(p place) string { remux(p, ""); return "-y -filter_threads 1 " + line }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPlace(t)
			remux(p, "")
			p.write("text.txt", "ONE")
			kill(t, p.stuckInJoin(line, 4))
			changed := c.change(p)

			said := p.finish(changed)
			assert.Equal(t, c.isStale, strings.Contains(said, "are of other inputs, settings or encoders"), said)
			assert.Equal(t, !c.isStale, strings.Contains(said, "resuming"), said)
			p.run(strings.Replace(changed, "out.mkv", "plain.mkv", 1))
			assert.Equal(t, p.contents("plain.mkv"), p.contents("out.mkv"))
			assert.Empty(t, p.list("kept/*"))
		})
	}
}

func TestAJobThatSucceedsLeavesThePiecesOfAnother(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	const line = "-i open.mp4" + lossless + "out.mkv"
	kill(t, p.stuckInJoin(line, 7))

	assert.Contains(t, p.run(resumed+"-i variable.mkv"+lossless+"other.mkv"), "still has the pieces of another job")
	p.run(resumed + "-i open.mp4 -vf hqdn3d" + lossless + "whole.mkv")

	assert.Contains(t, p.finish(line), "has 7 of the job's 7 pieces")
	assert.Empty(t, p.list("kept/*"))
}

func TestAFileThatChangesDuringTheJobIsNotMixedIn(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"text.txt", "member.mkv"} {
		p := newPlace(t)
		p.write("member.mkv", place{t, "/"}.read(input(t, "variable.mkv")))
		p.write("list.txt", "file member.mkv\n")
		p.write("text.txt", "OLD")
		ctx := t.Context()
		job, err := resume.Open(ctx, pipeline.Job{
			Inputs:  []pipeline.Input{{URL: p.file("list.txt"), Format: "concat"}},
			Outputs: []pipeline.Output{{URL: p.file("out.mkv"), Video: pipeline.Video{Filter: "drawtext=textfile=" + p.file("text.txt")}}},
		}, resume.Config{Folder: p.file("kept"), ChunkLength: 3 * time.Second})
		require.NoError(t, err)
		p.write(name, p.read(name)+"NEW")

		require.ErrorContains(t, job.Run(ctx), name+" has changed while the job was reading it")
		job.Close()
		assert.Empty(t, append(p.list("kept/*.piece"), p.list("out.*")...))
	}
}

func TestDamagedPiecesAreMadeAgainAndOnlyOurFilesAreRemoved(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	const line = "-i open.mp4" + lossless + "kept/out.mkv"
	theirs := []string{"kept/gofilter-resume-notes.txt", "kept/inner/x.piece", "kept/x.piece.txt"}
	for _, name := range theirs {
		p.write(name, "mine")
	}
	kill(t, p.stuckInJoin(line, 7))
	pieces := p.list("kept/*.piece")
	flipped := []byte(p.read(pieces[1]))
	flipped[len(flipped)/2] ^= 1
	p.write(pieces[1], string(flipped))
	p.write(pieces[2], p.read(pieces[2])[:len(p.read(pieces[2]))-1])
	p.write(pieces[3], "")
	p.write(pieces[4], p.read(pieces[5]))
	p.write("kept/gofilter-resume.json", "\x00\x00\x00")

	said := p.finish(line)
	assert.Equal(t, 4, strings.Count(said, "is damaged, and is made again"), said)
	assert.Contains(t, said, "has 3 of the job's 7 pieces")
	p.run("-i open.mp4" + lossless + "plain.mkv")
	assert.Equal(t, p.contents("plain.mkv"), p.contents("kept/out.mkv"))
	assert.ElementsMatch(t, append(theirs, "kept/inner", "kept/out.mkv"), append(p.list("kept/*"), p.list("kept/*/*")...))
}

func TestCtrlCKeepsThePiecesAndReplacesNothing(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("out.mkv", "earlier")
	cmd := p.command(resumed + "-y -i open.mp4 -s 1280x720 -preset placebo out.mkv")
	var said strings.Builder
	cmd.Stderr = &said
	require.NoError(t, cmd.Start())
	await(t, func() bool { return len(p.list("kept/*1.part")) > 0 })

	busy, status := p.try(resumed + "-i open.mp4 other.mkv")
	assert.Equal(t, 1, status)
	assert.Contains(t, busy, "cannot keep chunks in kept: another job is using it")

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	assert.Equal(t, 255, cmd.ProcessState.ExitCode())
	assert.Contains(t, said.String(), "interrupted; kept has 1 of the job's 7 pieces")
	assert.Equal(t, "earlier", p.read("out.mkv"))
	assert.Len(t, p.list("kept/*.piece"), 1)
	assert.Empty(t, p.list("kept/*.part"))
}

func TestMistakesAreRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("taken.mp4", "mine")
	p.write("newer/gofilter-resume.json", `{"format": 2}`)
	for line, want := range map[string]string{
		resumed + "-i open.mp4 taken.mp4":                               "-y overwrites it",
		resumed + "-i open.mp4 missing/out.mp4":                         "missing/out.mp4",
		resumed + "-i open.mp4 -c:v libx264 out.webm":                   "cannot write out.webm",
		resumed + "-i open.mp4 -c:a pcm_u8 out.mp4":                     "cannot write out.mp4",
		resumed + "-i open.mp4 -hls_segment_filename none/%d.ts o.m3u8": "none/%d.ts",
		resumed + "-i open.mp4 -vf scal out.mp4":                        `did you mean "scale"`,
		"--resume newer -i open.mp4 out.mp4":                            "format 2, from a newer gofilter",
		"--resume taken.mp4 -i open.mp4 out.mp4":                        "cannot keep chunks in taken.mp4",
		"--chunk-length 5 -i open.mp4 out.mp4":                          "--chunk-length needs --resume",
		"--resume= -i open.mp4 out.mp4":                                 "the name of a folder",
		"--resume kept --chunk-length 0 -i a.mp4 o.ts":                  "more than zero",
	} {
		said, status := p.try(line)
		assert.NotZero(t, status, line)
		assert.Contains(t, said, want)
		assert.NotContains(t, said, "making")
	}
	assert.Equal(t, fmt.Sprint([]string{"newer/gofilter-resume.json"}), fmt.Sprint(p.list("*/*")))
	assert.Equal(t, "mine", p.read("taken.mp4"))
}
