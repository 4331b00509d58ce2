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
	binary        = flag.String("binary", "./vouchgate", "the `program` to measure")
	against       = flag.String("against", "", "another `program`, such as a release, to measure in the same run")
	conversations = flag.Int("conversations", 3, "how many long ones each API has")
	results       = flag.String("results", "", "take results from this text `file`, in place of that prose")
	data          = flag.String("data", "../shared/data", "the `folder` that holds text/xquad")
)

const manyTools = 40

const chatCount, turns, timedTurns, resultBytes = 400, 100, 10, 3800

func main() {
	flag.Parse()
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func measure() error {
	if *conversations < 1 {
		return errors.New("-conversations takes 1 or more")
	}
	prose, err := readProse()
	if err != nil {
		return err
	}
	upstream := httptest.NewServer(scripted.Upstream(func(string) scripted.Answer { return scripted.Answer{Text: "Certainly, here is what I found."} }))
	defer upstream.Close()
	b := bench{direct: upstream.URL, prose: prose}
	var proxies []string
	for _, program := range []string{*binary, *against} {
		if program == "" {
			continue
		}
		url, stop, err := startProxy(program, upstream.URL)
		if err != nil {
			return err
		}
		defer stop()
		proxies = append(proxies, url)
	}
	for _, api := range scripted.APIs {
		b.proxies = proxies
		if b.time(start(api, chatCount)); b.err != nil { // an earlier release may lack this API
			b.proxies, b.err = proxies[:1], nil
		}
		var chats, agents, lastTurns []timing
		for i := range chatCount {
			chats = append(chats, b.time(start(api, i)))
		}
		for i := range chatCount / 4 {
			agents = append(agents, b.time(withManyTools(start(api, i))))
		}
		for i := range *conversations {
			lastTurns = append(lastTurns, b.longConversation(start(api, -i))...)
		}
		if b.err != nil {
			return b.err
		}
		fmt.Printf("%s\n  a chat: %s\n  with %d more tools: %s\n  turn %d, %d KB: %s\n", api, summary(chats), manyTools, summary(agents), turns, lastTurns[timedTurns-1].bytes/1000, summary(lastTurns))
	}
	return nil
}

func startProxy(program, upstream string) (url string, stop func(), err error) {
	home, err := os.MkdirTemp("", "vouchgate-bench-")
	if err != nil {
		return "", nil, err
	}
	proxy := exec.Command(program, "proxy", "--listen", "0", "--upstream", upstream) //nolint:gosec // the user names it
	proxy.Env = append(os.Environ(), "VOUCHGATE_HOME="+home)
	log, err := proxy.StderrPipe()
	if err = errors.Join(err, proxy.Start()); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(home))
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, log) }() // a full pipe would stop it
	stop = func() { _, _, _ = proxy.Process.Kill(), proxy.Wait(), os.RemoveAll(home) }
	return regexp.MustCompile(`http://[\d.:]+`).FindString(line), stop, nil
}

func readProse() (string, error) {
	if *results != "" {
		text, err := os.ReadFile(*results)
		if err == nil && len(text) <= resultBytes {
			err = fmt.Errorf("give -results a text of over %d bytes", resultBytes)
		}
		return string(text), err
	}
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

// withManyTools adds as many tools as an agent with a few MCP servers has.
func withManyTools(c *scripted.Conversation) *scripted.Conversation {
	const schema = `{"type":"object","required":["id"],"properties":{"id":{"type":"string","description":"The id of the %[1]s, as a search returns it."},
"title":{"type":"string","description":"A short title, which is shown in lists."},"owner":{"type":"string","description":"The user who is responsible for the %[1]s."},
"limit":{"type":"integer","description":"The largest number of related items to return."}}}`
	verbs, nouns := []string{"get", "list", "create", "update", "delete"}, strings.Fields("ticket project comment invoice booking page label review")
	for i := range manyTools {
		verb, noun := verbs[i%len(verbs)], nouns[i/len(verbs)]
		description := fmt.Sprintf("Use this to %s a %s in the current workspace. It returns the %[2]s with its owner, its state and the time of the last change. "+
			"The call fails if the workspace is archived, or if the account lacks the right role.", verb, noun)
		c.Tool(verb+"_"+noun, description, fmt.Appendf(nil, schema, noun))
	}
	return c
}

type bench struct {
	direct, prose  string
	proxies        []string
	read, requests int
	err            error
}

// timing is that of one request, sent straight and through each proxy.
type timing struct {
	direct time.Duration
	added  []time.Duration
	bytes  int
}

// longConversation returns the timings of its last turns.
func (b *bench) longConversation(c *scripted.Conversation) (all []timing) {
	for turn := range turns {
		id := fmt.Sprint("call_", turn)
		b.read = (b.read + resultBytes - 1) % (len(b.prose) - resultBytes)
		c.Model(scripted.Answer{Calls: []scripted.Call{{ID: id, Tool: "search", Args: `{"query":"Lisbon"}`}}})
		all = append(all, b.time(c.Result(id, strings.ToValidUTF8(b.prose[b.read:][:resultBytes], ""))))
	}
	return all[turns-timedTurns:]
}

func (b *bench) time(c *scripted.Conversation) timing {
	body := c.Body()
	t := timing{b.firstText(b.direct+c.Target(), body), make([]time.Duration, len(b.proxies)), len(body)}
	b.requests++
	for i := range b.proxies {
		at := (b.requests + i) % len(b.proxies) // they take turns to go first
		t.added[at] = b.firstText(b.proxies[at]+c.Target(), body) - t.direct
	}
	return t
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

func summary(timings []timing) string {
	median := func(of func(timing) time.Duration) float64 {
		var all []time.Duration
		for _, t := range timings {
			all = append(all, of(t))
		}
		return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
	}
	added := median(func(t timing) time.Duration { return t.added[0] })
	text := fmt.Sprintf("%.2f ms added to %.2f", added, median(func(t timing) time.Duration { return t.direct }))
	if len(timings[0].added) > 1 {
		text += fmt.Sprintf(", %.2f times the other's", added/median(func(t timing) time.Duration { return t.added[1] }))
	}
	return text
}
