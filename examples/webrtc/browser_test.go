package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
)

// deadline is generous, since it passes only when a test fails.
const deadline = 90 * time.Second

// browser drives a headless Chromium by its DevTools protocol, over pipes.
type browser struct {
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	lastID   int
	kill     func()
}

func startBrowser(t *testing.T) *browser {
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
		// With these it looks up no names, and announces none on the local network.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-features=WebRtcHideLocalIpsWithMdns",
		// WebRTC passes over the loopback interface, and lists interfaces only for a page that may use a camera.
		"--allow-loopback-in-peer-connection", "--use-fake-ui-for-media-stream")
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
	return &browser{kill: kill, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
}

type parameters map[string]any

// result has the fields of every reply that the tests use.
type result struct {
	TargetID, SessionID         string
	Result                      struct{ Value json.RawMessage }
	ExceptionDetails, FrameTree json.RawMessage
}

func (b *browser) call(t *testing.T, session, method string, with parameters) (result, error) {
	t.Helper()
	b.lastID++
	command, err := json.Marshal(parameters{"id": b.lastID, "sessionId": session, "method": method, "params": with})
	require.NoError(t, err)
	_, err = b.commands.Write(append(command, 0))
	require.NoError(t, err)
	require.NoError(t, b.replies.SetReadDeadline(time.Now().Add(deadline)))
	for {
		text, err := b.reader.ReadBytes(0)
		require.NoError(t, err, "waiting for %s", command)
		var reply struct {
			ID     int
			Result result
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

// tab is an open page, in which the functions of testdata/probe.js are defined.
type tab struct {
	t               *testing.T
	browser         *browser
	target, session string
}

func (b *browser) open(t *testing.T, url string) *tab {
	t.Helper()
	probe, err := os.ReadFile("testdata/probe.js")
	require.NoError(t, err)
	page := &tab{t: t, browser: b}
	// Each has a window, since a hidden tab shows no video.
	page.target = page.call("Target.createTarget", parameters{"url": "about:blank", "newWindow": true}).TargetID
	page.session = page.call("Target.attachToTarget", parameters{"targetId": page.target, "flatten": true}).SessionID
	page.call("Page.enable", parameters{})
	page.call("Page.addScriptToEvaluateOnNewDocument", parameters{"source": string(probe)})
	page.visit(url)
	return page
}

func (p *tab) call(method string, with parameters) result {
	p.t.Helper()
	answer, err := p.browser.call(p.t, p.session, method, with)
	require.NoError(p.t, err)
	return answer
}

func (p *tab) visit(url string) {
	p.t.Helper()
	p.call("Page.navigate", parameters{"url": url})
}

func (p *tab) close() {
	p.t.Helper()
	p.session = ""
	p.call("Target.closeTarget", parameters{"targetId": p.target})
}

func evaluation(script string) parameters {
	return parameters{"expression": script, "replMode": true, "awaitPromise": true, "returnByValue": true}
}

// run returns the value of a script as JSON.
func (p *tab) run(script string) string {
	p.t.Helper()
	return string(p.call("Runtime.evaluate", evaluation(script)).Result.Value)
}

// await waits until a script has a value, given as JSON. Until then it may throw.
func (p *tab) await(script, want string) {
	p.t.Helper()
	for end := time.Now().Add(deadline); ; time.Sleep(20 * time.Millisecond) {
		answer, err := p.browser.call(p.t, p.session, "Runtime.evaluate", evaluation(script))
		if err == nil && string(answer.Result.Value) == want {
			return
		}
		if time.Now().After(end) {
			require.FailNow(p.t, "the page did not get there", "%s is %s (%v), not %s\n%s",
				script, answer.Result.Value, err, want, p.run("[message(), await received()]"))
		}
	}
}
