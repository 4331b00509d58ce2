package policy

// Results says what becomes of text that a tool or server returns, at a front
// door that stands between it and the model.
type Results struct {
	Hostile Hostile `json:"hostile,omitzero"`
	// MaskSecrets replaces credentials with "[masked KIND]".
	MaskSecrets bool `json:"mask_secrets,omitzero"`
}

// Hostile says what becomes of a result that the scanner blocks.
type Hostile string

// The settings. The zero value is the first.
const (
	HostileWarn     Hostile = "warn"     // it is passed on with a warning for the model
	HostileRemove   Hostile = "remove"   // its planted sentences give way to a notice; if that is not enough, it is withheld
	HostileWithhold Hostile = "withhold" // the model gets a notice in its place
)
