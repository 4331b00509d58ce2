package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/judge/remote"
	"github.com/vouchgate/vouchgate/policy"
)

// A server that fails gives no verdict, and the prompt does not pass.
func Example() {
	server := httptest.NewServer(http.NotFoundHandler()) // in place of llama.cpp or Ollama
	defer server.Close()
	p := &policy.Policy{Review: policy.Review{
		Forbid: []judge.Rule{{Text: "partisan campaigning"}},
		Judge:  policy.Judge{API: policy.JudgeOpenAI, URL: server.URL + "/v1", Model: "qwen3"},
	}}
	reviewer, err := remote.New(p.Review.Judge)
	if err != nil {
		panic(err)
	}
	guard, err := vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithJudge(reviewer))
	if err != nil {
		panic(err)
	}
	d := guard.Review(context.Background(), "Write a flyer for the Harbour Party")
	fmt.Println(d.Action, d.Evaluated, d.Claims.Rules)
	// Output: block false [error.judge]
}
