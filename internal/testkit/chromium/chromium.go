// Package chromium drives a headless Chromium for tests, by its DevTools protocol over pipes.
package chromium

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
)

// deadline is generous, since it passes only when a test fails.
const deadline = 90 * time.Second

// Config is what a test adds to the browser.
type Config struct {
	Flags []string
	// Script runs in every page before the page's own.
	Script string
	// Diagnosis is a script whose value is shown when Await gives up.
	Diagnosis string
}

// Browser runs until its test ends. It and its tabs are for one goroutine at a time.
type Browser struct {
	config   Config
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	lastID   int
	kill     func()
}

// Start skips the test unless it has a network of its own, from package loopback.
func Start(t *testing.T, config Config) *Browser {
	t.Helper()
	loopback.Require(t)
	path, err := exec.LookPath("chromium")
	require.NoError(t, err, "`make test` installs it")
	// Unlike t.TempDir, this does not fail the test if a dying helper process still writes there.
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // see above
	require.NoError(t, err)
	chromium := exec.Command(path, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	chromium.Args = append(chromium.Args, config.Flags...)
	if os.Geteuid() == 0 {
		chromium.Args = append(chromium.Args, "--no-sandbox")
	}
	itsCommands, commands, err := os.Pipe()
	require.NoError(t, err)
	defer itsCommands.Close()
	replies, itsReplies, err := os.Pipe()
	require.NoError(t, err)
	defer itsReplies.Close()
	chromium.ExtraFiles = []*os.File{itsCommands, itsReplies}
	chromium.Env = append(os.Environ(), "TMPDIR="+profile)
	chromium.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, chromium.Start())
	kill := sync.OnceFunc(func() {
		_ = syscall.Kill(-chromium.Process.Pid, syscall.SIGKILL)
		_ = chromium.Wait()
		commands.Close()
		replies.Close()
		_ = os.RemoveAll(profile)
	})
	t.Cleanup(kill)
	return &Browser{config: config, kill: kill, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
}

// Kill ends the browser with no farewell to its peers.
func (b *Browser) Kill() { b.kill() }

// Parameters are those of a DevTools method.
type Parameters map[string]any

// Result has the fields of every reply that the tests use.
type Result struct {
	TargetID, SessionID         string
	Result                      struct{ Value json.RawMessage }
	ExceptionDetails, FrameTree json.RawMessage
	Data                        []byte
}

func (b *Browser) call(t *testing.T, session, method string, with Parameters) (Result, error) {
	t.Helper()
	b.lastID++
	command, err := json.Marshal(Parameters{"id": b.lastID, "sessionId": session, "method": method, "params": with})
	require.NoError(t, err)
	_, err = b.commands.Write(append(command, 0))
	require.NoError(t, err)
	require.NoError(t, b.replies.SetReadDeadline(time.Now().Add(deadline)))
	for {
		text, err := b.reader.ReadBytes(0)
		require.NoError(t, err, "waiting for %s", command)
		var reply struct {
			ID     int
			Result Result
			Error  json.RawMessage
		}
		require.NoError(t, json.Unmarshal(text[:len(text)-1], &reply))
		if reply.ID != b.lastID {
			continue
		}
		if reply.Error != nil || reply.Result.ExceptionDetails != nil {
			return reply.Result, fmt.Errorf("%s: %s%s", command, reply.Error, reply.Result.ExceptionDetails)
		}
		return reply.Result, nil
	}
}

// Tab is an open page.
type Tab struct {
	t               *testing.T
	browser         *Browser
	target, session string
}

// Open shows a page in a new tab.
func (b *Browser) Open(t *testing.T, url string) *Tab {
	t.Helper()
	page := &Tab{t: t, browser: b}
	// Each has a window, since a hidden tab shows no video.
	page.target = page.Call("Target.createTarget", Parameters{"url": "about:blank", "newWindow": true}).TargetID
	page.session = page.Call("Target.attachToTarget", Parameters{"targetId": page.target, "flatten": true}).SessionID
	page.Call("Page.enable", Parameters{})
	page.Call("Page.addScriptToEvaluateOnNewDocument", Parameters{"source": b.config.Script})
	page.Visit(url)
	return page
}

// Call calls a DevTools method.
func (p *Tab) Call(method string, with Parameters) Result {
	p.t.Helper()
	answer, err := p.browser.call(p.t, p.session, method, with)
	require.NoError(p.t, err)
	return answer
}

// Visit goes to another page.
func (p *Tab) Visit(url string) {
	p.t.Helper()
	p.Call("Page.navigate", Parameters{"url": url})
}

// Resize sets the size of the tab's window.
func (p *Tab) Resize(width, height int) {
	p.t.Helper()
	p.Call("Emulation.setScrollbarsHidden", Parameters{"hidden": true}) // a phone's take no room
	p.Call("Emulation.setDeviceMetricsOverride", Parameters{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// Screenshot saves the whole page as a PNG among the test's artifacts, which `go test -artifacts` keeps.
func (p *Tab) Screenshot(name string) {
	p.t.Helper()
	picture := p.Call("Page.captureScreenshot", Parameters{"captureBeyondViewport": true}).Data
	require.NoError(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+".png"), picture, 0o666))
}

// Close closes the tab.
func (p *Tab) Close() {
	p.t.Helper()
	p.session = ""
	p.Call("Target.closeTarget", Parameters{"targetId": p.target})
}

func evaluation(script string) Parameters {
	return Parameters{"expression": script, "replMode": true, "awaitPromise": true, "returnByValue": true}
}

// Run returns the value of a script as JSON.
func (p *Tab) Run(script string) string {
	p.t.Helper()
	return string(p.Call("Runtime.evaluate", evaluation(script)).Result.Value)
}

// Await waits until a script has a value, given as JSON. Until then it may throw.
func (p *Tab) Await(script, want string) {
	p.t.Helper()
	for end := time.Now().Add(deadline); ; time.Sleep(20 * time.Millisecond) {
		answer, err := p.browser.call(p.t, p.session, "Runtime.evaluate", evaluation(script))
		if err == nil && string(answer.Result.Value) == want {
			return
		}
		if time.Now().After(end) {
			require.FailNow(p.t, "the page did not get there", "%s is %s (%v), not %s\n%s",
				script, answer.Result.Value, err, want, p.Run(p.browser.config.Diagnosis))
		}
	}
}
