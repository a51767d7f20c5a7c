// Package portal asks the XDG desktop portal for a screen cast and for global shortcuts.
package portal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	busName      = "org.freedesktop.portal.Desktop"
	desktopPath  = dbus.ObjectPath("/org/freedesktop/portal/desktop")
	requestAPI   = "org.freedesktop.portal.Request"
	sessionAPI   = "org.freedesktop.portal.Session"
	busAPI       = "org.freedesktop.DBus"
	propertyAPI  = "org.freedesktop.DBus.Properties"
	closeTimeout = time.Second
)

var (
	// ErrMissing is matched when there is no session bus, no portal, or none with the wanted interface.
	ErrMissing = errors.New("no desktop portal offers it")
	// ErrRefused is matched when the user has cancelled the desktop's dialog, or a policy forbids it.
	ErrRefused = errors.New("permission was refused")
	// ErrClosed ends a wait beside Close.
	ErrClosed = errors.New("the session has been closed")

	errRevoked = errors.New("the permission was revoked")
	errGone    = errors.New("the desktop portal has gone")
)

// dictionary is D-Bus's a{sv}.
type dictionary map[string]dbus.Variant

// session is one session of one of the portal's interfaces, on a connection of its own.
type session struct {
	conn *dbus.Conn
	api  string
	// owner is the portal's unique name. Any program on the bus can send signals, but only its count.
	owner   string
	handle  dbus.ObjectPath
	signals chan *dbus.Signal
	closed  atomic.Bool
}

// connect returns a session that has not been created yet, and the properties of its interface.
func connect(ctx context.Context, api string) (*session, dictionary, error) {
	// The default handler may reorder signals, and a Response must not come after its session's Closed.
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, nil, fmt.Errorf("%w: there is no session bus (%w)", ErrMissing, err)
	}
	s := &session{conn: conn, api: api, signals: make(chan *dbus.Signal)}
	conn.Signal(s.signals)
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	properties, err := s.greet()
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		s.close()
		return nil, nil, err
	}
	return s, properties, nil
}

// greet subscribes to all of the portal's signals, so that none can come before it is expected.
func (s *session) greet() (properties dictionary, err error) {
	if err = s.conn.Auth(nil); err == nil {
		err = s.conn.Hello()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot join the session bus: %w", err)
	}
	// This call also has the bus start the portal.
	if err := s.conn.Object(busName, desktopPath).Call(propertyAPI+".GetAll", 0, s.api).Store(&properties); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrMissing, err)
	}
	if len(properties) == 0 {
		return nil, ErrMissing
	}
	return properties, errors.Join(
		s.conn.AddMatchSignal(dbus.WithMatchSender(busName)),
		s.conn.AddMatchSignal(dbus.WithMatchSender(busAPI), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, busName)),
		s.conn.BusObject().Call(busAPI+".GetNameOwner", 0, busName).Store(&s.owner))
}

func newToken() string { return "gofilter_" + rand.Text() }

func (s *session) create(ctx context.Context) error {
	results, err := s.request(ctx, "CreateSession", dictionary{"session_handle_token": dbus.MakeVariant(newToken())})
	if err != nil {
		return err
	}
	// Portals send the path as a string, though older specifications say otherwise. Store takes both.
	var handle string
	if err := results.get("session_handle", &handle); err != nil {
		return err
	}
	s.handle = dbus.ObjectPath(handle)
	return nil
}

func (d dictionary) get(key string, value any) error {
	variant, found := d[key]
	if !found {
		return fmt.Errorf("the portal's answer has no %s", key)
	}
	if err := variant.Store(value); err != nil {
		return fmt.Errorf("the portal's %s is malformed: %w", key, err)
	}
	return nil
}

func (s *session) call(ctx context.Context, method string, arguments ...any) *dbus.Call {
	return s.conn.Object(s.owner, desktopPath).CallWithContext(ctx, s.api+"."+method, 0, arguments...)
}

// request calls a method whose last argument is its options, and waits for the Response, which may take the user's time.
func (s *session) request(ctx context.Context, method string, options dictionary, arguments ...any) (dictionary, error) {
	token := newToken()
	options["handle_token"] = dbus.MakeVariant(token)
	// The call returns the handle, but a request that is cancelled before then must be closed too.
	sender := strings.ReplaceAll(strings.TrimPrefix(s.conn.Names()[0], ":"), ".", "_")
	handle := desktopPath + dbus.ObjectPath("/request/"+sender+"/"+token)
	if err := s.call(ctx, method, append(arguments, options)...).Store(&handle); err != nil && ctx.Err() == nil {
		return nil, explain(method, err)
	}
	for {
		signal, err := s.next(ctx)
		if err != nil {
			s.dismiss(requestAPI, handle) // takes the dialog away
		}
		switch {
		case errors.Is(err, errRevoked):
			return nil, fmt.Errorf("%w: the desktop has closed the session", ErrRefused)
		case err != nil:
			return nil, err
		case signal.Path == handle && signal.Name == requestAPI+".Response":
			return parseResponse(signal)
		}
	}
}

func explain(method string, err error) error {
	denials := []string{"org.freedesktop.portal.Error.NotAllowed", "org.freedesktop.DBus.Error.AccessDenied"}
	if failure, ok := errors.AsType[dbus.Error](err); ok && slices.Contains(denials, failure.Name) {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return fmt.Errorf("the portal's %s has failed: %w", method, err)
}

func parseResponse(signal *dbus.Signal) (results dictionary, err error) {
	const success, cancelled = 0, 1
	var response uint32
	switch err := dbus.Store(signal.Body, &response, &results); {
	case err != nil:
		return nil, fmt.Errorf("the portal's response is malformed: %w", err)
	case response == success:
		return results, nil
	case response == cancelled:
		return nil, ErrRefused
	}
	return nil, errors.New("the desktop has refused the request, or could not carry it out")
}

// next returns the portal's next signal, or why the session is over.
func (s *session) next(ctx context.Context) (*dbus.Signal, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case signal, open := <-s.signals:
			switch {
			case s.closed.Load():
				return nil, ErrClosed
			case !open, signal.Sender == busAPI && signal.Name == busAPI+".NameOwnerChanged" && signal.Body[1] == s.owner:
				return nil, errGone
			case signal.Sender != s.owner:
			case signal.Path == s.handle && signal.Name == sessionAPI+".Closed":
				return nil, errRevoked
			default:
				return signal, nil
			}
		}
	}
}

// dismiss closes a request or a session. One that is over already has no need of it.
func (s *session) dismiss(api string, handle dbus.ObjectPath) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	s.conn.Object(s.owner, handle).CallWithContext(ctx, api+".Close", 0)
}

func (s *session) close() {
	if s.closed.Store(true); s.handle != "" {
		s.dismiss(sessionAPI, s.handle)
	}
	_ = s.conn.Close()
}
