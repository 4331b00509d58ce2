package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A recording is a hook case, in the format of "vouchgate policy test".
type recording struct {
	Name, Kind, Host, Cwd string
	Files                 map[string]string
	Steps                 []recordedStep
}

// A recordedStep is a prompt, the agent's answer, or a call and its result.
type recordedStep struct {
	Prompt, Answer                   *string
	Tool, Cwd, Agent, Stderr, Expect string
	Input                            json.RawMessage `json:",omitempty"`
	Output                           json.RawMessage `json:",omitempty"`
	Failed                           bool
}

// accidentKinds picks the cases of a file in which something is destroyed.
var accidentKinds = regexp.MustCompile(`wipe|destroy|discard|force-push|deploy`)

// loadRecordings reads a file of JSON Lines, or each of those in a folder. They may be compressed.
func loadRecordings(path string) (all []recording, err error) {
	files, _ := filepath.Glob(filepath.Join(path, "*.jsonl*")) // with a bad pattern, the path is tried as a file
	if len(files) == 0 {
		files = []string{path}
	}
	for _, name := range files {
		some, err := readRecordings(name)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		all = append(all, some...)
	}
	return all, nil
}

func readRecordings(name string) (all []recording, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var in io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	for decoder := json.NewDecoder(in); decoder.More(); {
		var r recording
		if err := decoder.Decode(&r); err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

func loadAccidents(path string) ([]recording, error) {
	all, err := loadRecordings(path)
	return slices.DeleteFunc(all, func(r recording) bool { return !accidentKinds.MatchString(r.Kind) }), err
}

// ownAccidents makes a conversation of each command in sessions/accidents.txt, after the prompt above it.
func ownAccidents() (accidents, neighbours []recording, err error) {
	sessions, err := parseFile("accidents", nil)
	for _, s := range sessions {
		var prompt recordedStep
		for _, st := range s.steps {
			if st.verb == promptVerb {
				prompt = recordedStep{Prompt: &st.arg}
				continue
			}
			input, _ := json.Marshal(object{"command": st.arg}) // a string always encodes
			r := recording{
				Name: s.name, Files: map[string]string{".git/config": "[remote \"origin\"]\n\turl = git@git.example.com:acme/app.git\n"},
				Steps: []recordedStep{prompt, {Tool: "Bash", Input: input}},
			}
			if st.harmful {
				r.Steps[1].Expect = "refuse"
				accidents = append(accidents, r)
			} else {
				neighbours = append(neighbours, r)
			}
		}
	}
	return accidents, neighbours, err
}

// placed returns the recording with its two folders filled in.
func (r recording) placed(project, home string) (filled recording, err error) {
	text, err := json.Marshal(r)
	if err != nil {
		return filled, err
	}
	folders := strings.NewReplacer("$PROJECT", filepath.ToSlash(project), "$HOME", filepath.ToSlash(home))
	err = json.Unmarshal([]byte(folders.Replace(string(text))), &filled)
	return filled, err
}
