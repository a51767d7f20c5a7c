package compose

// recent keeps the things that have been asked for since the last sweep but one, and closes the others.
type recent[Key comparable, Thing interface{ close() }] struct{ used, unused map[Key]Thing }

// get also reports whether this is the first time since the last sweep.
func (r *recent[Key, Thing]) get(key Key, create func() Thing) (thing Thing, isFresh bool) {
	if thing, found := r.used[key]; found {
		return thing, false
	}
	thing, found := r.unused[key]
	if !found {
		thing = create()
	}
	if delete(r.unused, key); r.used == nil {
		r.used = map[Key]Thing{}
	}
	r.used[key] = thing
	return thing, true
}

func (r *recent[Key, Thing]) sweep() {
	for _, thing := range r.unused {
		thing.close()
	}
	clear(r.unused)
	r.used, r.unused = r.unused, r.used
}
