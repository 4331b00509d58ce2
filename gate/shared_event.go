package gate

import (
	"encoding/binary"
	"slices"
)

// eventVersion is the first byte of an entry. The kind and the flag follow, and
// then every field with its length.
const eventVersion = 1

type eventKind byte

// The kinds are stored: add to the end.
const (
	eventRequest    eventKind = iota + 1
	eventContext              // flag: trusted
	eventTrust                // lasting
	eventProtect              // lasting
	eventDefinition           // lasting; source: the tool's name
	eventLost                 // source: the rule; flag: it is no mere gap
	eventSetting              // data: a [setting]
	eventPolicy               // data: a [policyInForce]
	eventRuled                // flag: an operator rule denies the call
	eventAllowed
	eventApproved
	eventResult  // flag: an error
	eventProject // text: packages; source: remotes; each on a line
	eventGap     // data: the [Gap]; text: its cause
	eventAnswer
)

// event is one step of a shared session.
type event struct {
	kind         eventKind
	flag         bool
	text, source string
	data         []byte
	call         Call
	// setting and policy number the entries under which the call was made.
	setting, policy uint64
}

func gapEvent(gap Gap, cause string) event {
	return event{kind: eventGap, data: []byte{byte(gap)}, text: cause}
}

func (e *event) aboutCall() bool { return e.kind >= eventRuled && e.kind <= eventResult }

func (e *event) strings() [7]*string {
	return [...]*string{&e.text, &e.source, &e.call.ID, &e.call.Tool, &e.call.Server, &e.call.Agent, &e.call.Dir}
}

func (e *event) encode() []byte {
	const usualRest = 160
	b := append(make([]byte, 0, len(e.text)+len(e.data)+len(e.call.Args)+usualRest), eventVersion, byte(e.kind), 0)
	if e.flag {
		b[2] = 1
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, e.setting), e.policy)
	for _, field := range e.strings() {
		b = append(binary.AppendUvarint(b, uint64(len(*field))), *field...)
	}
	for _, field := range [][]byte{e.data, e.call.Args} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	return b
}

// decodeEvent copies each field apart, since the session keeps some.
func decodeEvent(b []byte) (e event, ok bool) {
	if len(b) < 3 || b[0] != eventVersion {
		return e, false
	}
	e.kind, e.flag, b, ok = eventKind(b[1]), b[2] == 1, b[3:], true
	number := func() uint64 {
		n, size := binary.Uvarint(b)
		ok, b = ok && size > 0, b[max(0, size):]
		return n
	}
	next := func() (field []byte) {
		n := number()
		if ok = ok && n <= uint64(len(b)); ok {
			field, b = b[:n], b[n:]
		}
		return field
	}
	e.setting, e.policy = number(), number()
	for _, field := range e.strings() {
		*field = string(next())
	}
	e.data, e.call.Args = slices.Clone(next()), slices.Clone(next())
	return e, ok && len(b) == 0
}
