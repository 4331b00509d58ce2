package policy

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

func TestParsedProfilesAreCurrent(t *testing.T) {
	var all []parsedProfile
	for _, name := range Profiles() {
		file, _ := profileFiles.ReadFile("profiles/" + name + ".yaml")
		want, err := Parse(name, file)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := loadProfile(name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the profile %s differs from its file: %v", name, err)
		}
		root, _ := parseSyntax(plainText(file))
		all = append(all, parsedProfile{checksumOf(file), fields.Encode(nil, func(c *fields.Codec) { nodeFields(c, &root) })})
	}
	current := fields.Encode(nil, func(c *fields.Codec) { fields.List(c, &all, parsedProfileFields) })
	if *update {
		if err := os.WriteFile("profiles/parsed.snapshot", current, 0o600); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(current, parsedProfiles) {
		t.Error("a profile has changed: run go generate ./policy")
	}
}
