package ptx

import (
	"fmt"
	"slices"
	"strings"
)

type parser struct {
	scanner
	// scopes has the module's names first, and those of the innermost braces last.
	scopes     []scope
	scopeCount int
}

// Parse reads a module. Whatever it does not know, such as a function or local memory, is an error.
func Parse(text string) (*Module, error) {
	p := parser{scanner: scanner{tokens: tokenize(text)}}
	module := &Module{Digest: DigestOf(text)}
	p.openScope()
	p.header()
	for p.more() {
		p.accept(".visible")
		switch directive := p.next(); directive {
		case ".entry":
			module.Entries = append(module.Entries, p.entry())
		case ".shared":
			p.sharedVariable()
		default:
			p.failf("unknown directive %s", directive)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return module, nil
}

// ParseEntry reads one entry of a module that clang wrote, and spends no time on the others.
func ParseEntry(text, name string) (Entry, error) {
	const keyword = ".visible .entry "
	head, _, _ := strings.Cut(text, keyword)
	start := strings.Index(text, keyword+name+"(")
	if start < 0 {
		return Entry{}, fmt.Errorf("the module has no entry %s", name)
	}
	body, _, _ := strings.Cut(text[start+len(keyword):], keyword)
	// Errors name lines of the whole text.
	module, err := Parse(head + strings.Repeat("\n", strings.Count(text[len(head):start], "\n")) + keyword + body)
	if err != nil {
		return Entry{}, err
	}
	return module.Entries[0], nil
}

// Signatures reads only the heads of a module's entries, so it also takes modules that Parse refuses.
func Signatures(text string) (signatures []Signature, err error) {
	p := parser{scanner: scanner{tokens: tokenize(text)}}
	p.expect(".version")
	for p.more() {
		if p.next() == ".entry" {
			signatures = append(signatures, p.signature())
		}
	}
	return signatures, p.err
}

func (p *parser) header() {
	p.expect(".version")
	p.next()
	p.expect(".target")
	p.name()
	p.expect(".address_size")
	p.expect("64")
}

func (p *parser) signature() Signature {
	signature := Signature{Name: p.name()}
	p.expect("(")
	p.list(")", func() {
		p.expect(".param")
		signature.Parameters = append(signature.Parameters, p.variable(Param))
	})
	for _, ahead := range p.tokens {
		if ahead.text == ".entry" {
			break
		}
		// A function that is called might wait too.
		operation, _, _ := strings.Cut(ahead.text, ".")
		if slices.Contains([]string{"bar", "barrier", "shfl", "call"}, operation) {
			signature.Cooperative = true
		}
	}
	return signature
}

func (p *parser) entry() Entry {
	entry := Entry{Signature: p.signature()}
	p.openScope()
	for _, parameter := range entry.Parameters {
		p.declare(parameter.Name, parameter)
	}
	if !p.accept(".maxntid") {
		p.expect("{")
	} else { // It limits the registers that a card gives a thread. Launches are not checked against it.
		p.list("{", func() { p.count() })
	}
	p.body(&entry)
	p.closeScope()
	return entry
}

// body reads statements up to the closing brace.
func (p *parser) body(entry *Entry) {
	p.openScope()
	defer p.closeScope()
	for p.err == nil {
		switch word := p.next(); {
		case word == "}":
			return
		case word == "{":
			p.body(entry)
		case word == ".reg":
			p.registers()
		case word == ".shared":
			p.sharedVariable()
		case word == ".pragma":
			p.list(";", func() { p.next() })
		case strings.HasPrefix(word, "."):
			p.failf("unknown directive %s", word)
		case p.accept(":"):
			p.label(entry, Label(word))
		default:
			entry.add(p.instruction(word))
		}
	}
}

func (p *parser) label(entry *Entry, label Label) {
	if entry.Has(label) {
		p.failf("%s is declared twice", label)
	}
	entry.Blocks = append(entry.Blocks, Block{Label: label})
}

// Has reports whether a block of the entry has the label.
func (e *Entry) Has(label Label) bool {
	return slices.ContainsFunc(e.Blocks, func(b Block) bool { return b.Label == label })
}

func (e *Entry) add(instruction Instruction) {
	if len(e.Blocks) == 0 || e.Blocks[len(e.Blocks)-1].ended() {
		e.Blocks = append(e.Blocks, Block{})
	}
	last := &e.Blocks[len(e.Blocks)-1]
	last.Instructions = append(last.Instructions, instruction)
}

func (b Block) ended() bool {
	return len(b.Instructions) > 0 &&
		slices.Contains([]Opcode{"bra", "bra.uni", "ret", "exit", "trap"}, b.Instructions[len(b.Instructions)-1].Opcode)
}
