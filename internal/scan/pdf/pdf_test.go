package pdf

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/pdffile"
)

// firstFault is a sink without limits. What is read from a file is tested in package document.
type firstFault struct{ err error }

func (*firstFault) Begin(string) bool          { return true }
func (*firstFault) Write(string, bool)         {}
func (*firstFault) Attach(string, []byte)      {}
func (*firstFault) Spend(int) int              { return 1 << 30 }
func (f *firstFault) Fail(_ string, err error) { f.err = cmp.Or(f.err, err) }

func faultOf(p pdffile.Page, room int) error {
	var sink firstFault
	read([]byte(p.String()), &sink, room)
	return sink.err
}

func TestValuesAreBounded(t *testing.T) {
	const room, ofAnyFile = 10_000, 1000
	for count, want := range map[int]error{room - ofAnyFile: nil, room: errTooManyValues} {
		for name, p := range map[string]pdffile.Page{
			"an array": {Entries: "/A[" + strings.Repeat("0 ", count) + "]"},
			"a font's table": {Content: "/G 9 Tf", Objects: []string{
				"<</ToUnicode 6 0 R>>", pdffile.Stream("", fmt.Sprintf("beginbfrange <0000> <%04x> <0041>", count)),
			}},
		} {
			if err := faultOf(p, room); !errors.Is(err, want) {
				t.Errorf("%s of %d: %v", name, count, err)
			}
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for depth, want := range map[int]error{maxNesting: nil, maxNesting + 1: errTooDeep} {
		forms := pdffile.Page{Content: "/X Do", Resources: "/XObject<</X 5 0 R>>"}
		references := pdffile.Page{Entries: "/A 5 0 R"}
		for i := range depth {
			forms.Objects = append(forms.Objects, pdffile.Stream(fmt.Sprintf("/Resources<</XObject<</X %d 0 R>>>>", i+6), "/X Do"))
			references.Objects = append(references.Objects, fmt.Sprint(i+6, " 0 R"))
		}
		arrays := pdffile.Page{Content: strings.Repeat("[", depth) + strings.Repeat("]", depth)}
		for name, p := range map[string]pdffile.Page{"forms": forms, "references": references, "arrays": arrays} {
			if err := faultOf(p, maxValues); !errors.Is(err, want) {
				t.Errorf("%d %s: %v", depth, name, err)
			}
		}
	}
}

func TestGlyphsAreBounded(t *testing.T) {
	for count, want := range map[int]error{maxGlyphs: nil, maxGlyphs + 1: errTooManyGlyphs} {
		if err := faultOf(pdffile.Page{Content: pdffile.Show(strings.Repeat("a", count))}, maxValues); !errors.Is(err, want) {
			t.Errorf("%d glyphs: %v", count, err)
		}
	}
}
