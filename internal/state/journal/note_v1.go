package journal

import "slices"

// Version 1 of a note, which only hooks wrote, is noteTag, 1, a kind, a digest and JSON.
const (
	v1SubjectAt = 3
	v1BodyAt    = v1SubjectAt + len(Digest{})

	v1Project, v1Delegated = 1, 3
)

// applyV1 takes in what outlasts an upgrade. A question that was open is put again.
func (m *Memory) applyV1(entry []byte) (understood bool) {
	if len(entry) < v1BodyAt || entry[1] != 1 {
		return false
	}
	switch body := entry[v1BodyAt:]; entry[2] {
	case v1Project:
		m.Apply(&Note{Kind: Labelled, Data: slices.Clone(body)})

	case v1Delegated:
		m.Apply(&Note{Kind: Seen, Data: entry[v1SubjectAt:v1BodyAt]})
	}
	return true
}
