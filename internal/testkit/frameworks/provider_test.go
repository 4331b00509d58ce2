package frameworks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// provider is OpenAI and the shop's back end, for the scenario that is being played. Like OpenAI, it stores the items of its
// answers, and refuses a history with an unknown reference, or with a call and a result that do not pair up.
type provider struct {
	mu      sync.Mutex
	play    *play
	answers int
	// stored maps an item's id to its call's id, which is empty for any other item.
	stored map[string]string
	// references counts how often a request has referred to a stored item.
	references atomic.Int64
}

// modelRequest has what matters here of both Chat Completions and Responses.
type modelRequest struct {
	Stream bool
	Tools  []struct {
		Name     string
		Function struct{ Name string }
	}
	Input, Messages []struct {
		Type, ID   string
		CallID     string                `json:"call_id"`
		ToolCallID string                `json:"tool_call_id"`
		ToolCalls  []struct{ ID string } `json:"tool_calls"`
	}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a part is no JSON
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	serve := p.serveModel
	if strings.HasPrefix(r.URL.Path, "/shop/") {
		serve = p.serveTool
	}
	if err := serve(w, r.URL.Path, body); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, encode(object{"error": object{"type": "invalid_request_error", "message": err.Error()}}))
	}
}

func (p *provider) serveTool(w http.ResponseWriter, path string, body []byte) error {
	c := call{tool: strings.TrimPrefix(path, "/shop/")}
	if err := json.Unmarshal(body, &c.args); err != nil {
		return err
	}
	fmt.Fprint(w, encode(p.play.run(c)))
	return nil
}

// fixedID finds the ids that package scripted gives every answer alike.
var fixedID = regexp.MustCompile(`"(msg_|rs_|resp_|chatcmpl-)1"`)

func (p *provider) serveModel(w http.ResponseWriter, path string, body []byte) error {
	var request modelRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	if *showRequests {
		p.play.note("request: %s", body)
	}
	if err := p.checkHistory(request); err != nil {
		return err
	}
	var offered []string
	for _, tool := range request.Tools {
		offered = append(offered, cmp.Or(tool.Name, tool.Function.Name))
	}
	answer := p.play.answer(string(body), offered)

	p.answers++
	serial := fmt.Sprintf("%012d", p.answers)
	p.stored["msg_"+serial], p.stored["rs_"+serial] = "", ""
	if path == string(scripted.Responses) {
		answer.Thinking = "Next step." // without reasoning, Vercel sends no references
	}
	for i := range answer.Calls {
		id := fmt.Sprintf("call_%s%d", serial, i)
		answer.Calls[i].ID, p.stored["fc_"+id] = id, id
	}
	written := httptest.NewRecorder()
	upstream := scripted.Upstream(func(string) scripted.Answer { return answer })
	upstream.ServeHTTP(written, httptest.NewRequest(http.MethodPost, path, strings.NewReader(encode(object{"stream": request.Stream}))))
	w.Header().Set("Content-Type", written.Header().Get("Content-Type"))
	_, err := w.Write(fixedID.ReplaceAll(written.Body.Bytes(), []byte(`"${1}`+serial+`"`)))
	return err
}

func (p *provider) checkHistory(request modelRequest) error {
	unanswered := map[string]bool{}
	for _, item := range append(request.Input, request.Messages...) {
		switch {
		case item.Type == "item_reference":
			id, isStored := p.stored[item.ID]
			if !isStored {
				return fmt.Errorf("item with id %q not found", item.ID)
			}
			p.references.Add(1)
			if id != "" {
				unanswered[id] = true
			}
		case item.Type == "function_call":
			unanswered[item.CallID] = true
		case item.Type == "function_call_output" || item.ToolCallID != "":
			id := cmp.Or(item.CallID, item.ToolCallID)
			if !unanswered[id] {
				return fmt.Errorf("no tool call found for the output with call_id %q", id)
			}
			delete(unanswered, id)
		}
		for _, each := range item.ToolCalls {
			unanswered[each.ID] = true
		}
	}
	for id := range unanswered {
		return fmt.Errorf("no tool output found for call %q", id)
	}
	return nil
}
