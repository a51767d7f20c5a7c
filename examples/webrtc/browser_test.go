package main

import (
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/chromium"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

// These are the colours of two places in a picture that one source fills.
const (
	screenAndSubject = "[colorAt(0.05, 0.5), colorAt(0.5, 0.5)]"
	keyedHost        = `["blue","red"]`
	plainGuest       = `["green","magenta"]`
	keyedGuest       = `["blue","magenta"]`
)

// startBrowser returns a browser whose camera plays a Y4M file, and in whose pages the functions of testdata/probe.js
// are defined.
func startBrowser(t *testing.T, camera string) *chromium.Browser {
	t.Helper()
	probe, err := os.ReadFile("testdata/probe.js")
	require.NoError(t, err)
	return chromium.Start(t, chromium.Config{
		Flags: []string{
			// With the first it announces no names on the local network. The others are processes that no test needs.
			"--disable-features=WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
			"--window-size=320,320", // which is little to paint
			// WebRTC passes over the loopback interface, and lists interfaces only for a page that may use a camera.
			"--allow-loopback-in-peer-connection", "--use-fake-ui-for-media-stream",
			"--use-fake-device-for-media-stream", "--use-file-for-fake-video-capture=" + camera,
		},
		Script:    string(probe),
		Diagnosis: "[document.body.innerText, window.watching && await received()]",
	})
}

// magentaGuest has a patch of noise, so that a picture takes several packets.
func magentaGuest(t *testing.T) string {
	return testmedia.Make(t, "guest.y4m", "-f lavfi -i color=0x30A038:size=192x108:rate=15,drawbox=64:28:64:80:magenta:fill "+
		"-f lavfi -i color=gray:size=48x108:rate=15,noise=c0s=100:c0f=t -filter_complex overlay=144 -frames:v 4")
}

func TestInChromium(t *testing.T) {
	browser := startBrowser(t, magentaGuest(t))
	clip, picture := greenScreen(t), bluePicture(t)
	startKeyed := func(t *testing.T) *running { return start(t, "--height=108", clip, picture) }

	t.Run("a guest joins, appears, is keyed and leaves", func(t *testing.T) {
		studio := start(t, "--height=180", clip, picture)
		page := browser.Open(t, studio.link(director))
		page.Await(screenAndSubject, keyedHost)
		assert.Equal(t, `["127.0.0.1"]`, page.Run(`[...new Set(watching.remoteDescription.sdp.match(/(?<=a=candidate:(\S+ ){4})\S+/g))]`))
		page.Await("text('#air')", `"Live"`)
		page.Run("var first = watching, decoded = 0; find('#record').click()")
		shows := func(places, colors string) {
			t.Helper()
			page.Await(places, colors)
			page.Run("decoded = (await received()).framesDecoded")
			page.Await("watching === first && (await received()).framesDecoded > decoded + 2", "true")
		}

		const name, caption = `<b>A</b> %{n}':,[x]`, `<i>Live</i> %{pts} \\ ';[y] and as much more as is needed to reach the other side`
		visitor := browser.Open(t, studio.link(guest))
		visitor.Await("await join("+strconv.Quote(name)+")", "")
		shows("[colorAt(0.25, 0.5), colorAt(0.75, 0.5)]", `["red","magenta"]`)
		page.Await("text('.source:last-child h3') === "+strconv.Quote(name), "true")
		studio.await(func(r report) bool { return r.Sources[1].Level > 0.01 }) // the fake microphone beeps

		page.Run("find('[value=cut]').click(); control('featured').click(); find('[value=solo]').click()")
		shows(screenAndSubject, plainGuest)
		page.Run("control('keyed').click()")
		shows(screenAndSubject, keyedGuest)
		if testenv.IsLong() {
			page.Run("enter(control('view'), 'matte')")
			shows(screenAndSubject, `["black","white"]`)
			page.Run("enter(control('view'), 'result'); enter(control('color'), '<b>green</b>[x];[x]hflip')")
			page.Await("[text('#alert').includes('<b>green</b>[x];[x]hflip'), control('color').value]", `[true,"auto"]`)
			page.Run("find('[value=fade]').click(); find('[value=pip]').click()")
			shows("[colorAt(0.5, 0.5), colorAt(0.855, 0.83)]", `["magenta","red"]`)
		}
		page.Run("enter(find('#caption'), " + strconv.Quote(caption) + "); find('#show').click()")
		shows("colorAt(0.5, 0.889)", `"white"`)
		assert.Equal(t, caption, studio.report().Caption)
		for _, each := range []*chromium.Tab{page, visitor} {
			assert.Equal(t, "[null,[]]", each.Run("[find('h1 b, h3 b, i'), unlabelled()]"))
		}
		page.Await("['#frame-rate', '#bit-rate', '#latency'].every((figure) => text(figure) > 0)", "true")
		page.Await("(await received('audio')).packetsReceived > 10", "true")

		visitor.Run("find('#leave').click()")
		shows(screenAndSubject, keyedHost)
		page.Await("find('#nobody').hidden", "false")
		page.Run("find('#record').click()")
		page.Await("text('#recorded').startsWith('Saved')", "true")
		visitor.Close()
		page.Close()

		file := filepath.Join(studio.recordings, studio.report().Recording.File)
		assert.Equal(t, []string{"h264", "aac"}, testmedia.Probe(t, file).Codecs())
		middles := slices.Collect(slices.Chunk(testmedia.FFmpeg(t, "-i %s -vf crop=2:2,scale=1:1 -f rawvideo -pix_fmt rgb24 -", file), 3))
		assert.True(t, slices.ContainsFunc(middles, func(rgb []byte) bool { return rgb[0] > 200 && rgb[1] < 50 && rgb[2] > 200 }), "the guest is in it")
		assert.Less(t, middles[len(middles)-1][2], uint8(50), "and has left by its end")
	})

	t.Run("each codec is decoded, and the director removes a guest", func(t *testing.T) {
		studio := startKeyed(t)
		studio.command(http.MethodPatch, "api/studio", `{"transition": "cut"}`)
		visitor := browser.Open(t, studio.link(guest))
		codecs := []string{`"video/H264"`, `"video/VP8"`, `"video/VP9"`, `"video/AV1"`}
		if !testenv.IsLong() {
			codecs = codecs[:1]
		}
		for _, codec := range codecs {
			visitor.Await("codec = "+codec+"; await join('Ada')", "")
			visitor.Await("[(await sent()).codec, text('#signal'), colorAt(0.75, 0.5)]", `[`+codec+`,"","magenta"]`)
			if codec == `"video/H264"` { // which is what the probe can spoil
				visitor.Run("var before = await sent(); damage = 'sendonly'")
				visitor.Await("(await sent()).pliCount > before.pliCount", "true")
			}
			joined := studio.report().Sources[1]
			assert.True(t, joined.HasPicture)
			studio.command(http.MethodDelete, "api/sources/"+strconv.Itoa(joined.ID), "")
			visitor.Await("text('#alert').includes('no longer on air')", "true")
			studio.await(func(r report) bool { return len(r.Sources) == 1 && r.Viewers == 0 })
		}
		visitor.Close()
	})

	t.Run("a viewer's keyframe request is answered", func(t *testing.T) {
		studio := startKeyed(t)
		page := browser.Open(t, studio.link(viewer))
		page.Await("(await received()).framesDecoded > 15", "true")
		page.Run("var before = await received(); damage = 'recvonly'")
		page.Await("(await received()).pliCount > before.pliCount", "true")
		page.Await("(await received()).keyFramesDecoded > before.keyFramesDecoded", "true")
		studio.stop()
		page.Await("text('#signal').includes('Trying again')", "true")
		page.Close()
	})

	t.Run("an idle screen of an odd size reaches a viewer, and so does a change", func(t *testing.T) {
		// The display's number is free only in this network, so its socket stays out of the file system.
		screen, err := xvfb.Start(321, 241, 24, "-nolisten", "unix")
		require.NoError(t, err)
		t.Cleanup(func() { screen.Close() })
		t.Setenv("DISPLAY", screen.Display)
		page := browser.Open(t, start(t, "--screen", "-i", "draw_mouse=0").link(viewer))
		page.Await("[colorAt(0.5, 0.5), find('video').videoWidth, find('video').videoHeight]", `["black",320,240]`)

		xterm := exec.CommandContext(t.Context(), "xterm", "-bg", "red", "-geometry", "80x24+0+0", "-e", "cat")
		require.NoError(t, xterm.Start())
		t.Cleanup(func() { _ = xterm.Wait() })
		page.Await("colorAt(0.5, 0.5)", `"red"`)
		page.Close()
	})

	t.Run("other pages cannot get in", func(t *testing.T) {
		testenv.Long(t)
		studio := startKeyed(t)
		page := browser.Open(t, studio.address)
		page.Await("[text('#alert').includes('the whole link'), find('main').inert]", "[true,true]")

		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><iframe onload="window.loaded = true" src="`+studio.link(director)+`"></iframe>`)
		}))
		defer other.Close()
		page.Visit(other.URL)
		page.Await("loaded", "true")
		assert.Equal(t, `"TypeError"`, page.Run("await fetch('"+studio.address+"whep', {method: 'POST'}).catch((error) => error.name)"))
		assert.NotContains(t, string(page.Call("Page.getFrameTree", nil).FrameTree), `"url":"`+studio.address)
		page.Close()
	})

	t.Run("a guest who vanishes or never connects is dropped", func(t *testing.T) {
		testenv.Long(t)
		studio := startKeyed(t)
		doomed := startBrowser(t, magentaGuest(t))
		doomed.Open(t, studio.link(guest)).Await("await join('Ada')", "")
		studio.await(func(r report) bool { return len(r.Sources) == 2 && r.Sources[1].HasPicture && r.Viewers == 1 })
		doomed.Kill()
		status, _, _ := studio.request(viewer, http.MethodPost, "whep", offer(t, h264("42e01f")))
		require.Equal(t, http.StatusCreated, status)
		studio.await(func(r report) bool { return len(r.Sources) == 1 && r.Viewers == 0 })
	})
}

// drawnGuest is the presenter in another jacket, a hat and glasses.
func drawnGuest(t *testing.T) string {
	picture := image.NewRGBA(image.Rect(0, 0, 640, 360))
	c := canvasOn(picture)
	drawScreenAndBody(c)
	c.fill(box(-32.3, 67.7, 32.3, 130, 19).without(ellipse(0, 62, 7, 14)), shaded(0x4F7DF0, 0x27409A))
	drawHead(c, 0)
	c.fill(ellipse(0, 33, 20.5, 20).without(box(-30, 32, 30, 60, 0)), shaded(0xC9A0F0, 0x9668CC))
	c.fill(stroke(-18, 31, 18, 31, 3.2), flat(0x8455BD))
	for _, x := range []float64{-5.6, 5.6} {
		c.fill(ellipse(x, 42.6, 5.2, 4.4).without(ellipse(x, 42.6, 4.5, 3.7)), flat(0x20222C))
	}
	raw := filepath.Join(t.TempDir(), "guest.rgba")
	require.NoError(t, os.WriteFile(raw, slices.Repeat(picture.Pix, 2), 0o666))
	return testmedia.Make(t, "guest.y4m", "-f rawvideo -pix_fmt rgba -s 640x360 -r 10 -i %s -pix_fmt yuv420p", raw)
}

// `go test -artifacts` keeps this test's screenshots.
func TestThePagesFitADesktopAndAPhone(t *testing.T) {
	testenv.Long(t)
	browser := startBrowser(t, drawnGuest(t))
	studio := start(t, "--height=540")
	look := func(page *chromium.Tab, name string) {
		for _, size := range [][2]int{{390, 844}, {1440, 900}} {
			page.Resize(size[0], size[1])
			assert.Equal(t, "true", page.Run("document.documentElement.scrollWidth <= document.documentElement.clientWidth"), "%s at %v", name, size)
			page.Screenshot(name + "-" + strconv.Itoa(size[0]))
		}
	}
	page := browser.Open(t, studio.link(director))
	page.Await("text('#latency') > 0", "true")
	look(page, "studio-alone")

	visitor := browser.Open(t, studio.link(guest))
	visitor.Await("find('#preview').currentTime > 0", "true")
	look(visitor, "guest")
	visitor.Run("await join('Ada Lovelace')")
	studio.await(func(r report) bool { return len(r.Sources) == 2 && r.Sources[1].HasPicture })
	visitor.Await("(await received()).framesDecoded > 30", "true")
	look(visitor, "guest-on-air")

	visitor.Resize(320, 320) // which leaves more of the machine to the studio
	page.Run("control('keyed').click(); find('#record').click()")
	studio.await(func(r report) bool { return r.Recording.Seconds > 5 })
	look(page, "studio")
	page.Run("find('[value=pip]').click(); find('summary').click()")
	studio.await(func(r report) bool { return r.Recording.Seconds > 10 && r.Layout == pictureInPicture })
	look(page, "studio-pip")
	studio.stop()
	page.Await("text('#air')", `"Offline"`)
	look(page, "studio-offline")
}
