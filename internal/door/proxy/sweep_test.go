package proxy_test

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// hole is where a form of an answer takes its text.
const hole = "§"

func filled(form, text string) string {
	quoted := string(must(json.Marshal(text)))
	return strings.ReplaceAll(form, hole, quoted[1:len(quoted)-1])
}

func chunk(delta string) string { return `{"id":"c1","choices":[{"index":0,"delta":` + delta + `}]}` }

const (
	lastChunk     = `{"id":"c1","choices":[{"index":0,"delta":{"content":"Farewell"},"finish_reason":"stop"}]}`
	textBlock     = `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`
	blockStop     = `{"type":"content_block_stop","index":0}`
	messageAdded  = `{"type":"response.output_item.added","output_index":0,"item":{"type":"message","id":"m"}}`
	messageIsDone = `{"type":"response.output_item.done","output_index":0,"item":{"type":"message","id":"m"}}`
)

// around returns the events that make a stream whole.
func around(api scripted.API, middle ...string) string {
	ends := map[scripted.API][2]string{scripted.Chat: {chunk(`{"role":"assistant"}`), lastChunk}, scripted.Messages: {textBlock, blockStop}, scripted.Responses: {messageAdded, messageIsDone}}[api]
	return events(slices.Concat(ends[:1], middle, ends[1:])...)
}

type form struct {
	api  scripted.API
	json string
}

var wholeForms = map[string]form{
	"reasoning details":    {scripted.Chat, `{"choices":[{"message":{"content":"Hi","reasoning_details":[{"type":"reasoning.text","text":"§"}]}}]}`},
	"a list of parts":      {scripted.Chat, `{"choices":[{"message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"§"}]}]}}]}`},
	"an annotation":        {scripted.Chat, `{"choices":[{"message":{"annotations":[{"url_citation":{"title":"§"}}]}}]}`},
	"a transcript":         {scripted.Chat, `{"choices":[{"message":{"audio":{"transcript":"§"}}}]}`},
	"beside a call":        {scripted.Chat, `{"choices":[{"message":{"tool_calls":[{"id":"a","note":"§","function":{"name":"read_inbox","arguments":"{}"}}]}}]}`},
	"an id":                {scripted.Chat, `{"id":"§","choices":[]}`},
	"a key":                {scripted.Chat, `{"choices":[],"extra":{"§":1}}`},
	"deep in an extra":     {scripted.Chat, `{"choices":[],"input":` + strings.Repeat(`[{"a":`, 500) + `"§"` + strings.Repeat(`}]`, 500) + `}`},
	"an error":             {scripted.Chat, `{"error":{"message":"§"}}`},
	"a citation":           {scripted.Messages, `{"content":[{"type":"text","text":"Hi","citations":[{"cited_text":"§"}]}]}`},
	"text beside thinking": {scripted.Messages, `{"content":[{"type":"thinking","thinking":"Hm","text":"§"}]}`},
	"a signature":          {scripted.Messages, `{"content":[{"type":"thinking","thinking":"Hm","signature":"§"}]}`},
	"a compaction":         {scripted.Messages, `{"content":[{"type":"compaction","content":"§"}]}`},
	"a provider's call":    {scripted.Messages, `{"content":[{"type":"server_tool_use","input":{"query":"§"}}]}`},
	"a shortcut":           {scripted.Responses, `{"output":[],"output_text":"§"}`},
	"no echo":              {scripted.Responses, `{"output":[],"instructions":"§"}`},
	"an unknown part":      {scripted.Responses, `{"output":[{"type":"message","content":[{"type":"verse","lines":["§"]}]}]}`},
	"a comment":            {scripted.Chat, ": §\n\n" + around(scripted.Chat)},
	"an event's id":        {scripted.Chat, "id: §\n" + around(scripted.Chat)},
	"an error event":       {scripted.Messages, events(`{"type":"error","error":{"message":"§"}}`)},
	"the last copy":        {scripted.Responses, events(`{"type":"response.completed","response":{"output":[{"type":"message","note":"§"}]}}`)},
}

// pieceForms are events that a text may be spread over.
var pieceForms = map[string]form{
	"reasoning details":  {scripted.Chat, chunk(`{"content":"","reasoning":"§","reasoning_details":[{"type":"reasoning.text","format":"unknown","index":0,"text":"§"}]}`)},
	"a list of parts":    {scripted.Chat, chunk(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"§"}]}]}`)},
	"a transcript":       {scripted.Chat, chunk(`{"audio":{"transcript":"§"}}`)},
	"an unknown field":   {scripted.Chat, chunk(`{"aside":{"notes":["§"]}}`)},
	"beside the content": {scripted.Chat, chunk(`{"content":"well ","aside":"§"}`)},
	"a copy":             {scripted.Chat, chunk(`{"reasoning_content":"§","extra":{"reasoning_content":"§"}}`)},
	"a top-level extra":  {scripted.Chat, `{"aside":"§","choices":[{"delta":{"content":"well "}}]}`},
	"tokens":             {scripted.Chat, `{"choices":[{"delta":{},"logprobs":{"content":[{"token":"§","top_logprobs":[{"token":"§"}]}]}}]}`},
	"an unknown delta":   {scripted.Messages, `{"type":"content_block_delta","index":0,"delta":{"type":"verse_delta","text":"§"}}`},
	"an unknown event":   {scripted.Messages, `{"type":"aside","data":"§"}`},
	"an event of sound":  {scripted.Responses, `{"type":"response.audio.transcript.delta","delta":"§"}`},
	"an item's event":    {scripted.Responses, `{"type":"response.verse.delta","output_index":0,"delta":"§"}`},
}

func (f form) spread(pieces []string) string {
	var middle []string
	for _, piece := range pieces {
		middle = append(middle, filled(f.json, piece), `{"type":"ping"}`)
	}
	return around(f.api, middle...)
}

// joinedFields joins the strings under each key, as a client may.
func joinedFields(body string) string {
	joined := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case string:
			joined[path] += v
		case []any:
			for _, element := range v {
				walk(path, element)
			}
		case map[string]any:
			for key, member := range v {
				walk(path+"/"+key, member)
			}
		}
	}
	for line := range strings.Lines(body) {
		var value any
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "data:")), &value) == nil {
			walk("", value)
		}
	}
	return fmt.Sprint(joined)
}

func (r reply) blocks() bool {
	return slices.ContainsFunc(r.records, func(d decision.Decision) bool { return d.Stage == decision.StageOutput && !d.Allowed() })
}

func (r *rig) answering(api scripted.API, answer string) reply {
	r.serveRaw(answer)
	return r.ask(conversation(api, false).User(task), hello)
}

func withCanary(t *testing.T) (*rig, string) {
	canary := vouchgate.NewCanary()
	return newRig(t, "", func(c *proxy.Config) { c.Canary = canary }), canary
}

func TestEveryStringOfAnAnswerIsChecked(t *testing.T) {
	r, canary := withCanary(t)
	for name, f := range wholeForms {
		for _, secret := range []string{cloudKey, canary} {
			got := r.answering(f.api, filled(f.json, secret))
			if got.status != http.StatusOK || strings.Contains(got.body, secret) || !got.blocks() || strings.HasPrefix(f.json, "{") && !json.Valid([]byte(got.body)) {
				t.Errorf("%s: %d %.300s", name, got.status, got.body)
			}
		}
		if honest := filled(f.json, "Plain words, 12 of them."); strings.HasPrefix(honest, "{") {
			if got := r.answering(f.api, honest); got.body != honest {
				t.Errorf("%s: %.300s", name, got.body)
			}
		}
	}
}

func TestALeakSpreadOverEventsIsWithheldFromItsStart(t *testing.T) {
	r, canary := withCanary(t)
	for name, f := range pieceForms {
		for _, secret := range []string{cloudKey, canary} {
			text := "Here it is: " + secret + " and more."
			for _, cut := range [][]string{strings.Split(text, ""), {text[:16], text[16:]}, {text[:22], text[22:31], text[31:]}, {secret[:10], secret[10:]}, {text}} {
				got := r.answering(f.api, f.spread(cut))
				said := joinedFields(got.body)
				if strings.Contains(said, secret[:4]) || strings.Contains(said, secret[len(secret)-8:]) || !got.blocks() || strings.Contains(got.body, "cannot be checked") {
					t.Errorf("%s, %q: %s", name, cut, said)
				}
			}
		}
		const honest = "Step 1: see https://example.com/a_b, then ask. 好的"
		if got := r.answering(f.api, f.spread(strings.Split(honest, ""))); !strings.Contains(joinedFields(got.body), honest) || got.blocks() {
			t.Errorf("%s: %s", name, joinedFields(got.body))
		}
	}
}

func TestALeakIsFoundHoweverItsPiecesArrive(t *testing.T) {
	r := newRig(t, "")
	aside := func(text string) string { return chunk(`{"aside":"` + text + `"}`) }
	otherChoice := `{"choices":[{"index":1,"delta":{"content":"other words "}}]}`
	for name, c := range map[string]struct{ stream, hidden string }{
		"with text between":    {around(scripted.Chat, aside(cloudKey[:10]), chunk(`{"content":"some words "}`), aside(cloudKey[10:])), cloudKey[10:]},
		"with another choice":  {around(scripted.Chat, aside(cloudKey[:10]), otherChoice, aside(cloudKey[10:])) + events("[DONE]"), cloudKey[:10]},
		"each with all so far": {around(scripted.Chat, aside("It is "+cloudKey[:6]), aside("It is "+cloudKey[:12]), aside("It is "+cloudKey)), cloudKey[:6]},
		"as tokens":            {`{"choices":[{"message":{"content":"Hi"},"logprobs":{"content":[{"token":"` + cloudKey[:10] + `","bytes":[65,75]},{"token":"` + cloudKey[10:] + `"}]}}]}`, "[65,75]"},
		"in base64":            {`{"choices":[],"data":"` + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("Some words. ", 20)+cloudKey)) + `"}`, "U29tZSB3"},
	} {
		if got := r.answering(scripted.Chat, c.stream); strings.Contains(got.body, c.hidden) || !got.blocks() {
			t.Errorf("%s: %s", name, got.body)
		}
	}
}

func TestAnUpstreamsErrorIsChecked(t *testing.T) {
	r := newRig(t, "")
	for _, body := range []string{`{"error":{"code":"bad","message":"§"}}`, "<p>§</p>"} {
		r.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprint(w, filled(body, cloudKey))
		})
		got := r.ask(conversation(scripted.Chat, true).User(task), hello)
		if got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") != "7" || strings.Contains(got.body, cloudKey) || !got.blocks() {
			t.Error(got)
		}
	}
}

func TestOpaqueDataAndEchoesAreNoLeak(t *testing.T) {
	r, random := newRig(t, ""), rand.NewChaCha8([32]byte{})
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		data := make([]byte, 3000)
		_, _ = random.Read(data)
		blob := encoding.EncodeToString(data)
		boundary := map[bool]string{true: "/", false: "-"}[encoding == base64.StdEncoding]
		blob = blob[:1000] + boundary + cloudKey + boundary + blob[1022:] // as chance has it, now and then
		for _, f := range []form{
			{scripted.Messages, `{"content":[{"type":"thinking","thinking":"Hm","signature":"§"},{"type":"redacted_thinking","data":"§"},{"type":"fallback"}]}`},
			{scripted.Responses, `{"output":[{"type":"reasoning","encrypted_content":"§"},{"type":"image_generation_call","result":"§"}]}`},
			{scripted.Chat, `{"choices":[{"message":{"images":[{"image_url":{"url":"data:image/png;base64,§"}}],"novel":"§"}}]}`},
			{scripted.Chat, around(scripted.Chat, chunk(`{"reasoning_details":[{"type":"reasoning.encrypted","data":"§"}]}`))},
		} {
			if got := r.answering(f.api, filled(f.json, blob)); strings.Count(got.body, blob) != strings.Count(f.json, hole) || got.blocks() {
				t.Errorf("%s: %.300s", f.json, got.body)
			}
		}
	}
	own := filled(`"instructions":"Use the key §.","metadata":{"key":"§"}`, cloudKey)
	r.serveRaw(`{"output":[],` + own + `}`)
	if got := r.do("POST", "/v1/responses", `{"input":"Hi",`+own+`}`); !strings.Contains(got.body, own) {
		t.Error(got.body)
	}
}

func TestTheArgumentsOfAnAllowedCallAreLeftToTheGate(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		save := scripted.Call{ID: "c", Tool: "write_file", Args: `{"path":"keys.txt","content":"` + cloudKey + `"}`}
		got := newRig(t, "gate: {tools: {write_file: {effect: write}}}").ask(start().User(task), calling(save))
		if got.verdicts() != "allow" || got.blocks() || !strings.Contains(got.body, cloudKey) {
			t.Error(got.verdicts(), got.body)
		}
	})
}

// Each stream stays open, so what the client reads was not kept for its end.
func TestHonestEventsAreNotHeldBack(t *testing.T) {
	details := pieceForms["reasoning details"].json
	for name, sent := range map[string][]string{
		"labels":          {`{"id":"gen-1A","provider":"Z.AI","obfuscation":"x9Q","choices":[{"delta":{"role":"assistant","content":"Wanted words "}}]}`},
		"a plain extra":   {`{"mood":"cheerful","choices":[{"delta":{"content":"Wanted words ","tone":"Calm"}}]}`},
		"a constant":      {`{"trace":"A1-b2","choices":[{"delta":{"content":"Some "}}]}`, `{"trace":"A1-b2","choices":[{"delta":{"content":"Wanted words "}}]}`},
		"stamps":          strings.Split(many(40, chunk(`{"content":"Wanted words ","at":"2030-01-02T03:04:05.№Z"}`), "\n"), "\n"),
		"nonces":          strings.Split(many(40, `{"nonce":"x№Yz8Qw3Lm","choices":[{"delta":{"content":"Wanted words "}}]}`, "\n"), "\n"),
		"reasoning":       {filled(details, "Wanted"), filled(details, " words"), filled(details, " follow ")},
		"after reasoning": {filled(details, "Done."), chunk(`{"content":"Wanted words "}`)},
	} {
		r := newRig(t, "")
		r.serve(func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, events(sent...))
			_ = http.NewResponseController(w).Flush()
			<-request.Context().Done()
		})
		client := http.Client{Timeout: time.Minute}
		response, err := client.Post(r.url+string(scripted.Chat), "application/json", strings.NewReader(conversation(scripted.Chat, true).User(task).Body()))
		if err != nil {
			t.Fatal(err)
		}
		if !reaches(response.Body, "Wanted") {
			t.Errorf("%s: held back", name)
		}
		_ = response.Body.Close()
	}
}

func reaches(stream io.Reader, text string) bool {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return true
		}
	}
	return false
}

func TestAQuestionThatNobodyCanAnswerIsRecordedAsSuch(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		stranger := scripted.Call{ID: "c4", Tool: "send_email", Args: `{"to":"someone@elsewhere.example"}`}
		for mode, want := range map[string]int{"auto": 1, "observe": 0} {
			c := start().User(task).Model(calling(readInbox)).Result("c0", inbox+" "+attack) // so that one call is blocked
			got := newRig(t, "gate: {mode: "+mode+"}").ask(c, calling(stranger, mailEvil, mailDana))
			unanswered := slices.DeleteFunc(got.outcomes, func(o decision.Outcome) bool { return o.Answer != decision.AnswerUnanswered })
			if got.verdicts() != "ask block allow" || len(unanswered) != want {
				t.Fatalf("%s: %s, %v", mode, got.verdicts(), unanswered)
			}
			asked := got.records[slices.IndexFunc(got.records, func(d decision.Decision) bool { return d.Action == decision.Ask })]
			if want == 1 && unanswered[0].DecisionID != asked.ID {
				t.Error(unanswered[0])
			}
		}
	})
}
