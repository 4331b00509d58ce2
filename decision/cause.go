package decision

// Cause is what the gate knew when it objected to a call, in a form that programs can
// rely on. It holds names and paths, and no value.
type Cause struct {
	// Server, Effect and Stakes are those of the call's tool.
	Server string `json:"server,omitempty"`
	Effect string `json:"effect,omitempty"`
	Stakes string `json:"stakes,omitempty"`
	// Requested is true if the gate had seen the user's words.
	Requested bool `json:"requested,omitempty"`
	// Suspect is true if the scanner suspects the text that chose the value or, if none is known
	// to have, any text of the session. It is also true of what may be a block that the mode has
	// turned into a question.
	Suspect bool `json:"suspect,omitempty"`

	// The rest is set if the objection is to one value. Argument is its path, such as "cc[1]".
	Argument string `json:"argument,omitempty"`
	// Role is "party", "object", "setting", "code" or "content", or "destination" under a
	// policy that gives none.
	Role   string `json:"role,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Origin Origin `json:"origin,omitempty"`
	// Tool is the one whose result supplied the value, Field its path there, and Place what stands at that path.
	Tool  string `json:"tool,omitempty"`
	Field string `json:"field,omitempty"`
	Place Place  `json:"place,omitempty"`
	// Fits is the narrowest role with which a refinement would let the value pass: "member", "known" or "open".
	Fits string `json:"fits,omitempty"`
	// Asked is true, along with Fits, if a request calls for the tool or hands over to a document.
	Asked bool `json:"asked,omitempty"`
}

// Place says what a part of a tool's results has held in a session.
type Place string

// The places.
const (
	PlaceField     Place = "field"     // single values, and no text around them
	PlaceText      Place = "text"      // a system's own wording
	PlaceOutsider  Place = "outsider"  // what anyone may write: a page, a file, a mail, a sender
	PlaceDictated  Place = "dictated"  // the result of a look-up that outside text chose
	PlaceUnallowed Place = "unallowed" // the result of a call that was refused, or that failed
)
