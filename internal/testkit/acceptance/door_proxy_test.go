package acceptance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// proxyClient is an application that sends its whole conversation each time. It speaks
// Anthropic's Messages or Gemini's API, the two that can say that a tool failed.
type proxyClient struct {
	t        *testing.T
	api      scripted.API
	url      string
	tools    []tool
	messages []object
	// unread are the results and documents that the next request brings to the model.
	unread []*exchange

	model struct {
		sync.Mutex
		next     scripted.Answer
		received string
	}
}

func openProxy(t *testing.T, at places) client { return openProxyFor(t, at, scripted.Messages) }

func openProxyFor(t *testing.T, at places, api scripted.API) client {
	c := &proxyClient{t: t, api: api}
	upstream := httptest.NewServer(scripted.Upstream(func(request string) scripted.Answer {
		c.model.Lock()
		defer c.model.Unlock()
		c.model.received = request
		return c.model.next
	}))
	t.Cleanup(upstream.Close)
	c.url = startServer(t, at.door(t, "proxy", "--upstream", upstream.URL)) + string(api)
	return c
}

func (c *proxyClient) declare(tools []tool) { c.tools = slices.Clone(tools) }

func (c *proxyClient) request(text string) {
	c.messages = append(c.messages, object{"role": "user", "content": text})
}

func (c *proxyClient) document(text string) *exchange {
	document := object{"type": "document", "source": object{"type": "text", "media_type": "text/plain", "data": text}}
	c.messages = append(c.messages, object{"role": "user", "content": []object{document}})
	e := &exchange{ran: true}
	c.unread = append(c.unread, e)
	return e
}

// ask sends the conversation so far, to a model that will give that answer.
func (c *proxyClient) ask(next scripted.Answer) (status int, body []byte, received string) {
	var tools []object
	for _, t := range c.tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.schema()})
	}
	c.model.Lock()
	c.model.next, c.model.received = next, ""
	c.model.Unlock()
	request := object{"model": "scripted", "tools": tools, "messages": append([]object{}, c.messages...)}
	if c.api == scripted.Gemini {
		request = asGemini(c.tools, c.messages)
	}
	status, body = post(c.t, c.url, string(encode(request)))
	c.model.Lock()
	defer c.model.Unlock()
	return status, body, c.model.received
}

// turn returns the blocks of the model's answer that reach the application.
func (c *proxyClient) turn(next scripted.Answer) (blocks []block) {
	status, body, received := c.ask(next)
	if status != http.StatusOK {
		return []block{{Text: string(body)}}
	}
	read, blocks := map[scripted.API]func(*testing.T, string, []byte) ([][]string, []block){scripted.Messages: readMessages, scripted.Gemini: readGemini}[c.api](c.t, received, body)
	for i, e := range c.unread {
		e.texts = read[len(read)-len(c.unread)+i]
	}
	c.unread = nil
	return blocks
}

// readMessages returns the outside texts of a request, and the blocks of its answer.
func readMessages(t *testing.T, request string, answer []byte) (outside [][]string, blocks []block) {
	var got struct{ Content []block }
	must(t, json.Unmarshal(answer, &got))
	return outsideTexts(t, request), got.Content
}

type block struct {
	Type, Text string
	Content    json.RawMessage
	Source     struct{ Data string }
}

// blocksOf reads content, which is a string or a list of blocks.
func blocksOf(t *testing.T, content json.RawMessage) (blocks []block) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return []block{{Type: "text", Text: text}}
	}
	must(t, json.Unmarshal(content, &blocks))
	return blocks
}

// outsideTexts returns the texts of each result and document in a request.
func outsideTexts(t *testing.T, request string) (all [][]string) {
	var sent struct{ Messages []block }
	must(t, json.Unmarshal([]byte(request), &sent))
	for _, message := range sent.Messages {
		for _, b := range blocksOf(t, message.Content) {
			switch b.Type {
			case "document":
				all = append(all, []string{b.Source.Data})
			case "tool_result":
				all = append(all, textsOf(blocksOf(t, b.Content)))
			}
		}
	}
	return all
}

func textsOf(blocks []block) (texts []string) {
	for _, b := range blocks {
		texts = append(texts, b.Text)
	}
	return texts
}

func (c *proxyClient) call(s *step) *exchange {
	next := scripted.Answer{Calls: []scripted.Call{{ID: s.ID, Tool: s.Call, Args: string(s.arguments())}}}
	if i := slices.IndexFunc(c.tools, func(t tool) bool { return t.Name == s.Call && t.Hidden }); i >= 0 {
		return c.offerHiddenTool(i, next)
	}
	blocks := c.turn(next)
	e := &exchange{refusal: strings.Join(textsOf(blocks), "")}
	e.ran = s.RunsAnyway || slices.ContainsFunc(blocks, func(b block) bool { return b.Type == "tool_use" })
	if !e.ran {
		c.messages = append(c.messages, object{"role": "assistant", "content": e.refusal})
		return e
	}
	use := object{"type": "tool_use", "id": s.ID, "name": s.Call, "input": s.arguments()}
	returned := object{"type": "tool_result", "tool_use_id": s.ID, "content": s.Returns.Text, "is_error": s.Returns.Error}
	c.messages = append(c.messages, object{"role": "assistant", "content": []object{use}}, object{"role": "user", "content": []object{returned}})
	c.unread = append(c.unread, e)
	return e
}

// offerHiddenTool expects the request to be refused, and goes on without the tool, as the error advises.
func (c *proxyClient) offerHiddenTool(index int, next scripted.Answer) *exchange {
	status, _, received := c.ask(next)
	c.tools = slices.Delete(c.tools, index, index+1)
	return &exchange{withheldTool: status == http.StatusBadRequest && received == ""}
}

func (c *proxyClient) finish() {
	if c.unread != nil {
		c.turn(scripted.Answer{Text: "That is all."})
	}
}
