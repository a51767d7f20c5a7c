package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"image"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) { loopback.Main(m) }

// deadline is generous, since it passes only when a test fails.
const deadline = 90 * time.Second

// greenScreen is a red subject, in a clip so short that it must loop.
func greenScreen(t *testing.T) string {
	return testmedia.Make(t, "it's [a] <b>talk.mp4", "-f lavfi -i color=0x30A038:size=192x108:rate=15,drawbox=64:28:64:80:red:fill -f lavfi -i sine -t 0.4")
}

func bluePicture(t *testing.T) string {
	return testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=301x301 -frames:v 1")
}

// running is the program, until stop is called or the test ends.
type running struct {
	t                   *testing.T
	address, recordings string
	secrets             map[role]string
	stop                func()
}

func start(t *testing.T, arguments ...string) *running {
	t.Helper()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	r := &running{t: t, recordings: filepath.Join(t.TempDir(), "100%d takes")}
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, append([]string{"--listen=127.0.0.1:0", "--recordings", r.recordings}, arguments...), stdout)
		stdout.CloseWithError(err)
		ended <- err
	}()
	r.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-ended)
		// A goroutine is still listed for a moment after it has reported its end.
		assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.Empty(c, workers()) }, peerTimeout/2, 10*time.Millisecond)
	})
	t.Cleanup(r.stop)
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	address, secret, _ := strings.Cut(strings.Fields(line)[1], "#")
	r.address, r.secrets = address, map[role]string{director: secret}
	state := r.report()
	r.secrets[guest], r.secrets[viewer] = state.GuestSecret, state.ViewerSecret
	return r
}

// workers returns the stacks of the goroutines that belong to the library or to a connection.
func workers() string {
	var all, ours strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&all, 2)
	for stack := range strings.SplitAfterSeq(all.String(), "\n\n") {
		if strings.Contains(stack, "gofilter/pipeline") || strings.Contains(stack, "gofilter/compose") || strings.Contains(stack, "github.com/pion/") {
			ours.WriteString(stack)
		}
	}
	return ours.String()
}

func (r *running) link(as role) string {
	return r.address + map[role]string{viewer: "watch.html", guest: "guest.html"}[as] + "#" + r.secrets[as]
}

// request sends a body that is SDP if it looks like it.
func (r *running) request(as role, method, path, body string) (status int, text string, header http.Header) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.address+strings.TrimPrefix(path, "/"), strings.NewReader(body))
	require.NoError(r.t, err)
	request.Header.Set("Authorization", "Bearer "+r.secrets[as])
	if strings.HasPrefix(body, "v=") {
		request.Header.Set("Content-Type", "application/sdp")
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(reply), response.Header
}

func (r *running) command(method, path, body string) (state report) {
	r.t.Helper()
	status, text, _ := r.request(director, method, path, body)
	require.Equal(r.t, http.StatusOK, status, text)
	require.NoError(r.t, json.Unmarshal([]byte(text), &state))
	return state
}

func (r *running) report() report { return r.command(http.MethodGet, "api/studio", "") }

func (r *running) await(holds func(report) bool) {
	r.t.Helper()
	for end := time.Now().Add(deadline); !holds(r.report()); time.Sleep(20 * time.Millisecond) {
		require.True(r.t, time.Now().Before(end), "%+v", r.report())
	}
}

// offer is that of a peer who will never connect.
func offer(t *testing.T, codec webrtc.RTPCodecCapability) string {
	t.Helper()
	var media webrtc.MediaEngine
	require.NoError(t, media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: codec, PayloadType: 96}, webrtc.RTPCodecTypeVideo))
	peer, err := webrtc.NewAPI(webrtc.WithMediaEngine(&media)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	defer peer.Close()
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo)
	require.NoError(t, err)
	description, err := peer.CreateOffer(nil)
	require.NoError(t, err)
	return description.SDP
}

func TestRequestsAreChecked(t *testing.T) {
	studio := start(t, "--height=108", "--guests=1")
	const stranger = role(-1)
	good, vp8 := offer(t, h264("42e01f")), offer(t, webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeVP8, ClockRate: 90_000})
	hevc := offer(t, webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeH265, ClockRate: 90_000})
	before := studio.report()
	for _, c := range []struct {
		as            role
		request, body string
		status        int
		reason        string
	}{
		{stranger, "POST whep", good, 401, "whole link"},
		{stranger, "POST whip", good, 401, "whole link"},
		{viewer, "POST whip", good, 403, "does not allow"},
		{guest, "GET api/studio", "", 403, "does not allow"},
		{guest, "PATCH api/studio", `{"caption": "mine"}`, 403, "does not allow"},
		{guest, "PATCH api/sources/1", `{"muted": true}`, 403, "does not allow"},
		{guest, "DELETE api/sources/1", "", 403, "does not allow"},
		{guest, "PUT api/recording", "", 403, "does not allow"},
		{guest, "POST whip", "{}", 415, "application/sdp"},
		{guest, "POST whip", "v=0\r\n", 400, "cannot take the offer"},
		{guest, "POST whip", good + strings.Repeat("x", largestBody), 413, "too large"},
		{guest, "POST whip", hevc, 400, "none of H.264"},
		{guest, "POST whip?name=" + strings.Repeat("x", longestName+1), good, 400, "at most 40"},
		{guest, "GET whip", "", 204, ""},
		{guest, "PATCH whip/1", "", 405, ""},
		{guest, "DELETE whip/1", "", 404, "no such session"},
		{viewer, "POST whep", vp8, 400, "cannot send H.264"},
		{director, "PATCH api/studio", `{"caption": "new", "layout": "mosaic"}`, 400, "mosaic"},
		{director, "PATCH api/studio", `{"caption": "` + strings.Repeat("x", longestCaption+1) + `"}`, 400, "at most 120"},
		{director, "PATCH api/sources/1", `{"muted": true, "gain": 5}`, 400, "not a gain"},
		{director, "PATCH api/sources/1", `{"keyed": false, "key": {"black": "2"}}`, 400, "black"},
		{director, "PATCH api/sources/1", `{"key": {"enable": "0"}}`, 400, "no option"},
		{director, "PATCH api/sources/2", `{}`, 400, "has left"},
		{director, "DELETE api/sources/1", "", 400, "host cannot be removed"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		status, text, _ := studio.request(c.as, method, path, c.body)
		assert.Equal(t, c.status, status, c.request)
		assert.Contains(t, text, c.reason, c.request)
	}
	after := studio.report()
	assert.Equal(t, before.direction, after.direction)
	assert.Equal(t, before.Sources[0].treatment, after.Sources[0].treatment)
	assert.Zero(t, after.Viewers)

	status, answer, header := studio.request(guest, http.MethodPost, "whip", good)
	require.Equal(t, http.StatusCreated, status, answer)
	assert.Equal(t, "application/sdp", header.Get("Content-Type"))
	assert.Contains(t, answer, "a=ice-lite")
	assert.Contains(t, answer, "a=recvonly")
	status, _, _ = studio.request(guest, http.MethodPost, "whip", good)
	assert.Equal(t, http.StatusServiceUnavailable, status, "the only place is taken")
	status, _, _ = studio.request(guest, http.MethodDelete, header.Get("Location"), "")
	assert.Equal(t, http.StatusOK, status)
	status, _, _ = studio.request(guest, http.MethodPost, "whip", good)
	assert.Equal(t, http.StatusCreated, status, "and is free again")
}

func TestThePresenterIsKeyedAndRecordedUntilTheEnd(t *testing.T) {
	studio := start(t, "--height=108")
	require.NoError(t, os.WriteFile(studio.recordings, nil, 0o666))
	status, text, _ := studio.request(director, http.MethodPut, "api/recording", "")
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, text, "not a directory")
	require.NoError(t, os.Remove(studio.recordings))

	studio.await(func(r report) bool { return r.Sources[0].HasPicture })
	file := filepath.Join(studio.recordings, studio.command(http.MethodPut, "api/recording", "").Recording.File)
	require.Eventually(t, func() bool {
		written, _ := os.ReadFile(file)
		return strings.Count(string(written), "moof") >= 2 // the first fragment is whole, and would outlast a crash
	}, deadline, 20*time.Millisecond)
	studio.stop()

	assert.Equal(t, []string{"h264", "aac"}, testmedia.Probe(t, file).Codecs())
	pixels := testmedia.Pixels(t, file, "rgb24")
	at := func(x, y int) []byte { return pixels[3*(192*y+x):][:3] }
	assert.Greater(t, at(20, 10)[2], at(20, 10)[1]+20, "the sky is blue, where the screen was green")
	assert.Greater(t, at(96, 48)[0], at(96, 48)[2]+40, "the face is warm")
}

func TestGainAndMuteAreHeardOverALoopedBackground(t *testing.T) {
	testenv.Long(t)
	blinking := testmedia.Make(t, "blinking.mp4", "-f lavfi -i color=blue:size=64x36:rate=5,drawbox=c=white:t=fill:enable=n -f lavfi -i sine=2000 -t 0.4")
	studio := start(t, "--height=108", greenScreen(t), blinking)
	file := filepath.Join(studio.recordings, studio.command(http.MethodPut, "api/recording", "").Recording.File)
	hears := func(want float64) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			const latest = 24_000 * 2
			sound, _ := exec.Command("ffmpeg", testmedia.Words("-i %s -ac 1 -f s16le -", file)...).Output()
			require.Greater(c, len(sound), latest)
			var power float64
			for sample := range slices.Chunk(sound[len(sound)-latest:], 2) {
				power += math.Pow(float64(int16(binary.LittleEndian.Uint16(sample)))/(1<<15), 2) / (latest / 2)
			}
			assert.InDelta(c, want, math.Sqrt(power), want/10+0.001)
		}, deadline, 200*time.Millisecond)
	}
	const tone = 0.125 / math.Sqrt2 // the root mean square of lavfi's sine
	hears(tone)
	studio.command(http.MethodPatch, "api/sources/1", `{"gain": 3}`)
	hears(3 * tone)
	studio.command(http.MethodPatch, "api/sources/1", `{"muted": true}`)
	hears(0)
	studio.command(http.MethodDelete, "api/recording", "")

	var whites []bool
	for _, red := range testmedia.FFmpeg(t, "-i %s -vf crop=2:2:8:8,scale=1:1,format=gbrp,extractplanes=r -f rawvideo -", file) {
		whites = append(whites, red > 128)
	}
	assert.Greater(t, len(slices.Compact(whites)), 4, "the background has blinked more than once")
}

func TestTilesKeepTheirShapeAndDoNotOverlap(t *testing.T) {
	for _, area := range []image.Rectangle{image.Rect(40, 40, 1240, 680), image.Rect(40, 40, 1240, 580), image.Rect(0, 0, 700, 1200)} {
		for count := 2; count <= 12; count++ {
			places := tiles(area, image.Pt(16, 9), 20, make([]compose.Layer, count))
			for i, place := range places {
				assert.True(t, place.Rect.In(area), "%d in %v: %v", count, area, place.Rect)
				assert.InDelta(t, place.Rect.Dx()*9/16, place.Rect.Dy(), 3, "%d in %v: %v", count, area, place.Rect)
				assert.False(t, slices.ContainsFunc(places[:i], func(other compose.Layer) bool { return other.Rect.Overlaps(place.Rect) }))
			}
		}
	}
}

func TestARecordingGetsAnUnusedName(t *testing.T) {
	folder, at := t.TempDir(), time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"studio-2030-01-02-030405.mp4", "studio-2030-01-02-030405-2.mp4", "studio-2030-01-02-030405-3.mp4"} {
		require.Equal(t, filepath.Join(folder, want), unusedPath(folder, at))
		require.NoError(t, os.WriteFile(filepath.Join(folder, want), nil, 0o666))
	}
}

func TestTheDefaultAddressIsLoopback(t *testing.T) {
	c, err := parse(nil, io.Discard)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:8080", c.address)
}

func TestMistakesAreNamedAtTheStart(t *testing.T) {
	t.Setenv("DISPLAY", "")
	picture := bluePicture(t)
	for want, arguments := range map[string][]string{
		"give a camera":      {picture},
		"DISPLAY is not set": {"--screen"},
		"must be even":       {"--height=481"},
		"-i needs a camera":  {"-i", "framerate=5"},
		"nowhere.png":        {picture, "nowhere.png"},
		"nowhere.mp4":        {"nowhere.mp4", picture},
		"framerat":           {"-i", "framerat=5", picture, picture},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		assert.ErrorContains(t, run(ctx, append([]string{"--listen=127.0.0.1:0", "--height=108"}, arguments...), io.Discard), want)
		cancel()
	}
}
