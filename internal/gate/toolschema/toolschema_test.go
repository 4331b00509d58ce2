package toolschema

import (
	"fmt"
	"strings"
	"testing"
)

func TestSearchingThroughReferencesIsBounded(t *testing.T) {
	for count, want := range map[int]bool{500: false, 4000: true} {
		var properties, members []string
		for i := range count {
			properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":"#/d"}`, i))
			members = append(members, fmt.Sprintf(`"m%d":1`, i))
		}
		schema := Read(fmt.Appendf(nil, `{"properties":{%s},"d":{%s}}`, strings.Join(properties, ","), strings.Join(members, ",")))
		if schema.Cut != want {
			t.Errorf("%d references to as many members: cut is %v", count, schema.Cut)
		}
	}
}
