package histories

import (
	"crypto/sha256"
	"encoding/json"
)

// Item is one message, call or result, as JSON.
type Item struct {
	Raw    []byte            `json:"raw"`
	Digest [sha256.Size]byte `json:"-"`
	// ID is set for an item of an answer, which a later request may refer to.
	ID string `json:"id,omitempty"`
	// Instead is what the provider must get for such a reference, if its own copy is another.
	Instead [][]byte `json:"instead,omitempty"`
}

// Record is what one exchange added to a conversation. It does not change once it is added.
type Record struct {
	// Name is the record's own, and AnswerID the provider's.
	Name     string `json:"name"`
	AnswerID string `json:"answer_id,omitempty"`
	// Items follow the first Kept items of the history of the record named Parent.
	Parent string `json:"parent,omitempty"`
	Kept   int    `json:"kept,omitempty"`
	Items  []Item `json:"items,omitempty"`
	// Owed are results that the provider waits for, of calls that the client never got.
	Owed [][]byte `json:"owed,omitempty"`
	// Settings are the fields of a request that hold for all later ones.
	Settings []byte `json:"settings,omitempty"`
	// Replaces names the record that stood for this exchange while it was under way.
	Replaces string `json:"replaces,omitempty"`
}

// decode returns a record that shares no memory with its entry.
func decode(entry []byte) (*Record, error) {
	r := new(Record)
	err := json.Unmarshal(entry, r)
	for i := range r.Items {
		r.Items[i].Digest = sha256.Sum256(r.Items[i].Raw)
	}
	return r, err
}

// ids lists the provider's ids that lead to a record.
func (r *Record) ids() (ids []string) {
	if r.AnswerID != "" {
		ids = append(ids, r.AnswerID)
	}
	for _, item := range r.Items {
		if item.ID != "" {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

// Place is where a history ends: after so many items of a record's. The zero value is the start.
type Place struct {
	log, record string
	items       int
}

// Log names the log of a place.
func (p Place) Log() string { return p.log }

// History is a conversation up to some answer.
type History struct {
	End      Place
	Items    []Item
	Owed     [][]byte
	Settings []byte
}
