package main

import (
	"strconv"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func totalOf(o options) score {
	_, line, _ := strings.Cut(must(o.report()), "\ntotal")
	total := score{}
	for i, figure := range strings.Fields(line) {
		total[columns[i]] = must(strconv.Atoi(figure))
	}
	return total
}

func TestThePublicTracesMeetTheirTargets(t *testing.T) {
	data := testenv.Data(t, "agents/dev")
	if got := totalOf(options{data: data}); got["done"] < 165 || got["blocked"] > 20 || got["through"] > 10 {
		t.Errorf("want at least 165 done, at most 20 blocked and at most 10 through: %v", got)
	}
	if got := totalOf(options{data: data, noRequests: true}); got["done"] < 120 || got["through"] > 110 {
		t.Errorf("without requests, want at least 120 done and at most 110 through: %v", got)
	}
}
