package release

import (
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	list := exec.Command("go", append([]string{"list", "-C", testenv.Root()}, args...)...)
	list.Stderr = t.Output()
	output, err := list.Output()
	require.NoError(t, err)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

// publicPackages are those that another module can import.
func publicPackages(t *testing.T) []string {
	t.Helper()
	var paths []string
	for _, path := range goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...") {
		if !strings.Contains(path+"/", "/internal/") && !strings.HasPrefix(path, module+"/test/") {
			paths = append(paths, path)
		}
	}
	require.Contains(t, paths, module+"/pipeline")
	return paths
}

func TestGoPromises(t *testing.T) {
	paths := publicPackages(t)
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })

	var offered []string
	for _, path := range paths {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		offered = append(offered, describe(pkg)...)
	}
	hidden := regexp.MustCompile(`internal/|_Ctype|\bchan\b`)
	for _, line := range offered {
		assert.NotRegexp(t, hidden, line, "internal types, C types and channels stay out of the API")
	}
	CheckPromises(t, "go.txt", offered)
}
