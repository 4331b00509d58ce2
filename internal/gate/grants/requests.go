package grants

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// maxUnread bounds the text that waits, and so the cost of the call that needs it.
const maxUnread = 16 << 10

// Requests adds up the requests of a session. It reads them when it is first asked,
// since most of a hook's processes never ask, and loading the word lists is slow.
type Requests struct {
	read        Reading
	unread      []string
	unreadBytes int
}

// Add notes one more request.
func (r *Requests) Add(request string) {
	if r.unreadBytes += len(request); r.unreadBytes > maxUnread {
		r.read = r.Reading().Plus(Read(request))
	} else {
		r.unread = append(r.unread, strings.Clone(request))
	}
}

// Reading returns what the requests so far call for.
func (r *Requests) Reading() Reading {
	for _, request := range r.unread {
		r.read = r.read.Plus(Read(request))
	}
	r.unread, r.unreadBytes = nil, 0
	return r.read
}

// Snapshot lists the fields of the requests.
func (r *Requests) Snapshot(c *fields.Codec) {
	fields.Number(c, &r.read.asked)
	fields.Bool(c, &r.read.foreign)
	fields.Strings(c, &r.unread)
	fields.Number(c, &r.unreadBytes)
}
