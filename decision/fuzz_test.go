package decision_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
)

// dumps writes what encoding/json has read as Python's json.dumps would.
func dumps(value any) string {
	var parts []string
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, dumps(key)+":"+dumps(v[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, dumps(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case string:
		for _, unit := range utf16.Encode([]rune(v)) {
			if unit >= ' ' && unit <= '~' || strings.ContainsRune("\b\t\n\f\r", rune(unit)) {
				quoted := strconv.Quote(string(rune(unit)))
				parts = append(parts, quoted[1:len(quoted)-1])
			} else {
				parts = append(parts, fmt.Sprintf(`\u%04x`, unit))
			}
		}
		return `"` + strings.Join(parts, "") + `"`
	case json.Number:
		return dumpsNumber(v)
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

func dumpsNumber(n json.Number) string {
	if !strings.ContainsAny(string(n), ".eE") {
		return strings.Replace(string(n), "-0", "0", 1)
	}
	f, _ := n.Float64()
	text := strconv.FormatFloat(f, 'e', -1, 64)
	_, exponent, _ := strings.Cut(text, "e")
	if e, _ := strconv.Atoi(exponent); e < -4 || e >= 16 {
		return text
	}
	if text = strconv.FormatFloat(f, 'f', -1, 64); !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func FuzzID(f *testing.F) {
	f.Add(`{"b":[1.5e3,"\ud83d\ude00\ud800",null],"a":{}}`)
	f.Add(`{"\uffff":[-0,-0.0,1E16,0.0001,1e-5,12345678901234567890], "😀":"\/\b\u007f\ud83d\ude00é", "_expires_at":true}`)
	f.Add(`{"a":1,"\u0061":1e999}`)
	f.Add("\f{}")
	surrogate := regexp.MustCompile(`\\u[dD][89a-fA-F]`)
	f.Fuzz(func(t *testing.T, claims string) {
		id, err := decision.ID([]byte(claims), "1")
		if spaced, _ := decision.ID([]byte(" "+claims+"\n"), "1"); spaced != id {
			t.Error("white space changed the id")
		}
		var object map[string]any
		in := json.NewDecoder(strings.NewReader(claims))
		in.UseNumber()
		if !json.Valid([]byte(claims)) || in.Decode(&object) != nil || object == nil {
			if err == nil {
				t.Error("what is no JSON object has an id")
			}
			return
		}
		if !jsontext.Value(claims).IsValid() {
			// Python keeps a lone surrogate, which Go's readers refuse or replace.
			if err == nil && !surrogate.MatchString(claims) {
				t.Error("a repeated key or broken UTF-8 has an id")
			}
			return
		}
		if err != nil {
			if !strings.Contains(err.Error(), "float64") && !strings.Contains(err.Error(), "deeper") {
				t.Error(err)
			}
			return
		}
		object["_expires_at"] = json.Number("1")
		canonical := dumps(object)
		if again, _ := decision.ID([]byte(canonical), ""); id != fmt.Sprintf("%x", sha256.Sum256([]byte(canonical))) || again != id {
			t.Errorf("the id is not that of %s", canonical)
		}
	})
}

func FuzzRecord(f *testing.F) {
	genuine := sealed()
	record, _ := json.Marshal(genuine)
	f.Add(record)
	f.Fuzz(func(t *testing.T, data []byte) {
		var d decision.Decision
		if json.Unmarshal(data, &d) != nil || d.Verify(time.Time{}) != nil {
			return
		}
		if d.ID != genuine.ID || d.Action != genuine.Action || d.ToolName != genuine.ToolName || !d.ExpiresAt.Equal(expiry) || d.Observed {
			t.Errorf("verified as %+v", d)
		}
	})
}
