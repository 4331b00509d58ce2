package doctor

import (
	"time"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
)

// SignIn is what is stored about the sign-in at a server. It is zero for one that uses none.
type SignIn struct {
	// Command signs in.
	Command string
	// Since is the time of the login, or zero if there is no token that could still work.
	Since time.Time
	// Wanted is true if the server has refused a gateway, or the token has run out.
	Wanted bool
	// Err is why the stored sign-in cannot be read.
	Err error
}

func (d *Doctor) checkSignIn(server hosts.Server) {
	switch name, state := server.Label(), d.SignInOf(server); {
	case state.Err != nil:
		d.problem("broken", "%s: %v", name, state.Err)
	case state.Command == "":
	case !state.Since.IsZero():
		d.note("signed in", "%s: since %s", name, state.Since.Local().Format(time.DateOnly))
	case state.Wanted:
		d.problem("signed out", "%s: it needs sign-in; run: %s", name, state.Command)
	default:
		d.note("signed out", "%s: if it needs sign-in, run: %s", name, state.Command)
	}
}
