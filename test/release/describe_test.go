package release

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/gofilter/gofilter"

// description lists a package's API so that a compatible change only adds lines.
type description struct {
	pkg   *types.Package
	lines []string
}

func describe(pkg *types.Package) []string {
	d := &description{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			d.add("const %s %s = %s", name, d.text(object.Type()), object.Val().ExactString())
		case *types.Var:
			d.add("var %s %s", name, d.text(object.Type()))
		case *types.Func:
			d.add("func %s%s%s", name, d.typeParameters(object.Signature().TypeParams()), d.signature(object))
		case *types.TypeName:
			d.addType(object)
		}
	}
	return d.lines
}

func (d *description) add(format string, arguments ...any) {
	d.lines = append(d.lines, strings.TrimPrefix(d.pkg.Path(), module+"/")+": "+fmt.Sprintf(format, arguments...))
}

func (d *description) addType(object *types.TypeName) {
	named, isNamed := object.Type().(*types.Named)
	if !isNamed {
		d.add("type %s = %s", object.Name(), d.text(types.Unalias(object.Type())))
		return
	}
	name := object.Name() + d.typeParameters(named.TypeParams())
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		// One line, since another method would break those who implement it.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+d.signature(method))
		}
		d.add("type %s interface { %s }", name, strings.Join(methods, "; "))
		return
	case *types.Struct:
		d.add("type %s struct", name)
		d.addFields(object.Name(), underlying)
		if types.Comparable(named) && hasExportedField(underlying) {
			d.add("type %s is comparable", name)
		}
	default:
		d.add("type %s %s", name, d.text(underlying))
	}
	// A method that a value has is listed for it, and the pointer has it too.
	ofValue := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		method, star := selection.Obj().(*types.Func), "*"
		if ofValue.Lookup(d.pkg, method.Name()) != nil {
			star = ""
		}
		if method.Exported() {
			d.add("method (%s%s) %s%s", star, object.Name(), method.Name(), d.signature(method))
		}
	}
}

func hasExportedField(fields *types.Struct) bool {
	for field := range fields.Fields() {
		if field.Exported() {
			return true
		}
	}
	return false
}

func (d *description) addFields(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			d.add("field %s embeds %s", owner, d.text(field.Type()))
		case field.Exported():
			// Only a tag that names the field is a promise.
			d.add("field %s.%s %s", owner, field.Name(), strings.TrimSpace(d.text(field.Type())+" "+strings.TrimSuffix(fields.Tag(i), `json:"-"`)))
		case field.Embedded() && isStruct:
			d.addFields(owner, inner)
		}
	}
}

func (d *description) typeParameters(list *types.TypeParamList) string {
	var parts []string
	for parameter := range list.TypeParams() {
		parts = append(parts, d.text(parameter)+" "+d.text(parameter.Constraint()))
	}
	if len(parts) == 0 {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (d *description) signature(function *types.Func) string {
	return strings.TrimPrefix(d.text(function.Type()), "func")
}

func (d *description) text(t types.Type) string {
	return types.TypeString(withoutNames(t), func(other *types.Package) string {
		if other == d.pkg {
			return ""
		}
		return strings.TrimPrefix(other.Path(), module+"/")
	})
}

// withoutNames drops the names of a function's parameters and results, which callers cannot depend on.
func withoutNames(t types.Type) types.Type {
	signature, isFunction := t.(*types.Signature)
	if !isFunction {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var stripped []*types.Var
		for variable := range tuple.Variables() {
			stripped = append(stripped, types.NewParam(token.NoPos, nil, "", withoutNames(variable.Type())))
		}
		return types.NewTuple(stripped...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(signature.Params()), strip(signature.Results()), signature.Variadic())
}

func describeSource(t *testing.T, source string) []string {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
	require.NoError(t, err)
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	require.NoError(t, err)
	return describe(pkg)
}

func TestAChangeThatBreaksUsersLosesALine(t *testing.T) {
	for before, after := range map[string]string{
		"func F()  {}":                             "func f() {}",
		"func F(int) {}":                           "func F(int64) {}",
		"func F(...int) {}":                        "func F([]int) {}",
		"func F[T any](T) {}":                      "func F[T comparable](T) {}",
		"const (A = iota; B)":                      "const (A = iota; New; B)",
		"var V error":                              "var V string",
		"type T int":                               "type T string",
		"type T = int":                             "type T int",
		"type T struct{ A, B int }":                "type T struct{ A int }",
		"type T struct{ A int }":                   "type T struct{ A int; B []int }",
		"type T struct{ A int `json:\"a\"` }":      "type T struct{ A int `json:\"b\"` }",
		"type t struct{ A int }; type T struct{t}": "type t struct{}; type T struct{t}",
		"type I interface{ A() }":                  "type I interface{ A(); B() }",
		"type T int; func (T) M() {}":              "type T int; func (*T) M() {}",
		"type T int; func (*T) M() {}":             "type T int",
	} {
		assert.NotEmpty(t, without(describeSource(t, before), describeSource(t, after)), "%s became %s", before, after)
	}
}

func TestACompatibleChangeLosesNone(t *testing.T) {
	for before, after := range map[string]string{
		"func F(a int, f func(b int)) (c int) { return }": "func F(x int, g func(y int)) int { return 0 }",
		"type T struct{ A int }":                          "type T struct{ B, A int; c bool }; func (T) M() {}",
		"type T struct{ a int }":                          "type T struct{ a []int }",
		"const (A = iota; B); func f() {}":                "const (A = iota; B; C)",
	} {
		assert.Empty(t, without(describeSource(t, before), describeSource(t, after)), "%s became %s", before, after)
	}
}
