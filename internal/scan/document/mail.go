package document

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// mailboxMark starts each message of a mailbox file.
const mailboxMark = "From "

var errMailCutShort = errors.New("its parts are damaged or cut short; export the mail again")

// isMail reports a message that uses MIME. Any other is plain text, and needs no reading here.
func isMail(data []byte) bool {
	const longestHeader = 64 << 10
	message, err := mail.ReadMessage(bytes.NewReader(withoutEnvelope(asSent(data[:min(len(data), longestHeader)]))))
	if err != nil {
		return false
	}
	has := func(field string) bool { return message.Header.Get(field) != "" }
	isMessage := has("From") || has("Subject") || has("Mime-Version") || has("Content-Transfer-Encoding")
	return isMessage && has("Content-Type") || has("From") && (has("Content-Transfer-Encoding") || strings.Contains(message.Header.Get("Subject"), "=?"))
}

// asSent undoes what an editor may do to a mail: save it as UTF-16, or with line ends that do not match its boundaries.
func asSent(data []byte) []byte {
	if kind, text := textfile.Identify("", data); kind == textfile.Text {
		data = text
	}
	feeds, pairs := bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r\n"))
	switch {
	case feeds == 0:
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	case pairs > 0 && pairs < feeds && bytes.IndexByte(data, 0) < 0: // a binary part keeps its bytes
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// withoutEnvelope passes over what may stand before the first header.
func withoutEnvelope(data []byte) []byte {
	data = bytes.TrimLeft(data, "\ufeff\r\n")
	if bytes.HasPrefix(data, []byte(mailboxMark)) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data
}

func (r *reader) mail(at place, data []byte) {
	if data = asSent(data); !bytes.HasPrefix(data, []byte(mailboxMark)) {
		r.message(at, data)
		return
	}
	for number := 1; len(data) > 0 && !r.exhausted; number++ {
		end := len(data)
		if next := bytes.Index(data, []byte("\n"+mailboxMark)); next >= 0 {
			end = next + 1
		}
		r.message(at.within(fmt.Sprint("message ", number)), data[:end])
		data = data[end:]
	}
}

func (r *reader) message(at place, data []byte) {
	if !r.open(at) {
		return
	}
	proper := withoutEnvelope(data)
	message, err := mail.ReadMessage(bytes.NewReader(proper))
	if err != nil { // then it has no parts, and no declaration
		r.plain(at, data, "", isUnicode(data))
		return
	}
	r.plain(at.within("envelope"), data[:len(data)-len(proper)], "", true)
	body, _ := io.ReadAll(message.Body)                   // it is in memory
	r.headers(at, string(proper[:len(proper)-len(body)])) // as they stand, since the parser drops what has no name
	r.entity(at, textproto.MIMEHeader(message.Header), body)
}

func isUnicode(data []byte) bool {
	kind, _ := textfile.Identify("", data)
	return kind == textfile.Text
}

// entity reads a message's content, or one part of it.
func (r *reader) entity(at place, header textproto.MIMEHeader, body []byte) {
	body, err := undoTransfer(body, header.Get("Content-Transfer-Encoding"))
	r.fail(at, err)
	kind, parameters, err := mime.ParseMediaType(cmp.Or(header.Get("Content-Type"), "text/plain"))
	if err != nil && strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "multipart") {
		r.fail(at, errors.New("its Content-Type is damaged; export the mail again"))
	}
	switch {
	case !r.spend(len(body)):
	case strings.HasPrefix(kind, "multipart/"):
		r.multipart(at, body, parameters["boundary"])
	case kind == "message/rfc822":
		r.message(at.within(""), body)
	case strings.HasSuffix(kind, "pkcs7-signature") && !isUnicode(body):
	case kind == "application/pgp-encrypted":
		r.fail(at, errors.New("it is encrypted; decrypt it and scan that"))
	case at.name == "":
		r.file(at.within("body"), body, parameters["charset"])
	default:
		r.file(at, body, parameters["charset"])
	}
}

var headerFold = wordlist.Pattern(`\r?\n[ \t]+`)

func (r *reader) headers(at place, text string) {
	at = at.within("headers")
	if !utf8.ValidString(text) {
		r.plain(at, []byte(text), "", false)
	}
	r.begin(at)
	for field := range strings.Lines(headerFold().ReplaceAllString(text, " ")) {
		decoded, err := decodeWords(field)
		r.fail(at, err)
		r.write(decoded, false)
	}
}

func spelled(header textproto.MIMEHeader) string {
	var text strings.Builder
	for _, field := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[field] {
			text.WriteString(field + ": " + value + "\n")
		}
	}
	return text.String()
}

// decodeWords undoes the likes of "=?utf-8?q?caf=C3=A9?=". With an error, it returns the value as it is.
func decodeWords(value string) (string, error) {
	words := mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
		data, _ := io.ReadAll(input) // it is in memory
		text, err := textfile.DecodeAs(data, charset)
		return strings.NewReader(text), err
	}}
	decoded, err := words.DecodeHeader(value)
	return strings.ToValidUTF8(cmp.Or(decoded, value), "\ufffd"), err
}

func (r *reader) multipart(at place, body []byte, boundary string) {
	// A mail program shows nothing before the first boundary or after the last.
	before, _, _ := bytes.Cut(slices.Concat([]byte("\n"), body), []byte("\n--"+boundary))
	_, after, _ := bytes.Cut(body, []byte("\n--"+boundary+"--"))
	r.begin(at.within("outside the parts"))
	r.write(strings.ToValidUTF8(string(before)+"\n"+string(after), "\ufffd"), true)

	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for number := 1; ; number++ {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one says that the mail is cut short
			return
		}
		var content []byte
		if err == nil {
			if content, err = io.ReadAll(part); err != nil { // the cause of whatever is wrong with the content
				r.fail(at, errMailCutShort)
			}
			if inner := at.within(partName(number, part)); r.open(inner) {
				r.headers(inner, spelled(part.Header))
				r.entity(inner, part.Header, content)
			}
		}
		if err != nil {
			r.fail(at, errMailCutShort)
		}
		if err != nil || r.exhausted {
			return
		}
	}
}

func partName(number int, part *multipart.Part) string {
	if name, _ := decodeWords(part.FileName()); name != "" { // the headers report a failure
		return "attachment " + name
	}
	return fmt.Sprint("part ", number)
}

// undoTransfer returns the body as it is if it cannot be decoded.
func undoTransfer(body []byte, transfer string) ([]byte, error) {
	var decoded []byte
	var err error
	switch strings.ToLower(strings.TrimSpace(transfer)) {
	case "", "7bit", "8bit", "binary":
		return body, nil
	case "quoted-printable":
		decoded, err = io.ReadAll(quotedprintable.NewReader(bytes.NewReader(body)))
	case "base64":
		decoded, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(bytes.ReplaceAll(body, []byte(" "), nil), "=\t\r\n"))
	default:
		return body, errors.New("its transfer encoding is not known; save the part as a file and scan that")
	}
	if err != nil {
		return body, errors.New("its transfer encoding is damaged; export the mail again")
	}
	return decoded, nil
}
