package release

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var (
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func anchors(page string) (names []string) {
	prose, _ := Separate(page)
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, linked := Manual(t), map[string]bool{"README.md": true}
	for name, page := range pages {
		prose, _ := Separate(page)
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
				linked[target] = true
			}
			_, err := os.Stat(filepath.Join(testenv.Root(), target))
			if assert.NoError(t, err, "a link of %s", name) && anchor != "" {
				assert.Contains(t, anchors(pages[target]+pages[target+"/README.md"]), anchor, "a link of %s to %s", name, target)
			}
		}
	}
	for name := range pages {
		assert.True(t, linked[name] || linked[path.Dir(name)], "no page links to %s", name)
	}
}

func TestTheTargetsThatTheManualNamesExist(t *testing.T) {
	var rules []byte
	for _, name := range []string{"Makefile", "internal/testkit/simdriver/simdriver.mk"} {
		text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		require.NoError(t, err)
		rules = append(rules, text...)
	}
	makes, found := regexp.MustCompile(`^make ([a-z][\w-]*)`), 0
	for name, page := range Manual(t) {
		prose, code := Separate(page)
		for _, span := range codeSpan.FindAllStringSubmatch(prose, -1) {
			code = append(code, span[1])
		}
		for _, line := range code {
			if match := makes.FindStringSubmatch(line); match != nil {
				found++
				rule := regexp.MustCompile(`(?m)^([\w-]+ )*` + match[1] + `( [\w-]+)*:`)
				assert.True(t, rule.Match(rules), "%s names make %s", name, match[1])
			}
		}
	}
	assert.Positive(t, found)
}
