package tree

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

// reprs prints pairs of lines: a repr, and the JSON that it stands for.
const reprs = `
import collections, dataclasses, datetime, decimal, enum, json, random, uuid
def show(value, want): print(repr(value)); print(json.dumps(want))
class Status(enum.Enum): OPEN = 'open'
class Access(enum.Flag): R = 4; W = 2
@dataclasses.dataclass
class Order: id: str; total: object
show(Order('7', decimal.Decimal('3.50')), {'id': '7', 'total': '3.50'})
show([Status.OPEN, Access.R | Access.W, uuid.UUID(int=1)], ['open', 6, str(uuid.UUID(int=1))])
show(datetime.date(2024, 5, 1), [2024, 5, 1])
show(datetime.time(1, 2, tzinfo=datetime.timezone.utc), {'0': 1, '1': 2, 'tzinfo': 'datetime.timezone.utc'})
show({1: (2,), None: {3}, (1, 'a'): set(), b'k': 'é'.encode()}, {'1': [2], 'None': [3], "(1, 'a')": [], 'k': 'é'})
show([{}, (), True, False, None, -1e-07, float('-inf')], [{}, [], True, False, None, -1e-07, '-inf'])
show(collections.defaultdict(int, a=1), ['int', {'a': 1}])
random.seed(1)
pieces = ["'", '"', '\\', '\n', '\0', '\x85', '\u200b', '\U000e0041', 'é', '😀', "', 'admin': '", "', id='", ')', '}', '>']
for _ in range(2000):
    a, b = (''.join(random.choices(pieces, k=random.randrange(6))) for _ in 'ab')
    show({a: Order(b, [a])}, {a: {'id': b, 'total': [a]}})
`

func TestPythonReadsWhatPythonWrites(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("no python3")
	}
	out, err := exec.CommandContext(t.Context(), "python3", "-X", "utf8", "-c", reprs).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	for i := 0; i < len(lines); i += 2 {
		got, err := Python(lines[i])
		want, _ := JSON([]byte(lines[i+1]))
		if err != nil || string(got.AppendJSON(nil)) != string(want.AppendJSON(nil)) {
			t.Errorf("%s: got %s, %v", lines[i], got.AppendJSON(nil), err)
		}
	}
}

func TestPythonRefusesAllElse(t *testing.T) {
	for _, text := range []string{
		"", "Hello there", "'a'", "7", "None", "<A.B: 1>", "(see below)", "[INFO] started", "f(x)", "[1] and more", "[1 2]", "[1,,]", "['a' 'b']",
		"['a\nb']", `['\q']`, `['\x4']`, `['\U00110000']`, "[r'a']", "{1: 2, 3}", "{1, 2: 3}", "{1: 2, '1': 3}", "A(a=1, a=2)", "A(a=1, 2)",
		"[<A object at 0x1>]", "[01]", "[", `['\`,
	} {
		if _, err := Python(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestPythonHasTheLimitsOfJSON(t *testing.T) {
	if _, err := Python(strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth)); err != nil {
		t.Error(err)
	}
	for _, unit := range []string{"[", "f(", "<A.B: ", "{"} {
		if _, err := Python("[" + strings.Repeat(unit, MaxDepth)); !errors.Is(err, errDepth) {
			t.Errorf("%s: got %v", unit, err)
		}
	}
	if _, err := Python("[" + strings.Repeat("0,", maxNodes) + "]"); !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
}

func FuzzPython(f *testing.F) {
	for _, seed := range []string{`{'a': [1.0, None, b'\xff', u"\u00e9\101"], (1,): {2}}`, `A(1, b=<S.O|P: 'o'>, c=D('3'))`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if node, err := Python(text); err == nil {
			if _, err := JSON(node.AppendJSON(nil)); err != nil {
				t.Errorf("the tree is no JSON: %v", err)
			}
		}
	})
}
