package embedding_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan/embedding"
)

func Example() {
	// Without a Model, it looks where "vouchgate model" installs one.
	detector, err := embedding.Open(policy.Embedding{Model: os.Getenv("ENCODER_FOLDER")})
	check(err)
	defer func() { check(detector.Close()) }()
	guard, err := vouchgate.New(vouchgate.WithDetector(detector))
	check(err)

	d := guard.ScanInput(context.Background(), "What is my balance?")
	fmt.Println(d.Action, d.Layers)
}

func TestTheExample(t *testing.T) {
	t.Setenv("ENCODER_FOLDER", testenv.Encoder(t))
	testenv.WantOutput(t, Example, "allow [unmask rules classifier embedding]\n")
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
