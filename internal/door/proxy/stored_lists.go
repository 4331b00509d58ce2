package proxy

import (
	"io"
	"net/http"
	"regexp"

	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// listPath matches where OpenAI's conversations are created, and given items.
var listPath = regexp.MustCompile(`^(?:/[\w-]+)*/conversations(?:/([\w-]+)/items)?$`)

func changesList(r *http.Request) bool {
	return r.Method == http.MethodPost && !upgrades(r) && listPath.MatchString(r.URL.Path)
}

// changeList guards a request that puts items into a conversation. The model will read them, so
// they are checked as the input of a response is.
func (p *Proxy) changeList(w http.ResponseWriter, r *http.Request, q *request, body []byte) {
	given, asResponse := jsonx.Parse(body), jsonx.Map{"input": jsonx.ListOf()}
	if len(body) == 0 {
		given = new(jsonx.Object)
	}
	given.RefuseOthers("leave it out", "items", "metadata")
	if items := given.Typed("items", "[", "a list"); items != nil {
		asResponse["input"] = items
	}
	if id := listPath.FindStringSubmatch(r.URL.Path)[1]; id != "" {
		asResponse["conversation"] = id
	}
	if given.Err != nil {
		p.refuseOrPassOn(w, withBody(r, body), unreadable(given.Err))
		return
	}
	_, refused := p.admit(r, q, jsonx.Compose(asResponse))
	if q.conversation != nil {
		defer p.keep(q.conversation)
	}
	if refused != nil {
		p.refuseOrPassOn(w, withBody(r, body), refused)
		return
	}
	if q.hasChanges() {
		body = given.Set("items", jsonx.ListOf(q.outgoing()...)).Bytes()
	}
	p.forward(w, withBody(r, body), func(response *http.Response) {
		p.noteRejection(r.Context(), q, response)
		a := p.newAnswer(r.Context(), q)
		if err := a.deliverList(w, response); err != nil {
			p.send(w, r, a.explain(err))
		}
	})
}

// deliverList passes on an answer that only repeats what the client sent.
func (a *answer) deliverList(w http.ResponseWriter, response *http.Response) error {
	from, err := decoded(response, response.Body)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(io.LimitReader(from, maxBody))
	if err != nil {
		return err
	}
	switch q := a.request; {
	case isError(response):
	case q.stored.list != "":
		a.conclude(a.ctx, q, histories.Record{Items: q.ownInput()})
	default:
		a.warnUnstored(q.stored.account.StartList(a.ctx, jsonx.ParseShallow(body).Name("id"), q.ownInput()))
	}
	a.begin(w, response, "Content-Encoding")
	_, _ = w.Write(body) // the client may have left
	return nil
}
