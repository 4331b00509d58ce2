package service

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/ledger"
)

const (
	maxReaders  = 4
	usualPage   = 100
	largestPage = 1000
)

// reading runs work on the ledger when it is this request's turn.
func (s *Service) reading(x *exchange, work func(context.Context) (any, error)) (result any, err error) {
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	select {
	case s.readers <- struct{}{}:
		defer func() { <-s.readers }()
		result, err = work(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch _, explained := errors.AsType[*problem](err); {
	case err == nil || explained:
		return result, err
	case ctx.Err() != nil:
		return nil, refuse(http.StatusServiceUnavailable, "busy", `reading the ledger took over %v: try again, or use "vouchgate audit"`, workTimeout)
	}
	return nil, unavailable(err)
}

// checking is reading for work that checks the records against the checkpoint.
func (s *Service) checking(x *exchange, work func(context.Context) (any, error)) (any, error) {
	// A ledger that cannot be signed is the one to look at. The failure may be told only once.
	if err := s.Storage.Sign(); err != nil && s.complaints.Allow() {
		s.Log.Error("the ledger was not signed", "error", err)
	}
	return s.reading(x, work)
}

func (s *Service) listRecords(x *exchange) (any, error) {
	q, limit, err := parseQuery(x.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	return s.checking(x, func(ctx context.Context) (any, error) { return q.Page(ctx, s.pager, limit) })
}

func (s *Service) summarize(x *exchange) (any, error) {
	q, _, err := parseQuery(x.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	return s.checking(x, func(ctx context.Context) (any, error) { return q.Summary(ctx, s.pager) })
}

func (s *Service) checkpoint(x *exchange) (any, error) {
	if err := s.Storage.Sign(); err != nil {
		return nil, unavailable(err)
	}
	return s.reading(x, func(ctx context.Context) (any, error) {
		snapshot, err := s.Storage.Ledger.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		defer snapshot.Close()
		return map[string]string{"checkpoint": string(snapshot.Checkpoint())}, nil
	})
}

func (s *Service) publicKey(*exchange) (any, error) {
	return map[string]string{"public_key": s.Storage.LedgerKey.Public()}, nil
}

func (s *Service) verify(x *exchange) (any, error) {
	return s.checking(x, func(ctx context.Context) (any, error) {
		key := s.Storage.LedgerKey
		report, err := ledger.Verify(ctx, s.Storage.Ledger, key.Public(), ledger.VerifyOptions{Key: key})
		if err == nil && report.Fault == nil && s.Storage.RolledBack != nil {
			report.Fault, err = s.Storage.RolledBack(ctx)
		}
		return audit.NewVerification(report), err
	})
}

func (s *Service) prove(x *exchange) (any, error) {
	seq, err := parseNumber("seq", x.PathValue("seq"), 0, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return s.checking(x, func(ctx context.Context) (any, error) {
		proof, err := ledger.Prove(ctx, s.Storage.Ledger, s.Storage.LedgerKey.Public(), seq)
		if fault, ok := errors.AsType[*ledger.TamperError](err); ok {
			return nil, refuse(http.StatusConflict, "tampered", "the ledger does not verify: %v", fault)
		} else if errors.Is(err, ledger.ErrNoRecord) {
			return nil, refuse(http.StatusNotFound, "unknown_record", "%v", err).at("seq")
		}
		return proof, err
	})
}

func parseNumber(name, text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, badField(name, "%s is %s: give a whole number from %d to %d", name, jsonx.Quote(text), least, most)
	}
	return n, nil
}

func parseFlag(text string) (bool, error) {
	if text != "true" && text != "false" {
		return false, errors.New("give true or false")
	}
	return text == "true", nil
}

// parseQuery refuses what it does not know: a misspelled filter would select everything.
func parseQuery(raw string) (q *audit.Query, limit int, err error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, 0, badField("", "the query is not understood: %v", err)
	}
	q, pageSize := &audit.Query{Before: math.MaxInt64}, int64(usualPage)
	for name, given := range values {
		if len(given) > 1 && name != "action" {
			return nil, 0, badField(name, "the parameter is repeated: give it once")
		}
		switch value := strings.Join(given, ","); name {
		case "limit":
			pageSize, err = parseNumber(name, value, 1, largestPage)
		case "before":
			q.Before, err = parseNumber(name, value, 0, math.MaxInt64)
		case "answers":
			q.Answers, err = parseFlag(value)
		case "allowances":
			q.Allowances, err = parseFlag(value)
		case "session":
			q.Session = value
		case "tool":
			q.Tool = value
		case "rule":
			q.Rule = value
		case "action":
			q.Actions = strings.Split(value, ",")
			err = q.Validate()
		case "stage":
			q.Stage = decision.Stage(value)
			if !slices.Contains(stages, q.Stage) {
				err = errors.New("that is not a stage: use input, context, output, tool or policy")
			}
		case "from":
			q.From, err = audit.ParseTime(value, time.Now().UTC())
		case "until":
			q.Until, err = audit.ParseEnd(value, time.Now().UTC())
		default:
			err = errors.New("there is no such parameter: use session, tool, rule, action, stage, from, until, before, limit, answers or allowances")
		}
		if err != nil {
			return nil, 0, badField(name, "%v", err)
		}
	}
	return q, int(pageSize), nil
}

var stages = []decision.Stage{decision.StageInput, decision.StageContext, decision.StageOutput, decision.StageTool, decision.StagePolicy}
