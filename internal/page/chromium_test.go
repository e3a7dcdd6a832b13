//go:build unix

package page

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A chromium is one tab of a real browser, driven by its DevTools protocol over pipes.
type chromium struct {
	t       *testing.T
	in, out *os.File
	replies *bufio.Reader
	lastID  int
	session string
}

// A result holds the fields that we read from any reply.
type result struct {
	TargetID  string         `json:"targetId"`
	SessionID string         `json:"sessionId"`
	Data      []byte         `json:"data"`
	FrameTree jsontext.Value `json:"frameTree"`
	Result    struct {
		Value string `json:"value"`
	} `json:"result"`
}

func startChromium(t *testing.T) *chromium {
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if program, _ = exec.LookPath(name); program != "" {
			break
		}
	}
	if program == "" {
		t.Skip("needs chromium or google-chrome on PATH")
	}
	commands, in, err := os.Pipe()
	check(t, err)
	out, replies, err := os.Pipe()
	check(t, err)
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(),
		"--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
	cmd.ExtraFiles = []*os.File{commands, replies}
	cmd.Stderr = io.Discard // so Wait also waits for the helpers, which write to the profile
	detach(cmd)
	check(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		in.Close()
		out.Close()
	})
	c := &chromium{t: t, in: in, out: out, replies: bufio.NewReader(out)}
	tab := c.must("Target.createTarget", `{"url":"about:blank"}`).TargetID
	c.session = c.must("Target.attachToTarget", `{"targetId":%q,"flatten":true}`, tab).SessionID
	c.resize(720, 800)
	return c
}

func (c *chromium) send(method, params string) (result, error) {
	c.lastID++
	command, err := json.Marshal(struct {
		ID      int            `json:"id"`
		Method  string         `json:"method"`
		Params  jsontext.Value `json:"params"`
		Session string         `json:"sessionId,omitzero"`
	}{c.lastID, method, jsontext.Value(params), c.session})
	check(c.t, err)
	_, err = c.in.Write(append(command, 0))
	check(c.t, err)
	check(c.t, c.out.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		data, err := c.replies.ReadBytes(0)
		check(c.t, err)
		var reply struct {
			ID     int            `json:"id"`
			Result result         `json:"result"`
			Error  jsontext.Value `json:"error"`
		}
		check(c.t, json.Unmarshal(data[:len(data)-1], &reply))
		switch {
		case reply.ID != c.lastID:
		case reply.Error != nil:
			return result{}, fmt.Errorf("%s: %s", method, reply.Error)
		default:
			return reply.Result, nil
		}
	}
}

func (c *chromium) must(method, format string, args ...any) result {
	c.t.Helper()
	r, err := c.send(method, fmt.Sprintf(format, args...))
	check(c.t, err)
	return r
}

// eval returns the value of a script as text, or "" between two pages.
func (c *chromium) eval(script string) string {
	r, _ := c.send("Runtime.evaluate", fmt.Sprintf(`{"expression":%q}`, "String("+script+")"))
	return r.Result.Value
}

func (c *chromium) await(text string) {
	c.t.Helper()
	eventually(c.t, strconv.Quote(text), func() bool {
		return strings.Contains(c.eval(`document.readyState == "complete" && document.body.innerText`), text)
	})
}

func (c *chromium) open(url, text string) {
	c.t.Helper()
	c.must("Page.navigate", `{"url":%q}`, url)
	c.await(text)
}

// click clicks an element, and waits for a page with text.
func (c *chromium) click(selector, text string) {
	c.t.Helper()
	c.eval(fmt.Sprintf("document.querySelector(%q).click()", selector))
	c.await(text)
}

// leave runs a script that loads another page, and waits for one with text.
func (c *chromium) leave(script, text string) {
	c.t.Helper()
	c.eval(`document.body.dataset.left = "yes"`)
	c.eval(script)
	eventually(c.t, "another page", func() bool { return c.eval(`document.body.dataset.left`) == "undefined" })
	c.await(text)
}

func (c *chromium) reload(text string) { c.leave("location.reload()", text) }
func (c *chromium) back(text string)   { c.leave("history.back()", text) }

// holdEnter presses Enter as a held key does, and fails if that submits a form.
func (c *chromium) holdEnter() {
	c.t.Helper()
	c.eval(`(window.submitted = false, document.onsubmit = e => { submitted ||= e.submitter?.formMethod != "dialog"; return !submitted })`)
	for range 5 {
		c.must("Input.dispatchKeyEvent", `{"type":"keyDown","key":"Enter","code":"Enter","windowsVirtualKeyCode":13,"text":"\r","autoRepeat":true}`)
	}
	if c.eval(`(document.onsubmit = null, submitted)`) != "false" {
		c.t.Error("Enter submitted a form")
	}
}

func (c *chromium) resize(width, height int) {
	c.must("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height)
}

// shoot saves the whole page in the folder $PAGE_SCREENSHOTS, if that is set.
func (c *chromium) shoot(name string) {
	if dir := os.Getenv("PAGE_SCREENSHOTS"); dir != "" {
		clip := c.eval(`JSON.stringify({x: 0, y: 0, width: innerWidth, height: document.documentElement.offsetHeight, scale: 1})`)
		image := c.must("Page.captureScreenshot", `{"captureBeyondViewport":true,"clip":%s}`, clip).Data
		check(c.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o644))
	}
}
