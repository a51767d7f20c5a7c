package cli

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/syntax"
)

const limitOption = "limit"

var limitSetters = map[graph.Limit]func(*graph.Limits, int){
	graph.LimitFrameSide:       func(l *graph.Limits, n int) { l.FrameSide = n },
	graph.LimitFramePixels:     func(l *graph.Limits, n int) { l.FramePixels = n },
	graph.LimitGraphBytes:      func(l *graph.Limits, n int) { l.GraphBytes = n },
	graph.LimitFilters:         func(l *graph.Limits, n int) { l.Filters = n },
	graph.LimitExpressionDepth: func(l *graph.Limits, n int) { l.ExpressionDepth = n },
	graph.LimitBufferedBytes:   func(l *graph.Limits, n int) { l.BufferedBytes = int64(n) },
}

func limitNames() (names []string) {
	for _, limit := range slices.Sorted(maps.Keys(limitSetters)) {
		names = append(names, string(limit))
	}
	return names
}

func limitSettings() (settings []string) {
	for _, name := range limitNames() {
		settings = append(settings, name+"=")
	}
	return settings
}

func (c *command) confine(text string) error {
	if c.confinement(); text != "true" {
		return errors.New("it takes no value")
	}
	return nil
}

// confinement confines the job, if it is not confined yet.
func (c *command) confinement() *graph.Confinement {
	if c.job.Confinement == nil {
		c.job.Confinement = &graph.Confinement{}
	}
	return c.job.Confinement
}

// completeConfinement allows files and pipes, unless the protocols have been listed.
func (c *command) completeConfinement() {
	if confinement := c.job.Confinement; confinement != nil && confinement.Protocols == nil {
		confinement.Protocols = []string{"file", "pipe"}
	}
}

// addNames refuses an empty list, as from a variable that is not set, which would otherwise allow the default.
func addNames(names *[]string, list string) error {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name == "" || strings.Contains(name, "://") { // a piece of a URL could show its password
			return errors.New("it must be names with commas between them")
		}
		*names = append(*names, name)
	}
	return nil
}

func (c *command) setLimit(setting string) error {
	name, amount, _ := strings.Cut(setting, "=")
	set := limitSetters[graph.Limit(name)]
	if set == nil {
		return fmt.Errorf("the limits are %s%s", strings.Join(limitNames(), ", "), syntax.Suggest(name, limitNames()))
	}
	n, err := parseAmount(amount)
	set(&c.job.Limits, n)
	return err
}

// parseAmount reads a positive number, with K, M or G for a power of 1024.
func parseAmount(text string) (int, error) {
	digits := strings.TrimRight(text, "kKMGiB")
	unit := map[string]int{
		"": 1, "k": 1 << 10, "K": 1 << 10, "KiB": 1 << 10, "M": 1 << 20, "MiB": 1 << 20, "G": 1 << 30, "GiB": 1 << 30,
	}[text[len(digits):]]
	count, err := strconv.Atoi(digits)
	if err != nil || unit == 0 || count < 1 || count > math.MaxInt/unit {
		return 0, errors.New("a limit is a whole number above zero, which may end in K, M or G")
	}
	return count * unit, nil
}

// withLimitHint names the flag that would lift a refusal, on the first line of its message.
func withLimitHint(err error) string {
	passed, found := errors.AsType[*graph.LimitError](err)
	if !found {
		return err.Error()
	}
	return strings.Replace(err.Error(), passed.Error(), fmt.Sprintf("%v (--%s %s=N changes it)", passed, limitOption, passed.Limit), 1)
}
