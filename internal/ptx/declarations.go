package ptx

import (
	"slices"
	"strconv"
	"strings"
)

type scope struct {
	number int
	names  map[string]Operand
}

func (p *parser) openScope() {
	p.scopes = append(p.scopes, scope{p.scopeCount, map[string]Operand{}})
	p.scopeCount++
}

func (p *parser) closeScope() { p.scopes = p.scopes[:len(p.scopes)-1] }

func (p *parser) innermost() scope { return p.scopes[len(p.scopes)-1] }

func (p *parser) declare(name string, meaning Operand) {
	if _, taken := p.innermost().names[name]; taken {
		p.failf("%s is declared twice", name)
	}
	p.innermost().names[name] = meaning
}

func (p *parser) resolve(name string) Operand {
	for _, s := range slices.Backward(p.scopes) {
		if meaning, found := s.names[name]; found {
			return meaning
		}
	}
	if strings.HasPrefix(name, "%") {
		return Special(name)
	}
	return Label(name)
}

func (p *parser) typeName() Type {
	word := p.next()
	name, dotted := strings.CutPrefix(word, ".")
	t, known := TypeNamed(name)
	if !dotted || !known {
		p.failf("unknown type %s", word)
	}
	return t
}

// count reads an alignment, or a number of elements or of registers.
func (p *parser) count() int {
	const most = 1 << 20
	count := p.integer()
	if count == 0 || count > most {
		p.failf("%d is not a count from 1 to %d", int64(count), most)
		return 1
	}
	return int(count)
}

// registers reads ".b32 a, %r<4>;".
func (p *parser) registers() {
	t := p.typeName()
	declare := func(name string) { p.declare(name, Register{name, p.innermost().number, t}) }
	p.list(";", func() {
		name := p.name()
		if !p.accept("<") {
			declare(name)
			return
		}
		for i := range p.count() {
			declare(name + strconv.Itoa(i))
		}
		p.expect(">")
	})
}

func (p *parser) sharedVariable() {
	variable := p.variable(Shared)
	p.declare(variable.Name, variable)
	p.expect(";")
}

// variable reads ".u32 name" or ".align 8 .b8 name[48]".
func (p *parser) variable(space Space) *Variable {
	align := 0
	if p.accept(".align") {
		align = p.count()
	}
	t := p.typeName()
	if t == Pred {
		p.failf("a predicate must be a register")
	}
	if p.accept(".ptr") {
		// These describe what the parameter points to, and only help the optimiser.
		p.accept(".global")
		if p.accept(".align") {
			p.count()
		}
	}
	variable := &Variable{Name: p.name(), Space: space, Size: t.Bytes(), Align: max(align, t.Bytes())}
	if p.accept("[") {
		variable.Size *= p.count()
		p.expect("]")
	}
	return variable
}
