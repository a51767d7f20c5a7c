package flow

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/cluster/internal/sandbox"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// newConfinedRig also returns a folder outside the store, which has a key for HLS and a copy of the input.
func newConfinedRig(t *testing.T) (r *rig, outside string) {
	if err := sandbox.Check(); err != nil {
		t.Skip(err)
	}
	r, outside = newRig(t), t.TempDir()
	for name, text := range map[string]string{"key": "0123456789abcdef", "key.info": "private\n" + outside + "/key\n", "other.mkv": r.read("in.mkv")} {
		require.NoError(t, os.WriteFile(filepath.Join(outside, name), []byte(text), 0o666))
	}
	t.Cleanup(func() {
		if !r.worker.Machine.Unconfined {
			assert.Equal(t, []string{"key", "key.info", "other.mkv"}, clustertest.Tree(t, outside))
		}
	})
	return r, outside
}

func TestAKeyCannotLeadOutOfTheStore(t *testing.T) {
	r, outside := newConfinedRig(t)
	require.NoError(t, os.Symlink(outside, r.path("link")))
	require.NoError(t, os.Symlink(outside+"/other.mkv", r.path("link.mkv")))
	upward, err := filepath.Rel(r.folder, outside)
	require.NoError(t, err)
	for _, folder := range []string{outside, upward} {
		r.refuse("inside the store", "-i %s/other.mkv out.wav", folder)
		r.refuse("inside the store", "-i in.mkv %s/out.wav", folder)
	}
	r.refuse("symbolic link", "-i link.mkv out.wav")
	r.refuse("symbolic link", "-i link/other.mkv out.wav")
	r.refuse("symbolic link", "-i in.mkv link/new/out.wav")
	r.refuse("symbolic link", "-y -i in.mkv link.mkv")
	r.refuse("symbolic link", "-i in.mkv -vn -hls_segment_filename link/%d.ts out.m3u8")
	r.refuse("its own files", "-i in.mkv -vn -hls_segment_filename .gofilter/%d.ts out.m3u8")
}

func TestAGraphOrAPlaylistCannotNameAFile(t *testing.T) {
	r, outside := newConfinedRig(t)
	r.write("list.txt", "file "+outside+"/other.mkv\n")
	r.refuse("confined", "-f lavfi -i amovie=%s/other.mkv out.wav", outside)
	r.refuse("list.txt", "-f concat -safe 0 -i list.txt out.wav")

	request := requestOf(t, "-i in.mkv -af ametadata=print:file=%s/notes out.wav", outside)
	request.Job.Confinement = &graph.Confinement{Filters: []string{"ametadata"}, Protocols: []string{"file"}}
	_, err := r.runRequest(request)
	assert.ErrorContains(t, err, "confined")
}

func TestAJobCannotRaiseItsLimits(t *testing.T) {
	r, _ := newConfinedRig(t)
	r.refuse("the limit frame-side is 16384", "--limit frame-side=30000 -i in.mkv -vf scale=20000:2 -f null -")
}

// The long form also runs each on a worker that is not confined, which shows that the option does reach outside.
func TestAnOptionCannotNameAFileOutside(t *testing.T) {
	for name, command := range map[string]string{
		"segments":   "-i in.mkv -vn -hls_segment_filename %s/%d.ts out.m3u8",
		"a folder":   "-i in.mkv -vn -strftime 1 -strftime_mkdir 1 -hls_segment_filename %s/%Y/%S.ts out.m3u8",
		"a key":      "-i in.mkv -vn -hls_key_info_file %s/key.info out.m3u8",
		"attachment": "-dump_attachment:t %s/font -i attached.mkv -vn out.wav",
		"an encoder": "-i in.mkv -an -c:v libx264 -x264-params pass=1:stats=%s/stats out.mkv",
	} {
		t.Run(name, func(t *testing.T) {
			r, outside := newConfinedRig(t)
			if name == "attachment" {
				testmedia.FFmpeg(t, "-i %s -c copy -attach %s/key -metadata:s:t mimetype=font/ttf %s", r.path("in.mkv"), outside, r.path("attached.mkv"))
			}
			r.refuse("a confined job can reach only", command, outside)
			assert.Len(t, clustertest.Tree(t, outside), 3)
			if testenv.IsLong() {
				r.worker.Machine.Unconfined = true
				r.succeed(command, outside)
			}
		})
	}
}

func TestAnOptionCannotNameASocket(t *testing.T) {
	r, _ := newConfinedRig(t)
	const command = "-i in.mkv -an -hls_time 9 -hls_flags single_file -hls_segment_filename %s out.m3u8"
	datagrams, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer datagrams.Close()
	hasHeard := func() bool {
		require.NoError(t, datagrams.SetDeadline(time.Now().Add(50*time.Millisecond)))
		_, _, err := datagrams.ReadFrom(make([]byte, 1))
		return err == nil
	}
	_, err = r.run(command, "udp://"+datagrams.LocalAddr().String())
	assert.ErrorContains(t, err, "Permission denied")
	assert.False(t, hasHeard())

	local, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	require.NoError(t, err)
	defer local.Close()
	r.refuse("a confined job can reach only", command, "unix:"+local.Addr().String())

	r.worker.Machine.Unconfined = true
	r.succeed(command, "udp://"+datagrams.LocalAddr().String())
	assert.True(t, hasHeard())
}
