package release

import (
	"fmt"
	"testing"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/catalog"
)

func TestFilterPromises(t *testing.T) {
	var offered []string
	for _, definition := range filters.All() {
		native := definition.New()
		offered = append(offered, fmt.Sprintf("%s: inputs %d", definition.Name, len(native.Traits().Inputs)))
		for _, alias := range definition.Aliases {
			offered = append(offered, definition.Name+": also named "+alias)
		}
		for position, option := range catalog.NativeOptions(native, new(filter.Expression)) {
			facts := describeOption(option)
			if position < len(native.Options()) {
				facts = append(facts, fmt.Sprint("position ", position+1))
			}
			for _, fact := range facts {
				offered = append(offered, fmt.Sprintf("%s: option %s: %s", definition.Name, option.Name, fact))
			}
		}
	}
	CheckPromises(t, "filters.txt", offered)
}

// describeOption leaves out the wording of help, which is free to change.
func describeOption(option filter.Option) []string {
	facts := []string{fmt.Sprintf("default %q", option.Default)}
	for _, alias := range option.Aliases {
		facts = append(facts, "also named "+alias)
	}
	for _, choice := range option.Choices {
		facts = append(facts, "takes "+choice)
	}
	if option.Min != option.Max {
		facts = append(facts, fmt.Sprintf("takes %v to %v", option.Min, option.Max))
	}
	if option.Live {
		facts = append(facts, "changes while running")
	}
	return facts
}
