package api_test

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const module = "github.com/vouchgate/vouchgate"

// goList returns the lines of "go list", each cut at its first space.
func goList(t *testing.T, args ...string) map[string]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Stderr = t.Output()
	found := map[string]string{}
	for line := range strings.Lines(string(must(cmd.Output()))) {
		if name, rest, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			found[name] = rest
		}
	}
	return found
}

// publicPackages maps whatever another module can import to its folder.
func publicPackages(t *testing.T) map[string]string {
	t.Helper()
	found := goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}} {{.Dir}}{{end}}`, module+"/...")
	maps.DeleteFunc(found, func(path, _ string) bool { return strings.Contains(path, "/internal/") })
	return found
}

func TestGoAPI(t *testing.T) {
	public := slices.Sorted(maps.Keys(publicPackages(t)))
	exports := goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...)
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	l := listing{aliases: map[string]types.Object{}}
	for _, path := range public {
		l.noteAliases(must(loader.Import(path)))
	}
	for _, path := range public {
		l.pkg = must(loader.Import(path))
		for _, name := range l.pkg.Scope().Names() {
			if token.IsExported(name) {
				l.object(l.pkg.Scope().Lookup(name))
			}
		}
	}
	for _, line := range l.lines {
		if strings.Contains(line, "/internal/") {
			t.Errorf("no other module can name a type in this: %s", line)
		}
	}
	testenv.HoldListing(t, "go", l.lines)
}

func TestEveryPublicPackageHasACommentAndAnExample(t *testing.T) {
	for path, folder := range publicPackages(t) {
		set, files := token.NewFileSet(), []*ast.File{}
		for _, name := range must(filepath.Glob(filepath.Join(folder, "*.go"))) {
			files = append(files, must(parser.ParseFile(set, name, nil, parser.ParseComments)))
		}
		if !strings.HasPrefix(must(doc.NewFromFiles(set, files, path)).Doc, "Package ") {
			t.Errorf("%s has no package comment", path)
		}
		if len(doc.Examples(files...)) == 0 {
			t.Errorf("%s has no example", path)
		}
	}
}

// listing describes a package so that a line changes just when a program could break.
type listing struct {
	pkg   *types.Package
	lines []string
	// aliases has the public name of each internal type that has one.
	aliases map[string]types.Object
}

func isInternal(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && strings.Contains(named.Obj().Pkg().Path(), "/internal/")
}

// target returns what an alias is written as, which may be another alias.
func target(o types.Object) types.Type {
	if alias, ok := o.Type().(*types.Alias); ok && o.Exported() && alias.Obj() == o {
		return alias.Rhs()
	}
	return nil
}

func (l *listing) noteAliases(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		if o := pkg.Scope().Lookup(name); isInternal(target(o)) {
			l.aliases[target(o).String()] = o
		}
	}
}

var internalName = regexp.MustCompile(regexp.QuoteMeta(module) + `/internal/[\w/]+\.\w+`)

func (l *listing) publicName(internal string) string {
	switch alias := l.aliases[internal]; {
	case alias == nil:
		return internal
	case alias.Pkg() == l.pkg:
		return alias.Name()
	default:
		return alias.Pkg().Name() + "." + alias.Name()
	}
}

func (l *listing) add(format string, args ...any) {
	name := "vouchgate" + strings.TrimPrefix(l.pkg.Path(), module)
	l.lines = append(l.lines, name+": "+fmt.Sprintf(format, args...))
}

func (l *listing) name(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, l.unnamed(signature.Params()), l.unnamed(signature.Results()), signature.Variadic())
	}
	spelled := types.TypeString(t, func(other *types.Package) string {
		switch {
		case other == l.pkg:
			return ""
		case strings.Contains(other.Path(), "/internal/"):
			return other.Path()
		}
		return other.Name()
	})
	return internalName.ReplaceAllStringFunc(spelled, l.publicName)
}

func (l *listing) unnamed(named *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range named.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, l.pkg, "", v.Type()))
	}
	return types.NewTuple(variables...)
}

func (l *listing) function(f types.Object) string {
	return f.Name() + strings.TrimPrefix(l.name(f.Type()), "func")
}

func (l *listing) object(o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		l.add("const %s %s = %s", o.Name(), l.name(o.Type()), o.Val().ExactString())
	case *types.Var:
		l.add("var %s %s", o.Name(), l.name(o.Type()))
	case *types.Func:
		l.add("func %s", l.function(o))
	case *types.TypeName:
		if o.IsAlias() && !isInternal(target(o)) {
			l.add("type %s = %s", o.Name(), l.name(target(o)))
		} else {
			l.definition(o.Name(), o.Type())
			l.methods(o.Name(), o.Type())
		}
	}
}

func (l *listing) definition(name string, t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		l.add("type %s struct", name)
		for i := range u.NumFields() {
			if field := u.Field(i); field.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(u.Tag(i)).Get("json"), ",")
				l.add("%s", strings.TrimSpace(fmt.Sprintf("type %s field %s %s %s", name, field.Name(), l.name(field.Type()), key)))
			}
		}
	case *types.Interface:
		// A method that is added breaks whoever implements it, unless nobody can.
		var required []string
		for method := range u.Methods() {
			required = append(required, method.Name())
		}
		if slices.ContainsFunc(required, func(method string) bool { return !token.IsExported(method) }) {
			required = []string{"sealed"}
		}
		l.add("type %s interface {%s}", name, strings.Join(required, ", "))
	default:
		l.add("type %s %s", name, l.name(u))
	}
}

func (l *listing) methods(name string, t types.Type) {
	byValue := types.NewMethodSet(t)
	for receiver, set := range map[string]*types.MethodSet{name: byValue, "*" + name: types.NewMethodSet(types.NewPointer(t))} {
		for selection := range set.Methods() {
			if method := selection.Obj(); method.Exported() && (set == byValue || byValue.Lookup(l.pkg, method.Name()) == nil) {
				l.add("type %s method (%s) %s", name, receiver, l.function(method))
			}
		}
	}
}
