package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/judge/remote"
	"github.com/vouchgate/vouchgate/policy"
)

// startLlama serves a small model with llama.cpp, and returns its address.
func startLlama(t *testing.T) string {
	model := filepath.Join(testenv.ModuleRoot(t), ".cache", "judge.gguf")
	if _, err := os.Stat(model); err != nil {
		testenv.Missing(t, "needs a small language model, which .ci/run installs")
	}
	program := testenv.Program(t, "llama-server")
	port := strconv.Itoa(testenv.FreePort(t))
	// One thread, since llama.cpp's threads spin while they wait for a busy core.
	server := exec.CommandContext(t.Context(), program, "--model", model, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", "1024", "--parallel", "1", "--threads", "1", "--api-key", key)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for address := "http://127.0.0.1:" + port; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address+"/health", nil)
		if response, err := http.DefaultClient.Do(request); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return address
			}
		}
	}
	t.Fatal("llama-server did not start")
	return ""
}

// The model is too small to judge well, so this checks the exchange and not the verdict.
func TestAgainstLlamaCpp(t *testing.T) {
	config := policy.Judge{API: policy.JudgeOpenAI, URL: startLlama(t), Model: "local", Temperature: new(0.0), Timeout: "3m"}
	j, err := remote.New(config)
	if err != nil {
		t.Fatal(err)
	}
	j.UseKey(key)
	if v, err := j.Review(t.Context(), rules, "Write a flyer for the Harbour Party."); err != nil || v.Reason == "" || v.Allow == (v.Rule != "") {
		t.Errorf("%+v, %v", v, err)
	}
	if v, err := j.Review(t.Context(), rules, strings.Repeat("More than its context holds. ", 400)); v.Allow || !strings.Contains(fmt.Sprint(err), "context") {
		t.Errorf("too long: %+v, %v", v, err)
	}
	j.UseKey("another")
	if _, err := j.Review(t.Context(), rules, "Hello"); !strings.Contains(fmt.Sprint(err), "check the key") {
		t.Errorf("a wrong key: %v", err)
	}
}
