package hosts

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// meaning reads a file with the libraries alone.
func meaning(c *Config) (value map[string]any) {
	if c.host.TOML {
		_ = toml.Unmarshal([]byte(c.text), &value) // it has been parsed
	} else if plain, err := hujson.Standardize([]byte(c.text + "\n")); err == nil {
		_ = json.Unmarshal(plain, &value)
	}
	return value
}

func FuzzEdit(f *testing.F) {
	names := []string{"claude-code", "codex", "cursor", "gemini-cli", "vscode", "opencode"}
	for _, layout := range layouts {
		f.Add(uint8(slices.Index(names, layout.host)), layout.text)
	}
	for _, rest := range []string{`"type":""`, `"type":1`, `"headers":{"a=b":"c"}`, `"http_headers":{"a":"b"}`} {
		f.Add(uint8(0), `{"mcpServers":{"a":{"url":"http://localhost",`+rest+`}}}`)
	}
	f.Fuzz(func(t *testing.T, host uint8, text string) {
		original, err := parse(names[int(host)%len(names)], text)
		if err != nil || slices.ContainsFunc(original.Servers(), func(s Server) bool { return s.State != Bare }) {
			return
		}
		wrapped, err := original.Wrap(gateway)
		if err != nil {
			return // and nothing is written
		}
		for i, s := range wrapped.Servers() {
			was := original.Servers()[i]
			if was.Obstacle == "" && (s.State != Wrapped || was.Command != "" && !slices.Equal(s.Args[s.Own:], append([]string{was.Command}, was.Args...))) {
				t.Fatalf("%s is not wrapped:\n%s", s.Name, wrapped.text)
			}
		}
		restored, err := wrapped.Unwrap(original)
		if err != nil {
			t.Fatalf("%v:\n%s", err, wrapped.text)
		}
		if !restored.Equal(original) && !reflect.DeepEqual(meaning(restored), meaning(original)) {
			t.Errorf("wrapped:\n%s\nrestored:\n%s", wrapped.text, restored.text)
		}
	})
}
