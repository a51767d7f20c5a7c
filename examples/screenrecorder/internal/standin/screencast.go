package standin

import (
	"context"
	"log/slog"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

// The portal's source types.
const (
	Monitor uint32 = 1 << iota
	Window
)

// The portal's cursor modes.
const (
	Hidden uint32 = 1 << iota
	Embedded
	Metadata
)

// Selection is what a client has asked for. CursorMode is zero if it has named none.
type Selection struct{ Sources, CursorMode uint32 }

// Screen is what the user shares.
type Screen interface {
	// Cast makes a Producer, passes its node to ready, and sends pictures until ctx ends.
	Cast(ctx context.Context, session *Session, selection Selection, ready func(node uint32)) error
}

// Selection returns the latest.
func (p *Portal) Selection() Selection {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.selection
}

// screenCast has the methods of that interface.
type screenCast struct{ p *Portal }

func (c screenCast) properties() map[string]*prop.Prop {
	properties := map[string]*prop.Prop{"version": {Value: uint32(1)}, "AvailableSourceTypes": {Value: c.p.Sources}}
	if c.p.CursorModes != 0 {
		properties["version"].Value, properties["AvailableCursorModes"] = uint32(4), &prop.Prop{Value: c.p.CursorModes}
	}
	return properties
}

func (c screenCast) CreateSession(sender dbus.Sender, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	return c.p.createSession(screenCastAPI, sender, options)
}

func (c screenCast) SelectSources(sender dbus.Sender, handle dbus.ObjectPath, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	s, err := c.p.find(handle)
	if err != nil {
		return "/", err
	}
	var selection Selection
	selection.Sources, _ = options["types"].Value().(uint32)
	selection.CursorMode, _ = options["cursor_mode"].Value().(uint32)
	if selection.Sources&c.p.Sources == 0 || selection.CursorMode&^c.p.CursorModes != 0 {
		return "/", failure("InvalidArgument", "that is not on offer")
	}
	c.p.mu.Lock()
	s.selection, c.p.selection = &selection, selection
	c.p.mu.Unlock()
	return c.p.respond(sender, options, Allow, dictionary{})
}

func (c screenCast) Start(sender dbus.Sender, handle dbus.ObjectPath, _ string, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	s, err := c.p.find(handle)
	switch {
	case err != nil:
		return "/", err
	case s.selection == nil:
		return "/", failure("Failed", "no sources have been selected")
	case c.p.Answer != Allow:
		return c.p.respond(sender, options, c.p.Answer, dictionary{})
	}
	nodes := make(chan uint32, 1)
	c.p.work.Go(func() {
		defer close(nodes)
		if err := c.p.Screen.Cast(s.ctx, c.p.session, *s.selection, func(node uint32) { nodes <- node }); err != nil && s.ctx.Err() == nil {
			slog.Error("the stand-in's cast has failed", "cause", err)
		}
	})
	node, started := <-nodes
	if !started {
		return c.p.respond(sender, options, Fail, dictionary{})
	}
	type stream struct {
		Node       uint32
		Properties dictionary
	}
	streams := []stream{{node, dictionary{"source_type": dbus.MakeVariant(s.selection.Sources)}}}
	return c.p.respond(sender, options, Allow, dictionary{"streams": dbus.MakeVariant(streams)})
}

func (c screenCast) OpenPipeWireRemote(handle dbus.ObjectPath, _ dictionary) (dbus.UnixFD, *dbus.Error) {
	s, refusal := c.p.find(handle)
	if refusal != nil {
		return 0, refusal
	}
	remote, err := c.p.session.Remote()
	if err != nil {
		return 0, dbus.MakeFailedError(err)
	}
	descriptor := dbus.UnixFD(remote.Fd())
	context.AfterFunc(s.ctx, func() { _ = remote.Close() }) // it must outlast the reply
	return descriptor, nil
}
