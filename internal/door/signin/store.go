// Package signin makes the gateway an OAuth client of a remote MCP server.
//
// [Account.Login] runs in the user's terminal: it finds the server's issuer, has the
// user consent, and stores the tokens. [Account.Send] runs in the gateway: it adds the
// access token to a request, and renews it. The two meet only in a file, so a running
// gateway follows a login or a logout.
//
// A token goes only to the server that it was obtained for, and to the endpoints that
// its issuer had at that time. Nothing that a server says later can change those.
package signin

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

const (
	formatVersion = 1
	// The gate knows a file of this name for one that holds credentials.
	fileName = "credentials.json"
	// lockPatience outlasts another process's renewal.
	lockPatience = 2 * requestTimeout
)

// Account is the user's sign-in at one server, which may not exist yet. It is safe
// for concurrent use, also by several processes.
type Account struct {
	// Command is what the user runs to sign in, and Warn is told when they should.
	// Set both before the first [Account.Send].
	Command string
	Warn    func(string)

	server address
	folder string

	renewing sync.Mutex // so that only one goroutine waits for the file's lock

	mu      sync.Mutex
	sent    []string // the latest access tokens, which a response must not repeat
	warning string   // the last one given
}

// record is the stored form of an account.
type record struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	// Wanted is what the server has asked a gateway for since the last login.
	Wanted challenge `json:"wanted,omitzero"`
	Grant  grant     `json:"grant,omitzero"`
}

// grant is what one issuer gave for one resource.
type grant struct {
	Issuer      string    `json:"issuer"`
	IssuerNamed bool      `json:"issuer_named,omitempty"` // by the user
	Resource    string    `json:"resource"`
	Endpoints   endpoints `json:"endpoints"`
	Reach       reach     `json:"reach"`
	Client      client    `json:"client"`
	Scopes      []string  `json:"scopes,omitempty"`
	SignedIn    time.Time `json:"signed_in"`
	Tokens      tokens    `json:"tokens,omitzero"`
}

type tokens struct {
	Access  string    `json:"access_token"`
	Refresh string    `json:"refresh_token,omitempty"`
	RenewAt time.Time `json:"renew_at,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

// For returns the account at a server's address. It reads and writes nothing.
func For(server string) (*Account, error) {
	state, err := home.Path()
	if err != nil {
		return nil, err
	}
	return In(state, server)
}

// In is [For] in a given state folder.
func In(state, server string) (*Account, error) {
	parsed, err := parseAddress(server)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%.16x", sha256.Sum256([]byte(parsed.canonical())))
	return &Account{server: parsed, folder: filepath.Join(state, "sign-in", name)}, nil
}

// SignedIn returns the time of the last login, or zero if there is no token.
func (a *Account) SignedIn() time.Time {
	if r, err := a.read(); err == nil && r.Grant.Tokens.Access != "" {
		return r.Grant.SignedIn
	}
	return time.Time{}
}

// Status returns the time of the login, if its tokens may still work. Otherwise it says whether the server is known to want one.
func (a *Account) Status() (since time.Time, wanted bool, err error) {
	r, err := a.read()
	t := r.Grant.Tokens
	if t.Refresh != "" || t.Access != "" && (t.Expires.IsZero() || time.Now().Before(t.Expires)) {
		return r.Grant.SignedIn, false, nil
	}
	return time.Time{}, r.Grant.Issuer != "" || r.Wanted.Metadata != "" || len(r.Wanted.Scopes) > 0, err
}

func (a *Account) path() string { return filepath.Join(a.folder, fileName) }

var errDamaged = errors.New(`is damaged; "vouchgate login" replaces it`)

// read returns an empty record if there is none.
func (a *Account) read() (record, error) {
	r, err := readRecord(a.path())
	switch {
	case errors.Is(err, os.ErrNotExist):
		return record{}, nil
	case err == nil && r.Server != a.server.canonical():
		return record{}, fmt.Errorf("%s %w", a.path(), errDamaged)
	}
	return r, err
}

func readRecord(path string) (r record, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(data, &r) // its message could quote a token
	switch {
	case r.Version > formatVersion:
		return record{}, fmt.Errorf("%s has version %d, which this release does not know; update Vouchgate", path, r.Version)
	case err != nil || r.Version != formatVersion:
		return record{}, fmt.Errorf("%s %w", path, errDamaged)
	}
	return r, nil
}

// others returns the readable records of other servers.
func (a *Account) others() (records []record) {
	parent := filepath.Dir(a.folder)
	entries, _ := os.ReadDir(parent) // there may be none yet
	for _, entry := range entries {
		if r, err := readRecord(filepath.Join(parent, entry.Name(), fileName)); err == nil && r.Server != a.server.canonical() {
			records = append(records, r)
		}
	}
	return records
}

// locked runs work while no other process changes the account.
func (a *Account) locked(work func() error) error {
	if _, err := home.Ensure(); err != nil {
		return err
	}
	if err := os.MkdirAll(a.folder, 0o700); err != nil {
		return err
	}
	return filelock.With(filepath.Join(a.folder, "lock"), lockPatience, work)
}

// write needs the lock.
func (a *Account) write(r record) error {
	r.Version, r.Server = formatVersion, a.server.canonical()
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Replace(a.path(), append(data, '\n'))
}
