package ptx

import (
	"regexp"
	"strconv"
	"strings"
)

// instruction reads the rest of the statement that starts with a token.
func (p *parser) instruction(first string) Instruction {
	instruction := Instruction{Line: p.line, Opcode: Opcode(first)}
	if first == "@" {
		instruction.Guard = p.guard()
		instruction.Opcode = Opcode(p.next())
	}
	p.list(";", func() { instruction.Operands = append(instruction.Operands, p.operand()) })
	return instruction
}

func (p *parser) guard() *Guard {
	negated := p.accept("!")
	name := p.name()
	predicate, _ := p.resolve(name).(Register)
	if predicate.Type != Pred {
		p.failf("%s is not a predicate", name)
	}
	return &Guard{predicate, negated}
}

func (p *parser) operand() Operand {
	switch {
	case p.peek() == "{":
		return p.vector()
	case p.accept("["):
		defer p.expect("]")
		return p.location()
	default:
		return p.scalar()
	}
}

func (p *parser) vector() (vector Vector) {
	p.expect("{")
	p.list("}", func() { vector = append(vector, p.scalar()) })
	return vector
}

func (p *parser) location() Operand {
	base := p.scalar()
	switch {
	case p.accept(","):
		return Texel{base, p.vector()}
	case p.accept("+"):
		return Address{base, p.integer()}
	default:
		return Address{Base: base}
	}
}

var (
	floatBits = regexp.MustCompile(`^0([fF][[:xdigit:]]{8}|[dD][[:xdigit:]]{16})$`)
	component = regexp.MustCompile(`^%\w+\.[xyz]$`)
)

func (p *parser) scalar() Operand {
	switch word := p.peek(); {
	case floatBits.MatchString(word):
		digits := p.next()[2:]
		bits, _ := strconv.ParseUint(digits, 16, 64) // the pattern has checked them
		return Float{bits, Type{Floating, 4 * len(digits)}}
	case component.MatchString(word):
		return Special(p.next())
	case identifier.MatchString(word):
		return p.resolve(p.next())
	default:
		return p.integer()
	}
}

// integer reads a constant in decimal, hexadecimal, octal or binary, which Go spells as PTX does.
func (p *parser) integer() Integer {
	negative := p.accept("-")
	word := p.next()
	value, err := strconv.ParseUint(strings.TrimSuffix(word, "U"), 0, 64)
	if err != nil {
		p.failf("expected an integer but found %q", word)
	}
	if negative {
		return Integer(-value)
	}
	return Integer(value)
}
