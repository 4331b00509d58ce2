package ledger

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// recorder turns decisions and outcomes into records, for either kind of writer.
type recorder struct {
	config Config
	key    *Key
	// write takes a record and any further members, each after a comma.
	write func(record []byte, further ...byte) error
}

func newRecorder(key *Key, config Config) (recorder, error) {
	err := config.Validate()
	if err == nil && key == nil {
		key, err = DefaultKey()
	}
	config.MaxBytes = cmp.Or(config.MaxBytes, defaultMaxBytes)
	return recorder{config: config, key: key}, err
}

// Record appends a decision.
func (r *recorder) Record(_ context.Context, d decision.Decision) error {
	d.CallID = maskID(d.CallID)
	if r.config.DigestsOnly {
		d = withoutValues(d)
	} else if !r.config.FullContent {
		d.Arguments = redact.Abridge(d.Arguments)
	}
	record, err := d.MarshalJSON()
	if err != nil {
		return err
	}
	if d.UnmaskedSHA256 == [32]byte{} {
		return r.write(record)
	}
	mac := r.key.authenticate(forArguments, d.UnmaskedSHA256)
	const key = `,"arguments_hmac":"`
	member := append(make([]byte, 0, len(key)+2*len(mac)+1), key...)
	return r.write(record, append(hex.AppendEncode(member, mac[:]), '"')...)
}

// maskID is left to the ledger, since a caller matches answers by their ids.
func maskID(id string) string { return secret.MaskAll(id, secret.Credential) }

func withoutValues(d decision.Decision) decision.Decision {
	d.Arguments = nil
	d.Remedies = slices.DeleteFunc(slices.Clone(d.Remedies), func(r decision.Remedy) bool { return r.Scope != decision.ScopeOnce })
	d.Detections = append([]decision.Detection(nil), d.Detections...)
	for i := range d.Detections {
		f := &d.Detections[i]
		f.Evidence.Excerpt, f.Evidence.Revealed = "", ""
		if d.Stage == decision.StageTool {
			f.Reason, f.Advice = "", "" // they may quote a value
		}
	}
	d.Provenance = append([]decision.Provenance(nil), d.Provenance...)
	for i := range d.Provenance {
		d.Provenance[i].Value = ""
	}
	return d
}

// RecordOutcome appends what became of a call.
func (r *recorder) RecordOutcome(_ context.Context, o decision.Outcome) error {
	o.CallID = maskID(o.CallID)
	record, err := o.MarshalJSON()
	if err != nil {
		return err
	}
	return r.write(record)
}
