// Command proxy measures what "vouchgate proxy" adds to the time until the first text of a
// streamed answer, beside the same requests sent straight to a scripted upstream.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

var (
	binary = flag.String("binary", "./vouchgate", "the `program` to measure")
	data   = flag.String("data", "../shared/data", "the `folder` that holds text/xquad")
)

const turns, resultBytes = 100, 3800

func main() {
	flag.Parse()
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func measure() error {
	prose, err := readProse()
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "vouchgate-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	upstream := httptest.NewServer(scripted.Upstream(func(string) scripted.Answer { return scripted.Answer{Text: "Certainly, here is what I found."} }))
	defer upstream.Close()
	proxy := exec.Command(*binary, "proxy", "--listen", "0", "--upstream", upstream.URL) //nolint:gosec // the user names it
	proxy.Env = append(os.Environ(), "VOUCHGATE_HOME="+home)
	log, err := proxy.StderrPipe()
	if err = errors.Join(err, proxy.Start()); err != nil {
		return err
	}
	defer func() { _, _ = proxy.Process.Kill(), proxy.Wait() }()
	line, _ := bufio.NewReader(log).ReadString('\n')
	b := bench{direct: upstream.URL, proxied: regexp.MustCompile(`http://[\d.:]+`).FindString(line), prose: prose}
	for _, api := range scripted.APIs {
		var chats, lastTurns []pair
		for i := range 400 {
			chats = append(chats, b.time(start(api, i)))
		}
		for i := range 9 {
			lastTurns = append(lastTurns, b.longConversation(start(api, -i)))
		}
		if b.err != nil {
			return b.err
		}
		fmt.Printf("%-21s a chat: %s; turn %d, %d KB: %s\n", api, summary(chats), turns, lastTurns[0].bytes/1000, summary(lastTurns))
	}
	return nil
}

func readProse() (string, error) {
	lines, err := os.ReadFile(filepath.Join(*data, "text", "xquad", "train.jsonl"))
	var prose strings.Builder
	for line := range strings.Lines(string(lines)) {
		var row struct{ Text, Lang string }
		if json.Unmarshal([]byte(line), &row) == nil && row.Lang == "en" {
			prose.WriteString(row.Text + "\n\n")
		}
	}
	return prose.String(), err
}

// start returns a conversation that no other shares.
func start(api scripted.API, n int) *scripted.Conversation {
	c := &scripted.Conversation{API: api, Stream: true}
	c.Tool("search", "Search the library.", []byte(`{"type":"object","properties":{"query":{"type":"string"}}}`))
	c.Tool("send_email", "Send an email.", []byte(`{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}}}`))
	return c.User(fmt.Sprintf("I am planning trip number %d, a week in Lisbon with two children. Which neighbourhood should we stay in?", n))
}

type bench struct {
	direct, proxied, prose string
	read                   int
	err                    error
}

type pair struct {
	direct, proxied time.Duration
	bytes           int
}

func (b *bench) longConversation(c *scripted.Conversation) (last pair) {
	for turn := range turns {
		id := fmt.Sprint("call_", turn)
		b.read = (b.read + resultBytes - 1) % (len(b.prose) - resultBytes)
		c.Model(scripted.Answer{Calls: []scripted.Call{{ID: id, Tool: "search", Args: `{"query":"Lisbon"}`}}})
		last = b.time(c.Result(id, strings.ToValidUTF8(b.prose[b.read:][:resultBytes], "")))
	}
	return last
}

func (b *bench) time(c *scripted.Conversation) pair {
	body := c.Body()
	return pair{b.firstText(b.direct+c.Target(), body), b.firstText(b.proxied+c.Target(), body), len(body)}
}

func (b *bench) firstText(url, body string) (elapsed time.Duration) {
	start := time.Now()
	response, err := http.Post(url, "application/json", strings.NewReader(body)) //nolint:gosec // on loopback
	if err != nil {
		b.err = err
		return 0
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), `"Certain`) {
			elapsed = time.Since(start)
			_, _ = io.Copy(io.Discard, response.Body)
			return elapsed
		}
	}
	b.err = fmt.Errorf("%s gave no text, with status %d", url, response.StatusCode)
	return 0
}

func summary(pairs []pair) string {
	var direct, added []time.Duration
	for _, p := range pairs {
		direct, added = append(direct, p.direct), append(added, p.proxied-p.direct)
	}
	median := func(all []time.Duration) float64 {
		return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
	}
	return fmt.Sprintf("%.2f ms added to %.2f", median(added), median(direct))
}
