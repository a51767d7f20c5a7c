package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gofilter/gofilter/cluster/internal/flow"
	"github.com/gofilter/gofilter/internal/cli"
)

const maxListBytes = 64 << 20

// parseJobs reads the subcommand's own flags, and then a gofilter command line or the file of --list.
func parseJobs(flags *pflag.FlagSet, args []string) ([]flow.Request, error) {
	list := flags.String("list", "", "Run each command in this `FILE`, or with - in standard input")
	length := flags.String("chunk-length", "", "Cut chunks of about so many `SECONDS`, unless a command says otherwise")
	own, words := splitFlags(flags, args)
	err := parseFlags(flags, own)
	var common []string
	if flags.Changed("chunk-length") {
		common = []string{"--chunk-length", *length}
	}
	switch {
	case err != nil:
		return nil, err
	case flags.Changed("list") && len(words) > 0:
		return nil, usage("give a command or --list, but not both")
	case flags.Changed("list"):
		requests, err := readList(*list, common)
		if err != nil {
			return nil, usage("%s: %w", *list, err)
		}
		return requests, nil
	case len(words) == 0:
		return nil, nil
	}
	request, err := parseCommand(words, common...)
	if err != nil {
		return nil, usageError{err}
	}
	return []flow.Request{request}, nil
}

// splitFlags finds where the command starts, since pflag would take its options for wrong flags.
func splitFlags(flags *pflag.FlagSet, args []string) (own, command []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch flag := flags.Lookup(strings.TrimPrefix(name, "--")); {
		case args[i] == "--":
			return args[:i], args[i+1:]
		case name == "-h" || name == "--help":
		case flag == nil || !strings.HasPrefix(name, "--"):
			return args[:i], args[i:]
		case !hasValue && flag.NoOptDefVal == "":
			i++
		}
	}
	return args, nil
}

// parseCommand takes a command line with or without the program's name, and options to put before it.
func parseCommand(words []string, common ...string) (flow.Request, error) {
	if len(words) > 0 && slices.Contains([]string{"gofilter", "ffmpeg"}, path.Base(words[0])) {
		words = words[1:]
	} else if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		return flow.Request{}, fmt.Errorf("a command starts with gofilter, or with an option such as -i, and not with %q", words[0])
	}
	command, err := cli.ParseRemote(slices.Concat(common, words))
	if err != nil {
		return flow.Request{}, err
	}
	for _, warning := range command.Warnings {
		say("warning: %s", warning)
	}
	request := flow.Request{Job: command.Job, ChunkLength: command.ChunkLength, Overwrite: command.Overwrite}
	return request, request.Check()
}

// readList reads commands as a shell would, but runs and expands nothing. One wrong command refuses all.
func readList(name string, common []string) (requests []flow.Request, err error) {
	if name == "-" {
		name = "/dev/stdin"
	}
	text, err := cli.ReadText(name, maxListBytes)
	if err != nil {
		return nil, err
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, fmt.Errorf("line %w", err)
	}
	writers := map[string]uint{}
	for _, statement := range script.Stmts {
		line := statement.Pos().Line()
		request, err := parseStatement(statement, common)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		for _, key := range request.Destinations() {
			if earlier, found := writers[key]; found {
				return nil, fmt.Errorf("line %d: %s is also written in line %d", line, key, earlier)
			}
			writers[key] = line
		}
		requests = append(requests, request)
	}
	if len(requests) == 0 {
		return nil, errors.New("it has no command")
	}
	return requests, nil
}

func parseStatement(statement *syntax.Stmt, common []string) (flow.Request, error) {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Negated {
		return flow.Request{}, errors.New("a list has only plain commands, with no pipes, redirections, loops or variables")
	}
	for node := range syntax.Preorder(call) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp:
			return flow.Request{}, errors.New("a list expands no variables or commands; put a $ or a ` in single quotes")
		}
	}
	words, err := expand.Fields(&expand.Config{}, call.Args...)
	if err != nil {
		return flow.Request{}, err
	}
	return parseCommand(words, common...)
}
