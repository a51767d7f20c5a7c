package ptx

// Layout places the variables of one space in the order of their first use.
type Layout struct {
	offsets map[*Variable]int
	Size    int
}

// NewLayout starts with the given variables.
func NewLayout(variables ...*Variable) *Layout {
	l := &Layout{offsets: map[*Variable]int{}}
	for _, variable := range variables {
		l.OffsetOf(variable)
	}
	return l
}

// OffsetOf gives the variable a place if it has none yet.
func (l *Layout) OffsetOf(variable *Variable) int {
	offset, placed := l.offsets[variable]
	if !placed {
		offset = (l.Size + variable.Align - 1) / variable.Align * variable.Align
		l.offsets[variable], l.Size = offset, offset+variable.Size
	}
	return offset
}
