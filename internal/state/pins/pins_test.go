package pins

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func open(t *testing.T, folder string) *Server {
	t.Helper()
	s, err := Open(folder, "", []string{"npx", "-y", "notes-server", "--token", "hunter2"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// list reviews a page of name=description pairs and returns the names that are held.
func list(t *testing.T, s *Server, last bool, tools ...string) string {
	t.Helper()
	var page []Entry
	for _, pair := range tools {
		name, description, _ := strings.Cut(pair, "=")
		page = append(page, Entry{name, []byte(`{"name":"` + name + `","description":"` + description + `"}`)})
	}
	held, err := s.Review(page, last)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, change := range held {
		names = append(names, change.Tool)
	}
	return strings.Join(names, ",")
}

func holds(t *testing.T, s *Server, name string) *Change {
	t.Helper()
	change, _, err := s.Holds(name)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func TestOnlyTheFirstListingIsTrusted(t *testing.T) {
	folder := t.TempDir()
	first := open(t, folder)
	if held := list(t, first, false, "a=1") + list(t, first, true, "b=1"); held != "" {
		t.Errorf("the first listing held %s", held)
	}
	if held := list(t, first, true, "a=1", "b=2", "c=1"); held != "b,c" {
		t.Errorf("a later listing held %q", held)
	}
	// A new process holds them before it has seen a listing.
	second := open(t, folder)
	if holds(t, second, "a") != nil || holds(t, second, "c") == nil {
		t.Error("a cached list got round the pins")
	}
	if err := second.Accept(*holds(t, second, "b")); err != nil {
		t.Fatal(err)
	}
	if holds(t, first, "b") != nil || holds(t, first, "c") == nil || list(t, first, true, "b=1")+list(t, first, true, "b=2") != "" {
		t.Error("accepting one tool elsewhere did not release exactly that one")
	}
	if status, _ := first.Status(); status.Label != "npx notes-server" || status.Pinned != 2 {
		t.Errorf("%+v", status)
	}
}

func TestACallEndsTheFirstListing(t *testing.T) {
	s := open(t, t.TempDir())
	list(t, s, false, "a=1")
	if holds(t, s, "a"); list(t, s, false, "b=1") != "b" {
		t.Error("a listing that never ends kept enrolling tools")
	}
}

func TestAnAcceptanceCoversOnlyWhatWasShown(t *testing.T) {
	s := open(t, t.TempDir())
	list(t, s, true, "a=1")
	list(t, s, true, "a=2")
	shown := holds(t, s, "a")
	list(t, s, true, "a=3")
	if err := s.Accept(*shown); err != nil || holds(t, s, "a") == nil {
		t.Errorf("a swap during the question was accepted (%v)", err)
	}
}

func TestDamagedPinsAreNotAFirstUse(t *testing.T) {
	s := open(t, t.TempDir())
	for _, content := range []string{"", `{"version":1}`, `{"version":1,"tools":{"a":null}}`, `{"version":2,"tools":{}}`} {
		if err := os.WriteFile(s.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Review(nil, true); err == nil {
			t.Errorf("%q was read", content)
		}
	}
}

func TestSame(t *testing.T) {
	const original = `{"name":"a","inputSchema":{"required":["x","y"],"properties":{"x":{"enum":[1,2]},"y":{}}}}`
	for other, want := range map[string]bool{
		`{"inputSchema":{"properties":{"y":{ },"x":{"enum":[1.0,2]}},"required":["y","x"]},"name":"\u0061","_meta":{"t":1}}`: true,
		strings.Replace(original, "[1,2]", "[2,1]", 1):                       false,
		strings.Replace(original, `"y":{}`, `"y":{},"z":{}`, 1):              false,
		strings.Replace(original, `"y":{}`, `"y":{"_meta":"read me"}`, 1):    false,
		strings.Replace(original, `"name":"a"`, `"name":"a","name":"b"`, 1):  false,
		strings.Replace(original, `"name":"a"`, `"name":"a","title":"A"`, 1): false,
		strings.Replace(original, `"x":{"enum":[1,2]}`, `"x.enum":[1,2]`, 1): false,
	} {
		if Same([]byte(original), []byte(other)) != want {
			t.Errorf("%s: want %v", other, want)
		}
	}
}

func TestDifference(t *testing.T) {
	change := Change{Old: []byte(`{"name":"a","description":"Adds."}`), New: []byte(`{"annotations":{"x":true},"name":"a","description":"Adds.\u202e"}`)}
	want := []string{`- description: "Adds."`, `+ description: "Adds.\u202e"`, `+ annotations.x: true`}
	if got := change.Difference(); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
