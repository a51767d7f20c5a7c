package jobs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// remux copies a clip to an output whose URL is taken as it is.
func (f *fixture) remux(ctx context.Context, clip string, out Output) error {
	job := f.complete(Job{Inputs: []Input{{URL: clip}}})
	if out.Video == (Video{}) {
		out.Video.Codec, out.Audio.Codec = Copy, Copy
	}
	job.Outputs = []Output{out}
	return Run(ctx, job)
}

func (f *fixture) save(name string, data []byte) string {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	require.NoError(f.t, os.WriteFile(f.path(name), data, 0o644))
	return f.path(name)
}

func TestAWriterThatSeeksGetsTheBytesOfAFile(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), largeClip(t)
	for _, out := range []Output{
		{Format: "mp4"}, {Format: "mp4", Options: Options{"movflags": "+faststart"}}, {Format: "avi"}, {Format: "matroska", Options: Options{"fflags": "+bitexact"}},
	} {
		named := out
		named.URL, named.Overwrite = f.path("named"), true
		require.NoError(t, f.remux(f.ctx, clip, named))

		file, err := os.Create(f.path("written"))
		require.NoError(t, err)
		_, _ = file.WriteString("before")
		out.Writer = file
		require.NoError(t, f.remux(f.ctx, clip, out))
		_, _ = file.WriteString("after")
		require.NoError(t, file.Close())
		assertFileHolds(t, slices.Concat([]byte("before"), contentsOf(t, named.URL), []byte("after")), file.Name())
	}
}

func TestAnMP4SaysWhatItsWriterLacks(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	open := func(flags int) *os.File {
		file, err := os.OpenFile(f.path("out.mp4"), os.O_CREATE|flags, 0o644)
		require.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	var buffer bytes.Buffer
	for _, writer := range []io.Writer{&buffer, open(os.O_RDWR | os.O_APPEND), pipeOf(t, nil)} {
		err := f.remux(f.ctx, clip, Output{Writer: writer, Format: "mp4"})
		assert.ErrorIs(t, err, pipeline.ErrNeedsSeeking)
		assert.ErrorContains(t, err, "cannot write the Writer of output 0: it cannot seek, which a plain MP4 needs")
		assert.ErrorContains(t, err, `"frag_keyframe+delay_moov"`)
	}
	err := f.remux(f.ctx, clip, Output{Writer: open(os.O_WRONLY), Format: "mp4", Options: Options{"movflags": "+faststart"}})
	assert.ErrorIs(t, err, ErrInvalidJob)
	assert.ErrorContains(t, err, "for faststart, the format reads back")
	assertFileHolds(t, nil, f.path("out.mp4"))

	require.NoError(t, f.remux(f.ctx, clip, Output{Writer: &buffer, Format: "mp4", Options: Options{"movflags": "frag_keyframe+delay_moov"}}))
	assertFileHolds(t, testmedia.Pixels(t, clip, ""), f.convert(Input{Reader: &buffer}, Output{URL: "advised.yuv"}))

	live := contentsOf(t, testmedia.Make(t, "live.mkv", "-i %s -c copy", clip))
	f.convert(Input{Reader: pipeOf(t, live)}, Output{Writer: &buffer, Format: "mp4"})
	assert.Equal(t, 60, f.probe(f.save("live.mp4", buffer.Bytes())).First("video").Frames)
}

func TestTheFailureOfAWriterIsTheJobs(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	run := func(ctx context.Context, write writerFunc) error {
		return f.remux(ctx, clip, Output{Writer: write, Format: "mpegts"})
	}
	for _, failure := range []error{errOfApplication, &fs.PathError{Op: "write", Path: "peer", Err: syscall.EPIPE}} {
		err := run(f.ctx, func([]byte) (int, error) { return 0, failure })
		assert.ErrorIs(t, err, failure)
		assert.EqualError(t, err, "cannot write the Writer of output 0: "+failure.Error())
	}
	assert.ErrorIs(t, run(f.ctx, func([]byte) (int, error) { return 1, nil }), io.ErrShortWrite)
	assert.ErrorAs(t, run(f.ctx, func([]byte) (int, error) { panic("boom") }), new(*graph.PanicError))

	holdings, unblock := testenv.NoteHoldings(), make(chan struct{})
	ctx, cancel := context.WithCancel(f.ctx)
	assert.ErrorIs(t, run(ctx, func(data []byte) (int, error) {
		before := bytes.Clone(data)
		cancel()
		<-unblock
		assert.Equal(t, before, data)
		return len(data), nil
	}), context.Canceled)
	close(unblock)
	holdings.AssertNoneAdded(t)
}

// store keeps the files of an output in memory. fail, unless it is nil, may fail each step.
type store struct {
	files            map[string][]byte
	created, removed []string
	open, aborted    int
	fail             func(step, name string) error
}

type storedFile struct {
	store *store
	name  string
	data  []byte
}

func (s *store) step(step, name string) error {
	if s.fail == nil {
		return nil
	}
	return s.fail(step, name)
}

func (s *store) create(name string) (io.WriteCloser, error) {
	if err := s.step("create", name); err != nil {
		return nil, err
	}
	s.open, s.created = s.open+1, append(s.created, name)
	return &storedFile{store: s, name: name}, nil
}

func (s *store) remove(name string) error {
	s.removed = append(s.removed, name)
	return s.step("remove", name)
}

func (f *storedFile) Write(data []byte) (int, error) {
	f.data = append(f.data, data...)
	return len(data), f.store.step("write", f.name)
}

func (f *storedFile) Close() error {
	f.store.open--
	f.store.files[f.name] = f.data
	return f.store.step("close", f.name)
}

func (f *storedFile) CloseWithError(error) error {
	f.store.open--
	f.store.aborted++
	return nil
}

func filesUnder(t *testing.T, folder string) map[string][]byte {
	files := map[string][]byte{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = contentsOf(t, filepath.Join(folder, name))
		}
		return err
	}))
	return files
}

func TestCreateGetsTheFilesThatADiskWould(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	for _, out := range []Output{
		{URL: "index.m3u8", Options: Options{"hls_time": "0.5", "hls_flags": "temp_file", "master_pl_name": "master.m3u8"}},
		{URL: "index.m3u8", Options: Options{"hls_time": "0.5", "hls_segment_type": "fmp4"}},
		{URL: "index.m3u8", Options: Options{"hls_time": "0.5", "hls_flags": "single_file"}},
		{URL: "index.m3u8", Options: Options{"hls_time": "0.5", "hls_enc": "1", "hls_enc_key": "0123456789abcdef"}},
		{URL: "v%v/index.m3u8", Options: Options{"hls_time": "0.5", "var_stream_map": "v:0 a:0"}},
		{URL: "index.mpd", Options: Options{"seg_duration": "0.5"}},
		{URL: "index.mpd", Options: Options{"seg_duration": "0.5", "single_file": "1"}},
		{URL: "part%d.ts", Format: "segment", Options: Options{"segment_time": "0.5", "segment_list": "list.m3u8"}},
		{URL: "part%d.mp4", Format: "segment", Options: Options{"segment_time": "0.5", "segment_format_options": "movflags=+faststart", "segment_list": "list.csv"}},
		{URL: "%02d.png", Video: Video{Frames: 3}, Options: Options{"atomic_writing": "1"}},
		{URL: "one.jpg", Video: Video{Frames: 1}},
		{URL: "whole.ts"},
		{URL: "[hls_time=0.5]index.m3u8|whole.ts", Format: "tee", Streams: []string{"0"}},
	} {
		onDisk := t.TempDir()
		t.Chdir(onDisk)
		require.NoError(t, f.remux(f.ctx, clip, out), out.Options)
		want := filesUnder(t, onDisk)

		t.Chdir(f.folder)
		s, holdings := &store{files: map[string][]byte{}}, testenv.NoteHoldings()
		out.Create = s.create
		require.NoError(t, f.remux(f.ctx, clip, out), out.Options)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(s.files)), out)
		for name, data := range want {
			if strings.HasSuffix(name, ".mpd") { // only a disk gives those back
				data = regexp.MustCompile(`indexRange="[-\d]+" `).ReplaceAll(data, nil)
			}
			assert.True(t, bytes.Equal(data, s.files[name]), "%s has %d bytes for %d: %v %v", name, len(s.files[name]), len(data), out.Options, s.created)
		}
		assert.Zero(t, s.open+s.aborted, out)
		assert.Empty(t, names(t, f.folder), out)
		holdings.AssertNoneAdded(t)
	}
}

func TestOldSegmentsAreRemovedOnlyFromTheApplication(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	t.Chdir(f.folder)
	for oldest, out := range map[string]Output{
		"index0.ts":               {URL: "index.m3u8", Options: Options{"hls_time": "0.5", "hls_list_size": "1", "hls_flags": "delete_segments"}},
		"chunk-stream0-00001.m4s": {URL: "index.mpd", Options: Options{"seg_duration": "0.5", "window_size": "1", "extra_window_size": "0"}},
	} {
		f.save(oldest, []byte("another's"))
		s := &store{files: map[string][]byte{}}
		out.Create = s.create
		require.NoError(t, f.remux(f.ctx, clip, out))
		out.Remove = s.remove
		require.NoError(t, f.remux(f.ctx, clip, out))
		assert.Contains(t, s.removed, oldest)
		assertFileHolds(t, []byte("another's"), f.path(oldest))
	}
}

func TestEachFailureOfACreatedFileFailsTheJob(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	t.Chdir(f.folder)
	holdings := testenv.NoteHoldings()
	hls := Output{URL: "index.m3u8", Options: Options{"hls_time": "0.5"}}
	for file, out := range map[string]Output{
		"index1.ts": hls, "index3.ts": hls, "index.m3u8": hls, "whole.ts": {URL: "whole.ts"}, "2.png": {URL: "%d.png", Video: Video{Frames: 2}},
		"chunk-stream0-00002.m4s": {URL: "index.mpd", Options: Options{"seg_duration": "0.5"}},
	} {
		for _, failing := range []string{"create", "write", "close"} {
			failure := &fs.PathError{Op: failing, Path: "bucket", Err: syscall.EAGAIN}
			s := &store{files: map[string][]byte{}, fail: func(step, name string) error {
				if step == failing && name == file {
					return failure
				}
				return nil
			}}
			out.Create = s.create
			err := f.remux(f.ctx, clip, out)
			assert.ErrorIs(t, err, failure)
			assert.EqualError(t, err, "cannot write "+file+": "+failure.Error())
			assert.Zero(t, s.open, "%s %s", failing, file)
			assert.NotContains(t, string(s.files["index.m3u8"]), file)
			if failing == "write" {
				assert.NotContains(t, s.files, file, "it is not closed as if it were whole")
			}
		}
	}
	ctx, cancel := context.WithCancel(f.ctx)
	var jobEnded <-chan struct{}
	s := &store{files: map[string][]byte{}, fail: func(string, string) error {
		cancel()
		<-jobEnded // or the segment might be whole before the job has noticed
		return nil
	}}
	hls.Create, hls.Packets = s.create, func(ctx context.Context, _ Packet) error {
		jobEnded = ctx.Done()
		return nil
	}
	assert.ErrorIs(t, f.remux(ctx, clip, hls), context.Canceled)
	assert.Equal(t, []int{0, 1}, []int{s.open, s.aborted})

	s.fail = nil
	hls.Options = Options{"strftime": "1", "hls_flags": "second_level_segment_size", "hls_segment_filename": "%Y-%%s.ts"}
	assert.ErrorContains(t, f.remux(f.ctx, clip, hls), "the format renames it")
	assert.Empty(t, names(t, f.folder))
	holdings.AssertNoneAdded(t)
}

func TestSegmentsAreRefusedWhereTheyWouldRunTogether(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	t.Chdir(f.folder)
	create := func(string) (io.WriteCloser, error) { return nil, errors.New("it is called") }
	outputs := []Output{
		{URL: "pipe:%d.png"}, {URL: "[f=hls]-", Format: "tee"}, {URL: "-", Format: "fifo", Options: Options{"fifo_format": "hls"}},
		{Writer: io.Discard, Format: "image2"}, {Writer: io.Discard}, {Writer: io.Discard, URL: "out.ts"}, {Writer: io.Discard, Format: "tee"},
		{Create: create}, {Create: create, URL: "-", Format: "hls"}, {Create: create, URL: "file:index.m3u8"},
		{Create: create, URL: "index.m3u8", Options: Options{"hls_flags": "append_list"}},
	}
	for format := range strings.FieldsSeq("hls dash segment ssegment") {
		for _, url := range []string{"-", "pipe:", "pipe:1", "pipe:%d.ts", "/dev/stdout", ""} {
			outputs = append(outputs, Output{URL: url, Format: format})
		}
		outputs = append(outputs, Output{Writer: io.Discard, Format: format})
	}
	for _, out := range outputs {
		job := f.complete(Job{Inputs: []Input{{URL: clip}}})
		job.Outputs = []Output{out}
		p, err := Open(f.ctx, job)
		if !assert.ErrorIs(t, err, ErrInvalidJob, out) && p != nil {
			p.Close()
		}
	}
}
