package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/test/release"
)

func TestCommandPromises(t *testing.T) {
	offered := []string{
		fmt.Sprint("exit status for a failure: ", exitFailure), fmt.Sprint("exit status for a wrong command: ", exitWrongCommand),
	}
	for name := range subcommands() {
		offered = append(offered, "subcommand "+name)
	}
	places := map[string]optionTable{
		"global -": declared().global, "input -": declared().input, "output -": declared().output, "bench --": new(benchRequest).options(),
	}
	for place, table := range places {
		for _, o := range table {
			for _, name := range (optionTable{o}).spellings() {
				offered = append(offered, promiseOf(place+name, o))
			}
			for _, value := range o.choices {
				offered = append(offered, place+o.name()+"="+value)
			}
		}
	}
	listing, err := os.ReadFile(filepath.Join(testenv.Root(), "api", "command.txt"))
	require.NoError(t, err)
	for line := range strings.SplitSeq(string(listing), "\n") {
		if isKeptAsASpelling(line, places) {
			offered = append(offered, line)
		}
	}
	release.CheckPromises(t, "command.txt", offered)
}

func promiseOf(name string, o option) string {
	if o.isSwitch() || o.implied != "" {
		return name
	}
	return name + " VALUE"
}

var (
	optionPromise = regexp.MustCompile(`^(\w+ -)([^ =]+)(?: VALUE|=(.*))?$`)
	aliasPromise  = regexp.MustCompile(`^alias -/?(\S+) for -(\S+)$`)
)

// isKeptAsASpelling is for the promises of forms that the tables imply, such as -c:v and -stats.
func isKeptAsASpelling(line string, places map[string]optionTable) bool {
	if match := aliasPromise.FindStringSubmatch(line); match != nil {
		_, alias, found := declared().all.resolve(match[1])
		_, meant, _ := declared().all.resolve(strings.Replace(match[2], "_script", "", 1))
		isAlike := alias.specifier == meant.specifier || alias.specifier == "" || meant.specifier == ""
		return found && isAlike && strings.Replace(alias.name, vsync, "fps_mode", 1) == meant.name
	}
	match := optionPromise.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	o, a, found := places[match[1]].resolve(match[2])
	return found && checkName(a, true) == nil && (line == promiseOf(match[1]+match[2], o) || slices.Contains(o.choices, match[3]))
}
