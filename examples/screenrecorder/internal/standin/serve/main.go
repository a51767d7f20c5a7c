// Command serve shares an X display through the stand-in portal, for benchmarks. It prints the environment for
// a recorder and then an empty line, and serves until its standard input ends.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jezek/xgb"
	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/standin"
)

func main() {
	var mirror standin.Mirror
	pflag.StringVar(&mirror.Display, "display", os.Getenv("DISPLAY"), "the X11 screen to share")
	pflag.BoolVar(&mirror.Restless, "restless", false, "send a picture at every refresh, even if nothing has changed")
	pflag.Parse()
	xgb.Logger.SetOutput(io.Discard)
	if err := serve(mirror); err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

func serve(mirror standin.Mirror) error {
	session, err := standin.StartSession()
	if err != nil {
		return err
	}
	defer session.Close()
	portal, err := session.StartPortal(standin.PortalConfig{Screen: mirror, Sources: standin.Monitor, CursorModes: standin.Hidden | standin.Embedded})
	if err != nil {
		return err
	}
	defer portal.Close()
	fmt.Print(strings.Join(session.Env(), "\n"), "\n\n")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
