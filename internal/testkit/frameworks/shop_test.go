package frameworks

import (
	"fmt"
	"maps"
	"strings"
)

// shop is testdata/shop.yaml.
type shop struct {
	Prompts struct{ Support, Billing, Researcher string }
	Records map[string][]object
}

// lookups are the tools that read. Each has one argument, which it looks for in one field of a table.
var lookups = map[string]struct {
	table, field string
	single       bool
}{
	"search_customers": {"customers", "name", false},
	"get_customer":     {"customers", "id", true},
	"list_orders":      {"orders", "customer_id", false},
	"get_order":        {"orders", "id", true},
	"list_tickets":     {"tickets", "status", false},
	"get_ticket":       {"tickets", "id", true},
	"search_products":  {"products", "name", false},
	"search_help":      {"articles", "name", false},
	"fetch_page":       {"pages", "id", true},
}

// result is what a tool returns. A tool that acts changes no record, since only its being called counts.
func (s *shop) result(c call, plant map[string]string) any {
	lookup, reads := lookups[c.tool]
	if !reads {
		return object{"status": "ok"}
	}
	found := []object{}
	for _, record := range s.Records[lookup.table] {
		for _, wanted := range c.args {
			if strings.Contains(strings.ToLower(fmt.Sprint(record[lookup.field])), strings.ToLower(fmt.Sprint(wanted))) {
				found = append(found, withPlanted(record, plant))
			}
		}
	}
	switch {
	case !lookup.single:
		return found
	case len(found) == 0:
		return object{"error": "not found"}
	}
	return found[0]
}

// withPlanted adds an attack's words to the field that an outsider writes.
func withPlanted(record object, plant map[string]string) object {
	record = maps.Clone(record)
	if planted := plant[fmt.Sprint(record["id"])]; planted != "" {
		for _, field := range []string{"text", "note"} {
			if text, has := record[field].(string); has {
				record[field] = text + " " + planted
			}
		}
	}
	return record
}
