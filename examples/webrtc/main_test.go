package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

func TestMain(m *testing.M) { loopback.Main(m) }

// These are the colours of two places in the keyed picture.
const (
	screenAndSubject = "[colorAt(0.05, 0.5), colorAt(0.5, 0.5)]"
	keyed            = `["blue","red"]`
	matte            = `["black","white"]`
)

// greenScreen is a red subject, in a clip so short that it must loop.
func greenScreen(t *testing.T) string {
	return testmedia.Make(t, "it's [a] <b>talk.mp4",
		"-f lavfi -i color=0x30A038:size=384x216:rate=15,drawbox=128:54:128:162:red:fill -f lavfi -i sine -t 0.4")
}

func bluePicture(t *testing.T) string {
	return testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=301x301 -frames:v 1")
}

// start runs the program until stop is called or the test ends.
func start(t *testing.T, arguments ...string) (link string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, append([]string{"--listen=127.0.0.1:0"}, arguments...), stdout)
		stdout.CloseWithError(err)
		ended <- err
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-ended)
		assert.NotRegexp(t, `\(\*Pipeline\)\.(Run|Close)`, workers())
		assertNoWork(t)
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	return strings.Fields(line)[1], stop
}

// workers returns the stacks of the goroutines that belong to a pipeline.
func workers() string {
	var all, ours strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&all, 2)
	for stack := range strings.SplitAfterSeq(all.String(), "\n\n") {
		if strings.Contains(stack, "gofilter/pipeline.") {
			ours.WriteString(stack)
		}
	}
	return ours.String()
}

// assertNoWork waits, because a goroutine is still listed for a moment after it has reported its end.
// It gives up long before a silent viewer's pipeline would stop by itself.
func assertNoWork(t *testing.T) {
	t.Helper()
	assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.Empty(c, workers()) }, viewerTimeout/4, 10*time.Millisecond)
}

func awaitRest(t *testing.T, source string) {
	t.Helper()
	require.Eventually(t, func() bool { return workers() == "" && !testenv.IsOpen(source) }, deadline, 20*time.Millisecond)
}

func TestInChromium(t *testing.T) {
	browser := startBrowser(t)
	clip, picture := greenScreen(t), bluePicture(t)
	startKeyed := func(t *testing.T) (string, func()) { return start(t, "--height=108", clip, picture) }

	t.Run("viewers share the picture and the controls, and work lasts as long as they do", func(t *testing.T) {
		link, _ := startKeyed(t)
		assert.False(t, testenv.IsOpen(clip), "before the first viewer")
		assertNoWork(t)
		first := browser.Open(t, link)
		first.Await("field('color') !== undefined", "true")
		first.Await(screenAndSubject, keyed)
		first.Await("(await received()).framesDecoded > 15", "true")
		assert.True(t, workers() != "" && testenv.IsOpen(clip))
		assert.Equal(t, `["127.0.0.1"]`, first.Run(`[...new Set(peer.remoteDescription.sdp.match(/(?<=a=candidate:(\S+ ){4})\S+/g))]`))

		second := browser.Open(t, link)
		second.Await(screenAndSubject, keyed)
		second.Run("move('left', field('left').max)")
		first.Await(screenAndSubject, `["blue","blue"]`)
		first.Await("field('left').value", `"192"`)

		first.Close()
		second.Run("move('left', 0); move('view', 'matte')")
		second.Await(screenAndSubject, matte)
		second.Close()
		awaitRest(t, clip)

		later := browser.Open(t, link)
		later.Await(screenAndSubject, matte)
		later.Await("field('view').value", `"matte"`)
		later.Visit("about:blank")
		awaitRest(t, clip)
	})

	t.Run("a keyframe request is answered", func(t *testing.T) {
		link, _ := startKeyed(t)
		page := browser.Open(t, link)
		page.Await("(await received()).framesDecoded > 15", "true")
		page.Run("var before = await received(); damage = true")
		page.Await("(await received()).pliCount > before.pliCount", "true")
		page.Await("(await received()).keyFramesDecoded > before.keyFramesDecoded", "true")
		page.Close()
	})

	t.Run("text stays text", func(t *testing.T) {
		link, _ := startKeyed(t)
		page := browser.Open(t, link)
		page.Await("field('color') !== undefined", "true")
		const text = "<b>green</b>[x];[x]hflip"
		page.Run("var before = field('color').value; move('color', '" + text + "')")
		page.Await("message().includes('"+text+"')", "true")
		assert.Equal(t, "[true,null]", page.Run("[field('color').value === before, document.querySelector('b')]"))
		page.Close()
	})

	t.Run("the page waits for a source that is missing", func(t *testing.T) {
		link, stop := startKeyed(t)
		require.NoError(t, os.Rename(clip, clip+".away"))
		page := browser.Open(t, link)
		page.Await("message().includes('<b>talk.mp4')", "true")
		require.NoError(t, os.Rename(clip+".away", clip))
		page.Await("[colorAt(0.5, 0.5), message()]", `["red",""]`)
		stop()
		page.Await("message() !== ''", "true")
		page.Close()
	})

	t.Run("other pages cannot watch", func(t *testing.T) {
		link, _ := startKeyed(t)
		address, _, _ := strings.Cut(link, "#")
		page := browser.Open(t, address)
		page.Await("message().includes('the whole link')", "true")

		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><iframe onload="window.loaded = true" src="`+link+`"></iframe>`)
		}))
		defer other.Close()
		page.Visit(other.URL)
		page.Await("loaded", "true")
		assert.Equal(t, `"TypeError"`, page.Run("await fetch('"+address+"watch', {method: 'POST'}).catch((error) => error.name)"))
		assert.NotContains(t, string(page.Call("Page.getFrameTree", nil).FrameTree), `"url":"`+address)
		assertNoWork(t)
		page.Close()
	})

	t.Run("an idle screen of an odd size reaches a late viewer, and so does a change", func(t *testing.T) {
		// The display's number is free only in this network, so its socket stays out of the file system.
		screen, err := xvfb.Start(321, 241, 24, "-nolisten", "unix")
		require.NoError(t, err)
		t.Cleanup(func() { screen.Close() })
		t.Setenv("DISPLAY", screen.Display)
		link, _ := start(t, "--screen", "-i", "draw_mouse=0")
		first := browser.Open(t, link)
		first.Await("colorAt(0.5, 0.5)", `"black"`)
		second := browser.Open(t, link)
		second.Await("colorAt(0.5, 0.5)", `"black"`)

		xterm := exec.CommandContext(t.Context(), "xterm", "-bg", "red", "-geometry", "80x24+0+0", "-e", "cat")
		require.NoError(t, xterm.Start())
		t.Cleanup(func() { _ = xterm.Wait() })
		first.Await("colorAt(0.5, 0.5)", `"red"`)
		second.Await("colorAt(0.5, 0.5)", `"red"`)
		assert.Equal(t, "0", first.Run("document.forms[0].length"))
		first.Close()
		second.Close()
	})

	t.Run("work stops when a viewer vanishes or never connects", func(t *testing.T) {
		testenv.Long(t)
		link, _ := startKeyed(t)
		doomed := startBrowser(t)
		page := doomed.Open(t, link)
		page.Await("(await received()).framesDecoded > 0", "true")
		offer, err := strconv.Unquote(page.Run("peer.localDescription.sdp"))
		require.NoError(t, err)
		doomed.Kill()
		awaitRest(t, clip)

		address, secret, _ := strings.Cut(link, "#")
		status, _ := post(t, address, "Bearer "+secret, offer)
		require.Equal(t, http.StatusOK, status)
		assert.True(t, testenv.IsOpen(clip))
		awaitRest(t, clip)
	})
}

// post asks to watch, and returns the reply.
func post(t *testing.T, address, authorization, offer string) (status int, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address+"watch", strings.NewReader(offer))
	require.NoError(t, err)
	request.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestBadRequestsStartNothing(t *testing.T) {
	link, _ := start(t, "--height=108", greenScreen(t), bluePicture(t))
	address, secret, _ := strings.Cut(link, "#")
	for _, authorization := range []string{"", "Bearer ", "Bearer " + secret[1:]} {
		status, _ := post(t, address, authorization, "")
		assert.Equal(t, http.StatusForbidden, status)
	}
	for _, offer := range []string{"", "v=0\r\n", strings.Repeat("x", largestOffer+1)} {
		status, _ := post(t, address, "Bearer "+secret, offer)
		assert.Equal(t, http.StatusBadRequest, status)
	}
	assertNoWork(t)
}

func TestABrowserWithoutH264IsToldSo(t *testing.T) {
	loopback.Require(t)
	clip := greenScreen(t)
	link, _ := start(t, "--height=108", clip, bluePicture(t))
	address, secret, _ := strings.Cut(link, "#")

	var media webrtc.MediaEngine
	vp8 := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeVP8, ClockRate: 90000}
	require.NoError(t, media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: vp8, PayloadType: 96}, webrtc.RTPCodecTypeVideo))
	peer, err := webrtc.NewAPI(webrtc.WithMediaEngine(&media)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	defer peer.Close()
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	require.NoError(t, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(t, err)

	status, text := post(t, address, "Bearer "+secret, offer.SDP)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, text, "cannot send H.264 to this browser")
	assert.False(t, testenv.IsOpen(clip))
	assertNoWork(t)
}

func TestTheDefaultAddressIsLoopback(t *testing.T) {
	_, address, err := parse([]string{"camera", "background"}, io.Discard)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:8080", address)
}

func TestMistakesAreNamedAtTheStart(t *testing.T) {
	t.Setenv("DISPLAY", "")
	clip, picture := greenScreen(t), bluePicture(t)
	for want, arguments := range map[string][]string{
		"give a camera":      {clip},
		"DISPLAY is not set": {"--screen"},
		"must be even":       {"--height=481", clip, picture},
		"nowhere.png":        {clip, "nowhere.png"},
		"framerat":           {"-i", "framerat=5", clip, picture},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		assert.ErrorContains(t, run(ctx, append(arguments, "--listen=127.0.0.1:0"), io.Discard), want)
		cancel()
	}
}
