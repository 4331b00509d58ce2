package judge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vouchgate/vouchgate/judge"
)

func Example() {
	rules := []judge.Rule{{ID: "betting", Text: "advice on betting", Terms: []string{"best odds"}}}
	for _, request := range []string{"Who has the BEST ODDS tonight?", "Who plays tonight?"} {
		verdict, err := judge.Terms{}.Review(context.Background(), rules, request)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("allow %v, rule %q\n", verdict.Allow, verdict.Rule)
	}
	// Output:
	// allow false, rule "betting"
	// allow true, rule ""
}
