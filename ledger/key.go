package ledger

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"filippo.io/edwards25519"
	"golang.org/x/mod/sumdb/note"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const keyName, ed25519Algorithm = "vouchgate", 1

var errMalformedKey = errors.New("malformed private key")

// Key signs checkpoints, and authenticates lines and masked arguments.
type Key struct {
	// signer is made when it is needed: most hooks sign nothing.
	signer   func() (note.Signer, error)
	verifier note.Verifier
	public   string
	// path is the file that the key was read from.
	path string
	// private is a function, so that printing a Key cannot show it.
	private func() (string, error)
	// putBack stores the key again, unless its file holds one by now, and returns that file's.
	// Only the default key has it: a program may have removed another's file on purpose.
	putBack func() (*Key, error)
	// macs holds *keyedHash, since keying one costs more than using it.
	macs *sync.Pool
}

// Public returns the public key, which is all that [Verify] needs. It is one line
// of text in the format of package golang.org/x/mod/sumdb/note.
func (k *Key) Public() string { return k.public }

// String returns the public key, so that printing a Key gives nothing away.
func (k *Key) String() string { return k.public }

// DefaultKey returns the user's key, which is made on first use: keys/ledger.key under
// VOUCHGATE_HOME, by default in the user's state directory. One that is damaged is set
// aside, and made anew. A writer that holds this key puts it back if its file is lost.
func DefaultKey() (*Key, error) {
	if _, err := home.Ensure(); err != nil {
		return nil, err
	}
	path, err := home.KeyFile()
	if err != nil {
		return nil, err
	}
	return ensureKey(path, generateKey)
}

func generateKey() (private string, err error) {
	private, _, err = note.GenerateKey(rand.Reader, keyName)
	return private, err
}

// ensureKey returns the key at path. If that is missing or damaged, supply gives the one to store.
func ensureKey(path string, supply func() (private string, err error)) (*Key, error) {
	key, err := LoadKey(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		key, err = storeKey(path, supply)
	case errors.Is(err, home.ErrDamagedKey):
		key, err = replaceDamagedKey(path, supply)
	}
	if err != nil {
		return nil, err
	}
	key.putBack = func() (*Key, error) { return ensureKey(path, key.private) }
	return key, nil
}

// replaceDamagedKey treats a key that cannot sign as lost, and keeps its file.
func replaceDamagedKey(path string, supply func() (string, error)) (key *Key, err error) {
	err = filelock.With(path+lockSuffix, time.Second, func() (err error) {
		// Another process may have been first.
		if _, err := LoadKey(path); errors.Is(err, home.ErrDamagedKey) {
			if err := os.Rename(path, asideName(path)); err != nil {
				return err
			}
		}
		key, err = storeKey(path, supply)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", path, home.ErrDamagedKey, err)
	}
	return key, nil
}

// CreateKey makes a key at path, and its public half at path + ".pub". If there is
// a key at path already, it returns that one.
func CreateKey(path string) (*Key, error) { return storeKey(path, generateKey) }

func storeKey(path string, supply func() (string, error)) (*Key, error) {
	private, err := supply()
	if err == nil && !exists(path) {
		// The folder comes first, so only a key of release 0.1 is ever without one.
		err = os.MkdirAll(keyFile(path).notesFolder(), 0o700)
	}
	if err == nil {
		err = atomicfile.Create(path, []byte(private+"\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("making the ledger's key: %w", err)
	}
	key, err := LoadKey(path)
	if err != nil {
		return nil, err
	}
	return key, key.publish(path + ".pub")
}

// publish writes the public key. That of a key which was lost is kept under another
// name, since it alone can check the ledgers of its time.
func (k *Key) publish(path string) error {
	if text, err := readSmallFile(path); err == nil {
		if former, err := parsePublicKey(string(text)); err == nil && former.KeyHash() != k.verifier.KeyHash() {
			if err := atomicfile.Create(fmt.Sprintf("%s.%08x", path, former.KeyHash()), text); err != nil {
				return err
			}
			_ = os.Remove(path) // another process may have been first
		}
	}
	return atomicfile.Create(path, []byte(k.public+"\n"))
}

// current returns the key that this one's file holds by now, or else this one.
func (k *Key) current() *Key {
	if k.isStored() {
		return k
	}
	load := k.putBack
	if load == nil {
		load = func() (*Key, error) { return LoadKey(k.path) }
	}
	if stored, err := load(); err == nil && stored.public != k.public {
		return stored
	}
	return k
}

func (k *Key) isStored() bool {
	private, _ := k.private()        // a key that was read has it
	text, _ := readSmallFile(k.path) // a failure gives no match
	return strings.TrimSpace(string(text)) == private
}

// LoadKey reads the key at path.
func LoadKey(path string) (*Key, error) {
	data, err := readSmallFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the ledger's key: %w", err)
	}
	key, err := parseKey(strings.TrimSpace(string(data)))
	if err != nil && hasOtherAlgorithm(string(data)) {
		return nil, fmt.Errorf("%s is a kind of key that this release does not know: upgrade Vouchgate", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s %w", path, home.ErrDamagedKey)
	}
	key.path, err = filepath.Abs(inRealFolder(path))
	return key, err
}

func hasOtherAlgorithm(private string) bool {
	parts := strings.SplitN(strings.TrimSpace(private), "+", 5)
	data, err := base64.StdEncoding.DecodeString(parts[len(parts)-1])
	return len(parts) == 5 && err == nil && len(data) > 0 && data[0] != ed25519Algorithm
}

func parseKey(private string) (*Key, error) {
	name, seed, err := splitPrivateKey(private)
	if err != nil {
		return nil, err
	}
	key := &Key{private: func() (string, error) { return private, nil }}
	key.signer = sync.OnceValues(func() (note.Signer, error) { return note.NewSigner(private) })
	if key.public, err = note.NewEd25519VerifierKey(name, publicKeyOf(seed)); err != nil {
		return nil, err
	}
	if key.verifier, err = note.NewVerifier(key.public); err != nil {
		return nil, err
	}
	if !strings.EqualFold(strings.Split(private, "+")[3], fmt.Sprintf("%08x", key.verifier.KeyHash())) {
		return nil, errMalformedKey
	}
	secret, err := hkdf.Key(sha256.New, seed, nil, stateLine+" hmac", sha256.Size)
	key.macs = &sync.Pool{New: func() any { return &keyedHash{Hash: hmac.New(sha256.New, secret)} }}
	return key, err
}

// splitPrivateKey reads PRIVATE+KEY+NAME+HASH+DATA, whose data is an algorithm byte and the seed.
func splitPrivateKey(private string) (name string, seed []byte, err error) {
	parts := strings.SplitN(private, "+", 5)
	if len(parts) < 5 || !strings.HasPrefix(private, "PRIVATE+KEY+") {
		return "", nil, errMalformedKey
	}
	data, err := base64.StdEncoding.DecodeString(parts[4])
	if err != nil || len(data) != 1+ed25519.SeedSize || data[0] != ed25519Algorithm {
		return "", nil, errMalformedKey
	}
	return parts[2], data[1:], nil
}

// publicKeyOf follows RFC 8032, section 5.1.5, in constant time. Package ed25519 first
// fills a table for signing, which takes a hook ten times as long.
func publicKeyOf(seed []byte) ed25519.PublicKey {
	digest := sha512.Sum512(seed)
	scalar, _ := edwards25519.NewScalar().SetBytesWithClamping(digest[:32]) // the length is right
	return new(edwards25519.Point).ScalarMult(scalar, edwards25519.NewGeneratorPoint()).Bytes()
}

// What a digest is authenticated as, so that one use cannot stand in for the other.
const (
	forLines     = 'L'
	forArguments = 'A'
)

type keyedHash struct {
	hash.Hash
	scratch [1 + sha256.Size]byte
}

func (k *Key) authenticate(use byte, digest [sha256.Size]byte) [sha256.Size]byte {
	mac := k.macs.Get().(*keyedHash)
	defer k.macs.Put(mac)
	mac.Reset()
	_, _ = mac.Write(append(append(mac.scratch[:0], use), digest[:]...)) // a hash never fails
	return [sha256.Size]byte(mac.Sum(mac.scratch[:0]))
}

func parsePublicKey(public string) (note.Verifier, error) {
	verifier, err := note.NewVerifier(strings.TrimSpace(string(textfile.UTF8([]byte(public)))))
	if err != nil {
		return nil, errors.New(`that is not a ledger's public key, which is the line in keys/ledger.key.pub that starts with "vouchgate+"`)
	}
	return verifier, nil
}
