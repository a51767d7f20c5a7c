package portal

import (
	"context"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/standin"
)

const node = 77

type blank struct{}

func (blank) Cast(_ context.Context, _ *standin.Session, _ standin.Selection, ready func(uint32)) error {
	ready(node)
	return nil
}

func newSession(t *testing.T) *standin.Session {
	session, err := standin.StartSession()
	require.NoError(t, err)
	t.Cleanup(session.Close)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", session.BusAddress())
	return session
}

func newPortal(t *testing.T, config standin.PortalConfig) *standin.Portal {
	portal, err := newSession(t).StartPortal(config)
	require.NoError(t, err)
	t.Cleanup(portal.Close)
	return portal
}

func openCast(t *testing.T, cursor bool) *Cast {
	c, err := OpenCast(t.Context(), Monitor, cursor)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	require.NoError(t, c.Remote.Close())
	return c
}

func assertNothingOpen(t *testing.T, portal *standin.Portal) {
	sessions, dialogs := portal.Open()
	assert.Zero(t, sessions)
	assert.Zero(t, dialogs)
}

func TestCursorModeIsOneOnOffer(t *testing.T) {
	const all = standin.Hidden | standin.Embedded | standin.Metadata
	for _, each := range []struct {
		offered uint32
		cursor  bool
		want    uint32
	}{
		{all, true, standin.Metadata},
		{all, false, standin.Hidden},
		{standin.Hidden | standin.Embedded, true, standin.Embedded},
		{standin.Hidden, true, 0},
		{0, true, 0},
		{0, false, 0},
	} {
		portal := newPortal(t, standin.PortalConfig{Screen: blank{}, Sources: standin.Monitor | standin.Window, CursorModes: each.offered})
		c := openCast(t, each.cursor)
		assert.Equal(t, standin.Selection{Sources: standin.Monitor, CursorMode: each.want}, portal.Selection())
		assert.Equal(t, each.want > standin.Hidden, c.HasCursor, "%+v", each)
		assert.EqualValues(t, node, c.Node)
		c.Close()
		assert.ErrorIs(t, c.Wait(), ErrClosed)
		assertNothingOpen(t, portal)
	}
}

func TestRefusals(t *testing.T) {
	for want, config := range map[string]standin.PortalConfig{
		"permission was refused":                    {Screen: blank{}, Sources: standin.Window, Answer: standin.Cancel},
		"refused: the administrator has turned":     {Screen: blank{}, Sources: standin.Window, Answer: standin.Forbid},
		"refused the request, or could not carry":   {Screen: blank{}, Sources: standin.Window, Answer: standin.Fail},
		"this desktop's portal cannot share a wind": {Screen: blank{}, Sources: standin.Monitor},
		"no desktop portal offers it":               {Screen: blank{}},
		"no desktop portal offers it (":             {HasShortcuts: true},
	} {
		portal := newPortal(t, config)
		_, err := OpenCast(t.Context(), Window, true)
		assert.ErrorContains(t, err, want)
		assertNothingOpen(t, portal)
	}
	newSession(t)
	_, err := OpenCast(t.Context(), Monitor, true)
	assert.ErrorIs(t, err, ErrMissing)

	newPortal(t, standin.PortalConfig{HasShortcuts: true, Answer: standin.Cancel})
	_, err = BindShortcuts(t.Context(), []Shortcut{{ID: "pause"}})
	assert.ErrorIs(t, err, ErrRefused)
}

func TestUnansweredDialog(t *testing.T) {
	for want, end := range map[error]func(*standin.Portal, context.CancelFunc){
		context.Canceled: func(_ *standin.Portal, cancel context.CancelFunc) { cancel() },
		ErrRefused:       func(p *standin.Portal, _ context.CancelFunc) { assert.NoError(t, p.Revoke()) },
	} {
		portal := newPortal(t, standin.PortalConfig{Screen: blank{}, Sources: standin.Monitor, Answer: standin.Ignore})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			assert.Eventually(t, func() bool { _, dialogs := portal.Open(); return dialogs == 1 }, time.Minute, time.Millisecond)
			end(portal, cancel)
		}()
		_, err := OpenCast(ctx, Monitor, true)
		assert.ErrorIs(t, err, want)
		assertNothingOpen(t, portal)
	}
}

func TestOnlyThePortalEndsACast(t *testing.T) {
	portal := newPortal(t, standin.PortalConfig{Screen: blank{}, Sources: standin.Monitor})
	c := openCast(t, true)
	stranger, err := dbus.ConnectSessionBus()
	require.NoError(t, err)
	defer stranger.Close()
	sent := stranger.Send(&dbus.Message{Type: dbus.TypeSignal, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldDestination: dbus.MakeVariant(c.session.conn.Names()[0]), dbus.FieldPath: dbus.MakeVariant(c.session.handle),
		dbus.FieldInterface: dbus.MakeVariant(sessionAPI), dbus.FieldMember: dbus.MakeVariant("Closed"),
	}}, nil)
	require.NoError(t, sent.Err)
	require.NoError(t, stranger.BusObject().Call(busAPI+".GetId", 0).Err)
	portal.Close()
	assert.ErrorIs(t, c.Wait(), errGone)
}
