package standin

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// shortcuts has the methods of GlobalShortcuts.
type shortcuts struct{ p *Portal }

type shortcut struct {
	ID         string
	Properties dictionary
}

func (s shortcuts) CreateSession(sender dbus.Sender, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	return s.p.createSession(shortcutsAPI, sender, options)
}

func (s shortcuts) BindShortcuts(sender dbus.Sender, handle dbus.ObjectPath, wanted []shortcut, _ string, options dictionary) (dbus.ObjectPath, *dbus.Error) {
	if _, err := s.p.find(handle); err != nil {
		return "/", err
	}
	var bound []shortcut
	for _, w := range wanted {
		bound = append(bound, shortcut{w.ID, dictionary{
			"description": w.Properties["description"], "trigger_description": w.Properties["preferred_trigger"],
		}})
	}
	return s.p.respond(sender, options, s.p.Answer, dictionary{"shortcuts": dbus.MakeVariant(bound)})
}

// Press presses and releases the key of a shortcut.
func (p *Portal) Press(id string) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for handle, s := range p.open {
		if s.api == shortcutsAPI {
			err = errors.Join(err,
				p.conn.Emit(desktopPath, shortcutsAPI+".Activated", handle, id, uint64(0), dictionary{}),
				p.conn.Emit(desktopPath, shortcutsAPI+".Deactivated", handle, id, uint64(0), dictionary{}))
		}
	}
	return err
}
