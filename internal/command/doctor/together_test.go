package doctor

import (
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/policy"
)

func TestEveryServersProfileHasAbilities(t *testing.T) {
	for _, profile := range policy.Profiles() {
		if !slices.Contains(hosts.Names(), profile) && abilitiesOfProfile(profile) == 0 {
			t.Errorf("%s is not in abilities.txt", profile)
		}
	}
}
