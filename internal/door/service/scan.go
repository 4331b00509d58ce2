package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const (
	// maxItems bounds a batch, and the events of one request.
	maxItems = 1000
	// scannedTogether lets a batch's records share their writes to a database.
	scannedTogether = 32
)

// scanRequest is one text to decide on.
type scanRequest struct {
	vouchgate.Document
	stage decision.Stage
	id    string
	// file, unless it is nil, stands in place of the text.
	file     []byte
	encoding string
}

var (
	textKeys = []string{"text", "stage", "source", "trust", "id"}
	scanKeys = slices.Concat(textKeys, []string{"file", "encoding"})
)

// parseScan refuses other keys: under a misspelled "stage", a document would pass as a prompt.
func parseScan(body []byte, path string, keys ...string) (scanRequest, error) {
	o := jsonx.Parse(body)
	o.RefuseOthers("use "+strings.Join(keys, ", "), keys...)
	if !o.Has("file") {
		o.Require("text")
	}
	r := scanRequest{
		Document: vouchgate.Document{Text: o.Text("text"), Source: o.Name("source"), Trusted: o.OneOf("trust", "trusted", "untrusted") == "trusted"},
		stage:    decision.Stage(cmp.Or(o.OneOf("stage", "input", "context", "output", "policy"), "input")),
		id:       o.ID("id"),
	}
	if o.Has("file") || o.Has("encoding") {
		r.readFile(o)
	}
	return r, faultIn(o, path)
}

// faultIn returns what is wrong with the object at a path of the body, or nil.
func faultIn(o *jsonx.Object, path string) error {
	switch {
	case o.Err == nil:
		return nil
	case path == "":
		return badField(o.Field, "the body: %v", o.Err)
	case o.Field == "":
		return badField(path, "%s: %v", path, o.Err)
	}
	return badField(path+"."+o.Field, "%s: %v", path, o.Err)
}

func (s *Service) readScan(x *exchange, keys ...string) (scanRequest, error) {
	body, err := s.readBody(x)
	if err != nil {
		return scanRequest{}, err
	}
	return parseScan(body, "", keys...)
}

// readList reads a body that is one list under a key.
func (s *Service) readList(x *exchange, key string) ([]jsontext.Value, error) {
	body, err := s.readBody(x)
	if err != nil {
		return nil, err
	}
	o := jsonx.ParseShallow(body)
	o.Require(key)
	o.RefuseOthers("send only "+key, key)
	list := o.Items(key)
	if len(list) > maxItems {
		return nil, badField(key, "%q has %d entries: send at most %d at a time", key, len(list), maxItems)
	}
	return list, faultIn(o, "")
}

// recorded runs work, and fails if the ledger refused a record meanwhile: an answer
// promises that its records are kept. The record may have been another request's.
func (s *Service) recorded(work func()) error {
	before := s.unrecorded.Load()
	work()
	if s.unrecorded.Load() != before {
		return errors.New("a record was not written")
	}
	return nil
}

func (s *Service) decide(ctx context.Context, x *exchange, r *scanRequest) (d decision.Decision, err error) {
	ctx = vouchgate.WithScope(ctx, vouchgate.Scope{Caller: x.caller.Name, CallID: r.id})
	if err := s.recorded(func() { d = scanTextOrFile(ctx, x.guard, r) }); err != nil {
		return d, unavailable(err)
	}
	return d, nil
}

// scanning returns the handler of one text, at a fixed stage or else at that of the body.
func scanning(stage decision.Stage, keys ...string) func(*Service, *exchange) (any, error) {
	return func(s *Service, x *exchange) (any, error) {
		r, err := s.readScan(x, keys...)
		if err != nil {
			return nil, err
		}
		r.stage = cmp.Or(stage, r.stage)
		return s.decide(x.Context(), x, &r)
	}
}

func (s *Service) scanBatch(x *exchange) (any, error) {
	items, err := s.readList(x, "items")
	if err != nil {
		return nil, err
	}
	requests := make([]scanRequest, len(items))
	for i, item := range items {
		if requests[i], err = parseScan(item, fmt.Sprintf("items[%d]", i), scanKeys...); err != nil {
			return nil, err
		}
	}
	// Each item counts against the rate, up to what a caller can save up.
	limiter := x.caller.limiter
	if len(items) > 1 && !limiter.AllowN(time.Now(), min(len(items), limiter.Burst())-1) {
		return nil, s.tooFast()
	}
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	records := make([]decision.Decision, len(items))
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(scannedTogether)
	for i := range requests {
		work.Go(func() (err error) {
			if ctx.Err() != nil {
				return refuse(http.StatusServiceUnavailable, "busy", "the batch took over %v: send fewer items", workTimeout)
			}
			records[i], err = s.decide(ctx, x, &requests[i])
			return err
		})
	}
	return map[string]any{"records": records}, work.Wait()
}
