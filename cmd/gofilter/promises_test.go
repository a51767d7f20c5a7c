package main

import (
	"fmt"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/test/release"
)

func TestCommandPromises(t *testing.T) {
	offered := []string{
		fmt.Sprint("exit status for a failure: ", exitFailure), fmt.Sprint("exit status for a wrong command: ", exitWrongCommand),
	}
	for name := range subcommands() {
		offered = append(offered, "subcommand "+name)
	}
	for alias, name := range aliases {
		offered = append(offered, fmt.Sprintf("alias -%s for -%s", alias, name))
	}
	for place, flags := range map[string]*pflag.FlagSet{
		"global -": new(command).flags(), "input -": new(inputFlags).flags(), "output -": new(outputFlags).flags(),
		"bench --": new(benchRequest).flags(),
	} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal != "" {
				offered = append(offered, place+flag.Name)
			} else {
				offered = append(offered, place+flag.Name+" VALUE")
			}
			for _, value := range flag.Annotations[choicesAnnotation] {
				offered = append(offered, place+flag.Name+"="+value)
			}
		})
	}
	release.CheckPromises(t, "command.txt", offered)
}
