// Command ptx2cpp writes the C++ of a kernel library for the simulated driver.
//
//	ptx2cpp translate MODULE.ptx   the module's instructions
//	ptx2cpp export MODULE.ptx      only the list of its entries, for its source compiled for the host
//
// It needs only the standard library, since it is also built inside Go's read-only module cache.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofilter/gofilter/internal/testkit/simdriver/translate"
)

var verbs = map[string]func(ptx string) (string, error){"translate": translate.Module, "export": translate.HostExports}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ptx2cpp:", err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	if len(arguments) != 2 || verbs[arguments[0]] == nil {
		return errors.New("usage: ptx2cpp translate|export MODULE.ptx")
	}
	text, err := os.ReadFile(arguments[1])
	if err != nil {
		return err
	}
	code, err := verbs[arguments[0]](string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", arguments[1], err)
	}
	_, err = fmt.Print(code)
	return err
}
