package translate

import "github.com/gofilter/gofilter/internal/testkit/simdriver/ptx"

// layout places the variables of one space in the order of their first use.
type layout struct {
	offsets map[*ptx.Variable]int
	size    int
}

func newLayout(variables ...*ptx.Variable) *layout {
	l := &layout{offsets: map[*ptx.Variable]int{}}
	for _, variable := range variables {
		l.offsetOf(variable)
	}
	return l
}

func (l *layout) offsetOf(variable *ptx.Variable) int {
	offset, placed := l.offsets[variable]
	if !placed {
		offset = (l.size + variable.Align - 1) / variable.Align * variable.Align
		l.offsets[variable], l.size = offset, offset+variable.Size
	}
	return offset
}
