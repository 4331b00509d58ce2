package pdf

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5" //nolint:gosec // the format prescribes it
	"crypto/rc4" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"slices"
	"strings"
)

// The methods of encryption, as files name them. Any other leaves the bytes as they are.
const (
	withRC4    = "V2"
	withAES128 = "AESV2"
	withAES256 = "AESV3"
)

// standardPadding is how the older revisions write a password of no letters.
const standardPadding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

// decryption opens a file that needs no password, and is encrypted only to forbid printing or
// copying. It follows section 7.6 of ISO 32000-2.
type decryption struct {
	key                  []byte
	ofStrings, ofStreams string
	settings             value
	hasPlainMetadata     bool
}

// unlock returns nil if the file needs a password.
func (f *file) unlock(settings value) *decryption {
	d := &decryption{ofStrings: withRC4, ofStreams: withRC4, settings: settings}
	version, revision := f.get(settings, "V").integer(), f.get(settings, "R").integer()
	size := min(max(f.get(settings, "Length").integer()/8, 5), md5.Size)
	if version >= 4 {
		d.ofStrings = f.get(settings, "CF", f.get(settings, "StrF").text, "CFM").text
		d.ofStreams = f.get(settings, "CF", f.get(settings, "StmF").text, "CFM").text
		d.hasPlainMetadata, size = f.get(settings, "EncryptMetadata").is("false"), md5.Size
	} else if version < 2 {
		size = 5
	}
	switch check := f.get(settings, "U").text; {
	case f.get(settings, "Filter").text != "Standard", len(check) < 32:
	case revision >= 5:
		d.key = newerKey(revision, check, f.get(settings, "UE").text)
	default:
		d.key = f.olderKey(d, revision, size, check)
	}
	if d.key == nil {
		return nil
	}
	return d
}

func (f *file) olderKey(d *decryption, revision, size int, check string) []byte {
	var id string
	if ids := f.list(f.trailer, "ID"); len(ids) > 0 {
		id = f.resolve(ids[0]).text
	}
	owner := f.get(d.settings, "O").text
	seed := []byte(standardPadding + owner[:min(len(owner), 32)])
	seed = append(binary.LittleEndian.AppendUint32(seed, uint32(int64(f.get(d.settings, "P").number))), id...)
	if d.hasPlainMetadata {
		seed = append(seed, 0xff, 0xff, 0xff, 0xff)
	}
	key, expected, rounds := digest(seed)[:size], []byte(standardPadding), byte(1)
	if revision >= 3 {
		for range 50 {
			key = digest(key)[:size]
		}
		expected, rounds = digest([]byte(standardPadding+id)), 20
	}
	for round := range rounds {
		varied := slices.Clone(key)
		for i := range varied {
			varied[i] ^= round
		}
		applyRC4(varied, expected)
	}
	if !strings.HasPrefix(check, string(expected)) {
		return nil
	}
	return key
}

func newerKey(revision int, check, wrapped string) []byte {
	if len(check) < 48 || len(wrapped) < 32 || string(saltedHash(revision, check[32:40])) != check[:32] {
		return nil
	}
	key := []byte(wrapped[:32])
	cipher.NewCBCDecrypter(aesOf(saltedHash(revision, check[40:48])), make([]byte, aes.BlockSize)).CryptBlocks(key, key)
	return key
}

// saltedHash is the standard's algorithm 2.B for an empty password.
func saltedHash(revision int, salt string) []byte {
	first := sha256.Sum256([]byte(salt))
	key := first[:]
	for round, done := 1, revision == 5; !done; round++ {
		block := bytes.Repeat(key, 64)
		cipher.NewCBCEncrypter(aesOf(key[:16]), key[16:32]).CryptBlocks(block, block)
		sum := 0
		for _, b := range block[:16] {
			sum += int(b)
		}
		next := []func() hash.Hash{sha256.New, sha512.New384, sha512.New}[sum%3]()
		next.Write(block)
		key, done = next.Sum(nil), round >= 64 && int(block[len(block)-1]) <= round-32
	}
	return key[:32]
}

func (f *file) streamMethod(stream value) string {
	if filters := f.list(stream, "Filter"); len(filters) > 0 && f.resolve(filters[0]).text == "Crypt" {
		if settings := f.list(stream, "DecodeParms"); len(settings) > 0 {
			return f.get(f.cipher.settings, "CF", f.get(settings[0], "Name").text, "CFM").text
		}
		return ""
	}
	if f.cipher.hasPlainMetadata && f.get(stream, "Type").text == "Metadata" {
		return ""
	}
	return f.cipher.ofStreams
}

func (d *decryption) decrypt(method string, id objectID, text string) string {
	seed := binary.LittleEndian.AppendUint32(slices.Clone(d.key), uint32(id.number))
	seed = binary.LittleEndian.AppendUint16(seed[:len(seed)-1], uint16(id.generation))
	switch method {
	case withRC4:
		data := []byte(text)
		applyRC4(digest(seed)[:min(len(seed), md5.Size)], data)
		return string(data)
	case withAES128:
		return decryptAES(digest(append(seed, "sAlT"...)), text)
	case withAES256:
		return decryptAES(d.key, text)
	}
	return text
}

func decryptAES(key []byte, text string) string {
	if len(text) < 2*aes.BlockSize {
		return ""
	}
	data := []byte(text[aes.BlockSize : len(text)-len(text)%aes.BlockSize])
	cipher.NewCBCDecrypter(aesOf(key), []byte(text[:aes.BlockSize])).CryptBlocks(data, data)
	if padding := int(data[len(data)-1]); padding <= aes.BlockSize {
		data = data[:len(data)-padding]
	}
	return string(data)
}

func aesOf(key []byte) cipher.Block {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(limit{errDamaged})
	}
	return block
}

func applyRC4(key, data []byte) {
	stream, err := rc4.NewCipher(key) //nolint:gosec // the format prescribes it
	if err != nil {
		panic(limit{errLocked})
	}
	stream.XORKeyStream(data, data)
}

func digest(data []byte) []byte {
	sum := md5.Sum(data) //nolint:gosec // the format prescribes it
	return sum[:]
}
