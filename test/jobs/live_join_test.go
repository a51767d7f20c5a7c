package jobs

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestAGuestWhoHasNotJoinedDoesNotFreezeTheOutput(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		for text, absent := range map[string]byte{
			"[1:v]scale=16:16[inset];[0:v][inset]overlay=24:10": 50, "[0:v][1:v]lavfi.overlay": 50, "[0:v]crop=8:36[a];[a][1:v]hstack": 0,
		} {
			f := newFixture(t, kind)
			w, host, guest := f.newWatcher(), newVideoSource(DropOldest), newVideoSource(DropOldest)
			job := pushedJob(w.output(""), host, guest)
			job.Graphs = []string{text}
			p, wait := f.start(job)
			for minute, level := range []byte{absent, absent, 200, 100} {
				at := time.Duration(minute) * time.Minute
				if minute >= 2 {
					f.pushAt(guest, at, level)
				}
				f.pushAt(host, at, 50)
				seen := w.next()
				assert.Equal(t, at, seen.at, text)
				assert.InDelta(t, level, seen.centre, 2, "%s, minute %d", text, minute)
			}
			p.Stop()
			require.NoError(t, wait())
		}
	}
}

func TestAGuestOnAnotherClockKeepsMoving(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, host, guest := f.newWatcher(), newVideoSource(DropOldest), newVideoSource(DropOldest)
	job := pushedJob(w.output(""), host, guest)
	job.Graphs = []string{"overlay"}
	p, wait := f.start(job)
	for step, level := range []byte{50, 100, 150} {
		f.pushAt(guest, time.Hour+time.Duration(step)*time.Second, level)
		f.pushAt(host, time.Duration(step)*time.Second, 0)
		assert.InDelta(t, level, w.next().centre, 2)
	}
	p.Stop()
	require.NoError(t, wait())
}

func TestStreamselectIgnoresAHiddenSource(t *testing.T) {
	for _, policy := range []DropPolicy{Wait, DropOldest} {
		f := newFixture(t, hwctx.CPU)
		w, cameras := f.newWatcher(), []*Source{newVideoSource(policy), newVideoSource(policy)}
		job := pushedJob(w.output(""), cameras...)
		job.Graphs = []string{"[0][1]streamselect=map=1"}
		p, wait := f.start(job)
		at := time.Duration(0)
		for _, shown := range []int{1, 0, 1} {
			require.NoError(t, p.SetOptions("streamselect", graph.Set("map", shown)))
			for range 5 {
				f.pushAt(cameras[shown], at, 100+byte(shown))
				assert.Equal(t, sighting{at, 100 + byte(shown), 100 + byte(shown)}, w.next())
				at += time.Second / 10
			}
		}
		for late := range time.Duration(5) { // more than its queue holds
			f.pushAt(cameras[0], time.Second+late*time.Second/10, 0)
		}

		// The camera on show has stalled, and the other has pushed before the switch.
		f.pushAt(cameras[0], 2*time.Second, 7)
		require.NoError(t, p.SetOptions("streamselect", graph.Set("map", 0)))
		assert.Equal(t, sighting{2 * time.Second, 7, 7}, w.next())
		p.Stop()
		require.NoError(t, wait())
	}
}

// chunk is the length of what a microphone pushes, which is chunkSamples of monoSound.
const (
	chunk        = 20 * time.Millisecond
	chunkSamples = 160
)

// mixDesk is a job that joins two Sources of sound, and keeps what comes out.
type mixDesk struct {
	*Pipeline
	f       *fixture
	mics    []*Source
	wait    func() error
	mu      sync.Mutex
	samples []int16
}

func (f *fixture) startMix(text string, policy DropPolicy, others ...Input) *mixDesk {
	config := SourceConfig{Format: monoSound, WhenFull: policy}
	if policy != Wait {
		config.Queue = 1000
	}
	d := &mixDesk{f: f, mics: []*Source{NewSource(config), NewSource(config)}}
	job := pushedJob(Output{Audio: Audio{Sample: "s16"}, Frames: func(_ context.Context, sound *frame.Frame) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		for sample := range slices.Chunk(sound.SampleData()[0], 2) {
			d.samples = append(d.samples, int16(binary.NativeEndian.Uint16(sample)))
		}
		return nil
	}}, d.mics[:2-len(others)]...)
	job.Graphs, job.Inputs = []string{text}, append(job.Inputs, others...)
	d.Pipeline, d.wait = f.start(job)
	return d
}

func chunkOf(value int) []byte {
	return bytes.Repeat(binary.NativeEndian.AppendUint16(nil, uint16(value)), chunkSamples)
}

// push gives a microphone the chunks from one number up to another, with their timestamps.
func (d *mixDesk) push(mic, from, to, value int) {
	for number := from; number < to; number++ {
		sound, err := frame.Wrap(monoSound, nil, frame.Buffer{Data: chunkOf(value)})
		assert.NoError(d.f.t, err)
		sound.SetTime(time.Duration(number) * chunk)
		assert.NoError(d.f.t, d.mics[mic].Push(d.f.ctx, sound))
		sound.Release()
	}
}

func (d *mixDesk) chunks() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.samples) / chunkSamples
}

func (d *mixDesk) await(chunks int) {
	d.f.t.Helper()
	d.f.await(func() bool { return d.chunks() >= chunks }, "the mix")
}

// soundRun is a value and the number of samples in a row that have it.
type soundRun struct{ value, samples int }

func (d *mixDesk) finish() (runs []soundRun) {
	for _, mic := range d.mics {
		mic.Close()
	}
	require.NoError(d.f.t, d.wait())
	for _, sample := range d.samples {
		if len(runs) == 0 || runs[len(runs)-1].value != int(sample) {
			runs = append(runs, soundRun{value: int(sample)})
		}
		runs[len(runs)-1].samples++
	}
	return runs
}

const plainMix = "[0][1]amix=normalize=0"

func TestARenderersMixIsExactHoweverLongItTakes(t *testing.T) {
	d := newFixture(t, hwctx.CPU).startMix(plainMix, Wait)
	var pushers sync.WaitGroup
	pushers.Go(func() { d.push(0, 0, 500, 1) })
	pushers.Go(func() {
		d.push(1, 25, 100, 2)
		time.Sleep(3 * pipePatience)
		d.push(1, 100, 200, 2)
		d.push(1, 250, 500, 4)
	})
	pushers.Wait()
	assert.Equal(t, []soundRun{{1, 4000}, {3, 28000}, {1, 8000}, {5, 40000}}, d.finish())
}

func TestAMixGoesOnWhileAMicrophoneIsAbsentOrStalled(t *testing.T) {
	for steady, text := range []string{plainMix, "[0][1]amerge,pan=mono|c0=c0+c1"} {
		d := newFixture(t, hwctx.CPU).startMix(text, DropOldest)
		d.push(steady, 0, 50, 1)
		d.await(50)
		d.push(1-steady, 50, 75, 2)
		d.push(steady, 50, 125, 1)
		d.await(125)
		d.push(1-steady, 100, 125, 8) // a backlog, whose time has passed
		d.push(1-steady, 125, 150, 4)
		d.push(steady, 125, 150, 1)
		assert.Equal(t, []soundRun{{1, 8000}, {3, 4000}, {1, 8000}, {5, 4000}}, d.finish(), text)
	}
}

func TestSoundWithNoTimestampsGoesOnBehindTheSilence(t *testing.T) {
	d := newFixture(t, hwctx.CPU).startMix(plainMix, DropOldest)
	d.push(0, 0, 50, 1)
	d.await(50)
	for range 10 {
		require.NoError(t, d.mics[1].PushBytes(d.f.ctx, chunkOf(2), nil))
	}
	d.push(0, 50, 60, 1)
	assert.Equal(t, []soundRun{{1, 8000}, {3, 1600}}, d.finish())
}

func TestSourcesThatWaitAreLiveIfTheyKeepTime(t *testing.T) {
	d := newFixture(t, hwctx.CPU).startMix(plainMix, Wait)
	d.push(1, 0, 5, 2)
	// Each tenth of a second is one frame, so that the queue has room for a slow machine.
	tenth, began, pushed := bytes.Repeat(chunkOf(1), 5), time.Now(), 0
	for ; d.chunks() < 25; pushed += 5 {
		time.Sleep(time.Until(began.Add(time.Duration(pushed) * chunk)))
		require.NoError(t, d.mics[0].PushBytes(d.f.ctx, tenth, nil))
	}
	d.await(pushed)
	d.push(1, pushed, pushed+5, 4)
	d.push(0, pushed, pushed+5, 1)
	assert.Equal(t, []soundRun{{3, 800}, {1, (pushed - 5) * chunkSamples}, {5, 800}}, d.finish())
}

func TestAFileIsMixedByTheClockWhileAMicrophoneStalls(t *testing.T) {
	testenv.Long(t)
	began := time.Now()
	d := newFixture(t, hwctx.CPU).startMix(plainMix+":duration=first", DropOldest, lavfi("aevalsrc=1/32768:s=8000"))
	d.push(0, 0, 5, 2)
	d.await(40)
	assert.Less(t, time.Duration(d.chunks()-10)*chunk, time.Since(began))
	d.push(0, 1000, 1005, 4)
	assert.Equal(t, []soundRun{{3, 800}, {1, 995 * chunkSamples}, {5, 800}}, d.finish())
}

func TestAstreamselectIgnoresAHiddenSource(t *testing.T) {
	d := newFixture(t, hwctx.CPU).startMix("[0][1]astreamselect=map=1", Wait)
	d.push(1, 0, 200, 2)
	d.await(200)
	d.push(0, 0, 210, 1)
	require.NoError(t, d.SetOptions("astreamselect", graph.Set("map", 0)))
	d.push(0, 210, 300, 1)
	assert.Equal(t, []soundRun{{2, 32000}, {1, 16000}}, d.finish())
}

func TestAStalledMicrophoneThatAlsoHasATrackOfItsOwn(t *testing.T) {
	for _, text := range []string{"[0:a][1:a]amix[mix];[1]anull[own]", "[1:a]asplit[a][own];[0:a][a]amix[mix]"} {
		f := newFixture(t, hwctx.CPU)
		config := SourceConfig{Format: monoSound, WhenFull: DropOldest}
		d := &mixDesk{f: f, mics: []*Source{NewSource(config), NewSource(config)}}
		mix, own := f.newWatcher(), f.newWatcher()
		job := pushedJob(Output{Streams: []string{"[own]"}, Frames: own.output("").Frames}, d.mics...)
		job.Graphs, job.Outputs = []string{text}, append(job.Outputs, Output{Streams: []string{"[mix]"}, Frames: mix.output("").Frames})
		d.Pipeline, d.wait = f.start(job)
		d.push(1, 0, 5, 2)
		d.push(0, 0, 50, 1)
		f.await(func() bool { return time.Duration(mix.soundTime.Load()) == time.Second }, "the mix")
		d.push(1, 50, 55, 2)
		d.finish()
		assert.Equal(t, 55*chunk, time.Duration(own.soundTime.Load()), text)
	}
}

// The second microphone is a network stream, whose sender falls silent and keeps the connection.
func TestAMixGoesOnWhileANetworkStreamStalls(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	done := make(chan struct{})
	var server sync.WaitGroup
	defer server.Wait()
	defer close(done)
	server.Go(func() {
		connection, err := listener.Accept()
		if !assert.NoError(t, err) {
			return
		}
		defer connection.Close()
		_, err = connection.Write(bytes.Repeat(chunkOf(2), burst/chunkSamples))
		assert.NoError(t, err)
		<-done
	})
	stream := Input{URL: "tcp://" + listener.Addr().String(), Format: "s16le", Options: Options{"sample_rate": "8000", "probesize": "32"}}
	d := f.startMix(plainMix+":duration=first", DropOldest, stream)
	d.push(0, 0, 100, 1)
	d.await(100)
	d.Stop()
	assert.Equal(t, []soundRun{{3, burst}, {1, 100*chunkSamples - burst}}, d.finish())
}
