package standin

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

const (
	desktopPath   = "/org/freedesktop/portal/desktop"
	screenCastAPI = "org.freedesktop.portal.ScreenCast"
	shortcutsAPI  = "org.freedesktop.portal.GlobalShortcuts"
	requestAPI    = "org.freedesktop.portal.Request"
	sessionAPI    = "org.freedesktop.portal.Session"
)

type dictionary map[string]dbus.Variant

// Answer is what the user does with a dialog.
type Answer int

// The answers. With Forbid there is no dialog, since a policy denies the call.
const (
	Allow Answer = iota
	Cancel
	Fail
	Forbid
	Ignore
)

// PortalConfig describes a desktop.
type PortalConfig struct {
	// Screen is nil for a portal with no ScreenCast.
	Screen Screen
	// Sources and CursorModes are sums of those on offer. With no mode, the portal is of version 1.
	Sources, CursorModes uint32
	HasShortcuts         bool
	Answer               Answer
}

// Portal imitates xdg-desktop-portal. It responds to a request before the call has returned, which is the hardest
// order for a client.
type Portal struct {
	PortalConfig
	session *Session
	conn    *dbus.Conn
	work    sync.WaitGroup

	mu sync.Mutex
	// open has the sessions, and dialogs counts the requests that wait for the user.
	open      map[dbus.ObjectPath]*portalSession
	dialogs   int
	selection Selection
}

type portalSession struct {
	api    string
	ctx    context.Context
	cancel context.CancelFunc
	// selection is nil before SelectSources.
	selection *Selection
}

// StartPortal takes the portal's name on the bus. The caller closes the Portal.
func (s *Session) StartPortal(config PortalConfig) (*Portal, error) {
	conn, err := dbus.Connect(s.BusAddress())
	if err != nil {
		return nil, err
	}
	p := &Portal{PortalConfig: config, session: s, conn: conn, open: map[dbus.ObjectPath]*portalSession{}}
	properties := prop.Map{}
	if config.Screen != nil {
		properties[screenCastAPI] = screenCast{p}.properties()
		err = conn.Export(screenCast{p}, desktopPath, screenCastAPI)
	}
	if config.HasShortcuts {
		properties[shortcutsAPI] = map[string]*prop.Prop{"version": {Value: uint32(1)}}
		err = errors.Join(err, conn.Export(shortcuts{p}, desktopPath, shortcutsAPI))
	}
	_, exportErr := prop.Export(conn, desktopPath, properties)
	_, nameErr := conn.RequestName("org.freedesktop.portal.Desktop", dbus.NameFlagDoNotQueue)
	if err := errors.Join(err, exportErr, nameErr); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func pathOf(kind string, sender dbus.Sender, token dbus.Variant) dbus.ObjectPath {
	name, _ := token.Value().(string)
	return dbus.ObjectPath(desktopPath + "/" + kind + "/" + strings.ReplaceAll(string(sender[1:]), ".", "_") + "/" + name)
}

func failure(name, message string) *dbus.Error {
	return dbus.NewError("org.freedesktop.portal.Error."+name, []any{message})
}

// onClose exports an object whose only method is Close.
func (p *Portal) onClose(path dbus.ObjectPath, api string, closed func()) {
	_ = p.conn.ExportMethodTable(map[string]any{"Close": func() *dbus.Error {
		p.mu.Lock()
		defer p.mu.Unlock()
		closed()
		return nil
	}}, path, api)
}

func (p *Portal) respond(sender dbus.Sender, options dictionary, answer Answer, results dictionary) (dbus.ObjectPath, *dbus.Error) {
	handle := pathOf("request", sender, options["handle_token"])
	switch answer {
	case Forbid:
		return "/", failure("NotAllowed", "the administrator has turned this off")
	case Ignore:
		p.onClose(handle, requestAPI, func() { p.dialogs-- })
		p.mu.Lock()
		defer p.mu.Unlock()
		p.dialogs++
	default:
		if err := p.conn.Emit(handle, requestAPI+".Response", uint32(answer), results); err != nil {
			return "/", dbus.MakeFailedError(err)
		}
	}
	return handle, nil
}

func (p *Portal) createSession(api string, sender dbus.Sender, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	handle, s := pathOf("session", sender, options["session_handle_token"]), &portalSession{api: api}
	if !handle.IsValid() {
		return "/", failure("InvalidArgument", "the token is missing or invalid")
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	p.onClose(handle, sessionAPI, func() {
		s.cancel()
		delete(p.open, handle)
	})
	p.mu.Lock()
	p.open[handle] = s
	p.mu.Unlock()
	return p.respond(sender, options, Allow, dictionary{"session_handle": dbus.MakeVariant(string(handle))})
}

func (p *Portal) find(handle dbus.ObjectPath) (*portalSession, *dbus.Error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.open[handle]; s != nil {
		return s, nil
	}
	return nil, dbus.NewError("org.freedesktop.DBus.Error.AccessDenied", []any{"Invalid session"})
}

// Open counts the sessions that have not been closed, and the dialogs on the screen.
func (p *Portal) Open() (sessions, dialogs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open), p.dialogs
}

// Revoke closes all sessions, as a desktop's button to stop sharing does. Their streams go on until Close, so that
// a client must heed the signal.
func (p *Portal) Revoke() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for handle := range p.open {
		err = errors.Join(err, p.conn.Emit(handle, sessionAPI+".Closed", dictionary{}))
	}
	return err
}

// EndStreams removes the nodes, and tells no client through the bus.
func (p *Portal) EndStreams() {
	p.mu.Lock()
	for _, s := range p.open {
		s.cancel()
	}
	p.mu.Unlock()
	p.work.Wait()
}

// Close leaves the bus, and then ends the streams. It may be called again.
func (p *Portal) Close() {
	_ = p.conn.Close()
	p.EndStreams()
}
