package filters_test

import (
	"fmt"

	"github.com/gofilter/gofilter/filters"
)

// An application builds its controls from the declarations of the options that can change.
func ExampleAll() {
	for _, definition := range filters.All() {
		if definition.Name != "chromakey" {
			continue
		}
		for _, option := range definition.New().Options() {
			if option.Live && option.Max > option.Min {
				fmt.Printf("a slider for %s, from %g to %g, at %s\n", option.Name, option.Min, option.Max, option.Default)
			}
		}
	}
	// Output:
	// a slider for similarity, from 1e-05 to 1, at 0.01
	// a slider for blend, from 0 to 1, at 0
}
