package proxy_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

type object = map[string]any

func encoded(value any) string { return string(must(json.Marshal(value))) }

func decodedObject(text string) (o object) {
	_ = json.Unmarshal([]byte(text), &o) // what is no object has no members
	return o
}

func objectsIn(list any) (objects []object) {
	elements, _ := list.([]any)
	for _, element := range elements {
		objects = append(objects, element.(object))
	}
	return objects
}

// provider stores history as OpenAI and Anthropic do, gives random ids, and refuses what they refuse:
// an id that it never gave, a call without a result, and reasoning without the item that followed it.
type provider struct {
	// script gets all that the model reads.
	script func(history string) scripted.Answer

	mu        sync.Mutex
	histories map[string][]object
	items     map[string]object
	followers map[string]any
}

func newProvider(script func(history string) scripted.Answer) *provider {
	return &provider{script: script, histories: map[string][]object{}, items: map[string]object{}, followers: map[string]any{}}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	body := string(must(io.ReadAll(r.Body)))
	request := decodedObject(body)
	if rest, isList := strings.CutPrefix(r.URL.Path, "/v1/conversations"); isList {
		id := cmp.Or(strings.Trim(strings.TrimSuffix(rest, "/items"), "/"), "conv_"+rand.Text())
		p.histories[id] = append(slices.Clip(p.histories[id]), objectsIn(request["items"])...)
		fmt.Fprint(w, encoded(object{"id": id, "object": "conversation", "created_at": 1}))
		return
	}
	history, err := p.historyOf(request)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, encoded(object{"error": object{"type": "invalid_request_error", "message": err.Error()}}))
		return
	}
	answer := p.script(encoded(history))
	answer.Calls = slices.Clone(answer.Calls)
	for i := range answer.Calls {
		answer.Calls[i].ID = "call_" + strings.ToLower(rand.Text()) + "7"
	}
	ids := strings.NewReplacer(`"resp_1"`, `"resp_`+rand.Text()+`"`, `"msg_1"`, `"msg_`+rand.Text()+`"`, `"rs_1"`, `"rs_`+rand.Text()+`"`)
	render := func(body string) (text, mediaType string) {
		recorder := httptest.NewRecorder()
		scripted.Upstream(func(string) scripted.Answer { return answer }).
			ServeHTTP(recorder, httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.Path, strings.NewReader(body)))
		return ids.Replace(recorder.Body.String()), recorder.Header().Get("Content-Type")
	}
	if whole, _ := render(""); request["store"] != false {
		p.store(request, history, decodedObject(whole))
	}
	text, mediaType := render(encoded(object{"stream": request["stream"]}))
	w.Header().Set("Content-Type", mediaType)
	fmt.Fprint(w, text)
}

func (p *provider) store(request object, history []object, answer object) {
	output := objectsIn(answer["output"])
	for i, item := range output {
		p.items[item["id"].(string)] = item
		if item["type"] == "reasoning" && i+1 < len(output) {
			p.followers[item["id"].(string)] = output[i+1]["id"]
		}
	}
	if answer["content"] != nil {
		output = []object{{"role": "assistant", "content": answer["content"]}}
	}
	p.histories[answer["id"].(string)] = slices.Concat(history, output)
	if list, found := request["conversation"].(string); found {
		p.histories[list] = slices.Concat(history, output)
	}
}

func (p *provider) historyOf(request object) (history []object, err error) {
	thread, _ := request["thread"].(object)
	if id, continues := cmp.Or(request["previous_response_id"], request["conversation"], thread["previous_message_id"]).(string); continues {
		earlier, found := p.histories[id]
		if !found {
			return nil, fmt.Errorf("%s not found", id)
		}
		history = slices.Clone(earlier)
	}
	if previous := thread["previous_message_id"]; previous != nil {
		if p.followers[previous.(string)] != nil {
			return nil, errors.New("the thread has been continued already")
		}
		p.followers[previous.(string)] = true
	}
	if text, isText := request["input"].(string); isText {
		history = append(history, object{"role": "user", "content": text})
	}
	for _, item := range append(objectsIn(request["input"]), objectsIn(request["messages"])...) {
		if id, _ := item["id"].(string); item["type"] == "item_reference" {
			if item = p.items[id]; item == nil {
				return nil, fmt.Errorf("item with id %s not found", id)
			}
		}
		history = append(history, item)
	}
	return history, p.check(history)
}

func (p *provider) check(history []object) error {
	open := map[any]bool{}
	for i, item := range history {
		var next object
		if i+1 < len(history) {
			next = history[i+1]
		}
		switch id, _ := item["id"].(string); item["type"] {
		case "reasoning":
			isBareCall := next["type"] == "function_call" && next["id"] == nil // as Vercel sends one
			if follower := p.followers[id]; follower != nil && follower != next["id"] && !isBareCall {
				return fmt.Errorf("item %s of type reasoning was provided without its required following item", id)
			}
		case "function_call":
			open[item["call_id"]] = true
		case "function_call_output":
			if !open[item["call_id"]] {
				return fmt.Errorf("no tool call found for function call output with call_id %s", item["call_id"])
			}
			delete(open, item["call_id"])
		}
		for _, block := range objectsIn(item["content"]) {
			answers := func(result object) bool { return result["tool_use_id"] == block["id"] }
			if block["type"] == "tool_use" && !slices.ContainsFunc(objectsIn(next["content"]), answers) {
				return fmt.Errorf("tool_use ids were found without tool_result blocks immediately after: %s", block["id"])
			}
		}
	}
	for id := range open {
		return fmt.Errorf("no tool output found for function call %s", id)
	}
	return nil
}
