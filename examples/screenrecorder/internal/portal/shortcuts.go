package portal

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// Shortcut is a key that works whichever window has the focus.
type Shortcut struct {
	ID, Description string
	// Trigger is proposed in the form "CTRL+ALT+p". The desktop describes the one that it has bound in its own words.
	Trigger string
}

// Shortcuts are those that a program has bound.
type Shortcuts struct {
	// Bound are those that the user has allowed.
	Bound   []Shortcut
	session *session
}

// binding is a Shortcut as it is sent.
type binding struct {
	ID         string
	Properties dictionary
}

// BindShortcuts returns when the user has confirmed the keys. The caller closes the result.
func BindShortcuts(ctx context.Context, wanted []Shortcut) (*Shortcuts, error) {
	s, _, err := connect(ctx, "org.freedesktop.portal.GlobalShortcuts")
	if err != nil {
		return nil, err
	}
	shortcuts := &Shortcuts{session: s}
	if err := shortcuts.bind(ctx, wanted); err != nil {
		s.close()
		return nil, err
	}
	return shortcuts, nil
}

func (s *Shortcuts) bind(ctx context.Context, wanted []Shortcut) error {
	const noParentWindow = ""
	if err := s.session.create(ctx); err != nil {
		return err
	}
	var proposed, bound []binding
	for _, w := range wanted {
		proposed = append(proposed, binding{w.ID, dictionary{
			"description": dbus.MakeVariant(w.Description), "preferred_trigger": dbus.MakeVariant(w.Trigger),
		}})
	}
	results, err := s.session.request(ctx, "BindShortcuts", dictionary{}, s.session.handle, proposed, noParentWindow)
	if err != nil {
		return err
	}
	if err := results.get("shortcuts", &bound); err != nil {
		return err
	}
	if len(bound) == 0 {
		return ErrRefused
	}
	for _, b := range bound {
		description, _ := b.Properties["description"].Value().(string)
		trigger, _ := b.Properties["trigger_description"].Value().(string)
		s.Bound = append(s.Bound, Shortcut{ID: b.ID, Description: description, Trigger: trigger})
	}
	return nil
}

// Next waits for a shortcut to be pressed and returns its ID, or why none will be. It may run beside Close.
func (s *Shortcuts) Next() (string, error) {
	for {
		signal, err := s.session.next(context.Background())
		if err != nil {
			return "", err
		}
		var (
			handle  dbus.ObjectPath
			id      string
			moment  uint64
			options dictionary
		)
		if signal.Name == s.session.api+".Activated" && dbus.Store(signal.Body, &handle, &id, &moment, &options) == nil && handle == s.session.handle {
			return id, nil
		}
	}
}

// Close gives the keys back.
func (s *Shortcuts) Close() { s.session.close() }
