package main

import (
	"bytes"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/standin"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

// usePortal hides the X server from recorders, and puts a stand-in portal in its place.
func (d *desktop) usePortal(config standin.PortalConfig) *standin.Portal {
	session, err := standin.StartSession()
	require.NoError(d.t, err)
	d.t.Cleanup(session.Close)
	config.Sources, config.CursorModes = standin.Monitor|standin.Window, standin.Hidden|standin.Embedded
	portal, err := session.StartPortal(config)
	require.NoError(d.t, err)
	d.t.Cleanup(portal.Close)
	d.env = session.Env()
	return portal
}

func (d *desktop) share() *standin.Portal {
	return d.usePortal(standin.PortalConfig{Screen: standin.Mirror{Display: d.Display}, HasShortcuts: true})
}

func newWaylandDesktop(t *testing.T, script string, terminalOptions ...string) *desktop {
	d := newDesktop(t, script, terminalOptions...)
	d.share()
	return d
}

func TestTypingThroughThePortal(t *testing.T) {
	t.Parallel()
	checkTyping(t, newWaylandDesktop, 5*time.Second, 2, 700*time.Millisecond)
}

func TestMinuteOfTypingThroughThePortal(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	checkTyping(t, newWaylandDesktop, time.Minute, 8, 4*time.Second)
}

func TestPicturesWithNoDamageAreHardlyCaptured(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":")
	d.usePortal(standin.PortalConfig{Screen: standin.Mirror{Display: d.Display, Restless: true}})
	p := d.record("--duration 1s out.mp4")
	p.succeed()
	assert.LessOrEqual(t, p.reportedCount("captured"), 6)
	assert.Contains(t, decode(t, p.path("out.mp4"))[0].inked(), cell{100/cellHeight + 1, 100/cellWidth + 1}, "the cursor")
}

func TestRevocationFinishesTheFile(t *testing.T) {
	t.Parallel()
	for cause, revoke := range map[string]func(*standin.Portal){
		"the permission was revoked": func(p *standin.Portal) { assert.NoError(t, p.Revoke()) },
		"the stream has ended":       (*standin.Portal).EndStreams,
	} {
		d := newDesktop(t, editor(cell{1, 1}))
		portal := d.share()
		p := d.record("--cursor=false --audio lavfi:sine out.mp4")
		d.press('a')
		revoke(portal)
		p.fail("screenrecorder: the desktop no longer shares the screen: " + cause)
		assert.Len(t, editsIn(decode(t, p.path("out.mp4"))), 1)
		file := testmedia.Probe(t, p.path("out.mp4"))
		assert.InDelta(t, p.reportedSeconds("length"), file.First("video").Duration, 0.1)
		assert.InDelta(t, p.reportedSeconds("length"), file.First("audio").Duration, syncSlack.Seconds())
	}
}

func TestRevocationInAPauseFinishesTheFile(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":", "-bg", "#E02040")
	portal := d.share()
	p := d.record("out.mp4")
	p.signal(pauseSignal, "INFO paused")
	require.NoError(t, portal.Revoke())
	p.fail("the desktop no longer shares the screen: the permission was revoked")
	assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
}

// resizable is a white window, which takes each size that is sent to it.
type resizable chan image.Point

func (sizes resizable) Cast(ctx context.Context, session *standin.Session, _ standin.Selection, ready func(uint32)) error {
	format := standin.Format{Pixel: standin.BGRA, Size: image.Pt(width, height), Bytes: 4 * width * height}
	producer, err := session.NewProducer(format, standin.MemFd)
	if err != nil {
		return err
	}
	defer producer.Close()
	ready(producer.Node)
	for white := (standin.Buffer{Pixels: bytes.Repeat([]byte{255}, format.Bytes)}); err == nil; err = producer.Send(ctx, white) {
		select {
		case format.Size = <-sizes:
			producer.Reformat(format)
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil
		}
	}
	return err
}

func TestResizedWindowIsFitted(t *testing.T) {
	t.Parallel()
	d, sizes := &desktop{t: t}, make(resizable)
	d.usePortal(standin.PortalConfig{Screen: sizes})
	p := d.record("--window --camera lavfi:color=black --camera-key none --camera-size 0.1 out.mp4")
	sizes <- image.Pt(width/4, height/2)
	time.Sleep(2 * keyGap)
	p.stop()
	shots := decode(t, p.path("out.mp4"))
	assert.Equal(t, image.Rect(width/4, 0, width*3/4, height), shots[len(shots)-1].brighter(128))
}

// unlit is a screen that sends no picture. Its channel is closed when a consumer has come.
type unlit chan struct{}

func (linked unlit) Cast(ctx context.Context, session *standin.Session, _ standin.Selection, ready func(uint32)) error {
	producer, err := session.NewProducer(standin.Format{Pixel: standin.BGRx, Size: image.Pt(8, 8), Bytes: 256}, standin.MemFd)
	if err != nil {
		return err
	}
	defer producer.Close()
	ready(producer.Node)
	err = producer.Send(ctx, standin.Buffer{})
	close(linked)
	<-ctx.Done()
	return err
}

func TestNoPermissionWritesNothing(t *testing.T) {
	t.Parallel()
	d, existing := &desktop{t: t}, filepath.Join(t.TempDir(), "old.mp4")
	require.NoError(t, os.WriteFile(existing, []byte("precious"), 0o600))

	d.usePortal(standin.PortalConfig{})
	d.launch("out.mp4").refuse("cannot record the screen: no desktop portal offers it")

	d.usePortal(standin.PortalConfig{Screen: make(unlit), Answer: standin.Cancel})
	d.launch("--window out.mp4").refuse("screenrecorder: cannot record the window: permission was refused")
	d.launch("-y %s", existing).refuse("screenrecorder: cannot record the screen: permission was refused")
	d.launch("%s", existing).refuse("exists; -y would replace it")

	portal := d.usePortal(standin.PortalConfig{Screen: make(unlit), Answer: standin.Ignore})
	p := d.launch("-y %s", existing)
	require.Eventually(t, func() bool { _, dialogs := portal.Open(); return dialogs == 1 }, timeout, time.Millisecond)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	p.refuse("cannot record the screen: interrupt")

	linked := make(unlit)
	portal = d.usePortal(standin.PortalConfig{Screen: linked})
	p = d.launch("-y %s", existing)
	<-linked
	require.NoError(t, portal.Revoke())
	p.refuse("cannot record the screen: the permission was revoked")

	kept, err := os.ReadFile(existing)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))
}

func TestChoiceOfX11OrThePortal(t *testing.T) {
	t.Parallel()
	d, xwayland := newDesktop(t, ":", "-bg", "#E02040"), xvfb.StartXwayland(t, "-rootless")
	portal := d.share()
	session := d.env
	for _, each := range []struct {
		display, flags string
		usesPortal     bool
	}{
		{xwayland.Display, "", true},
		{filepath.Join(t.TempDir(), "none:0"), "", true},
		{d.Display, "", false},
		{d.Display, "--capture portal", true},
		{d.Display, "--window", true},
	} {
		d.env = slices.Concat(session, []string{"DISPLAY=" + each.display})
		p := d.launch(each.flags + " --region 101x51+379+261 --duration 0.05s out.mp4")
		p.succeed()
		assert.Equal(t, each.usesPortal, strings.Contains(p.log(), "asking the desktop portal"), "%+v", each)
		assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
	}
	assert.Equal(t, standin.Selection{Sources: standin.Window, CursorMode: standin.Embedded}, portal.Selection())
	sessions, _ := portal.Open()
	assert.Zero(t, sessions, "the permission is given back")

	d.launch("--capture x11 --display %s out.mp4", xwayland.Display).refuse("cannot see the desktop; leave out --capture x11")
	d.launch("--display rubbish out.mp4").refuse("cannot open display rubbish")
}
