package slipway_test

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/report/code"
)

// TestPublicAPI fails when an exported name, a signature, a JSON name or a
// diagnostic code changes. Lines may be added to the list; one that leaves it breaks users.
func TestPublicAPI(t *testing.T) {
	var lines []string
	for _, dir := range []string{".", "aks", "aws", "chart", "diag", "nodes", "nodesync", "plan"} {
		lines = append(lines, exported(t, dir)...)
	}
	for _, name := range code.Names() {
		lines = append(lines, "code "+name)
	}
	slices.Sort(lines)
	if *update {
		must(t, os.WriteFile(testdata("api.txt"), []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	}
	data, err := os.ReadFile(testdata("api.txt"))
	must(t, err)
	promised := strings.Split(strings.TrimSpace(string(data)), "\n")
	for _, line := range promised {
		if !slices.Contains(lines, line) {
			t.Error("gone:", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(promised, line) {
			t.Error("new:", line)
		}
	}
}

func exported(t *testing.T, dir string) []string {
	fset := token.NewFileSet()
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	must(t, err)
	var files []*ast.File
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(fset, name, nil, 0)
		must(t, err)
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(fset, files, dir)
	must(t, err)

	var lines []string
	add := func(parts ...any) {
		var b strings.Builder
		for _, part := range parts {
			if node, ok := part.(ast.Node); ok {
				must(t, printer.Fprint(&b, fset, node))
			} else if part != nil {
				fmt.Fprint(&b, part)
			}
			b.WriteByte(' ')
		}
		lines = append(lines, pkg.Name+": "+strings.Join(strings.Fields(b.String()), " "))
	}
	funcs := pkg.Funcs
	values := slices.Concat(pkg.Consts, pkg.Vars)
	for _, typ := range pkg.Types {
		funcs = slices.Concat(funcs, typ.Funcs, typ.Methods)
		values = slices.Concat(values, typ.Consts, typ.Vars)
		spec := typ.Decl.Specs[0].(*ast.TypeSpec)
		fields, isStruct := spec.Type.(*ast.StructType)
		if !isStruct {
			add("type", spec)
			continue
		}
		add("type", typ.Name, "struct")
		for _, field := range fields.Fields.List {
			tag := ""
			if field.Tag != nil {
				tag, _, _ = strings.Cut(strings.Trim(field.Tag.Value, "`"), " ")
			}
			if len(field.Names) == 0 {
				add("field", typ.Name, "embeds", field.Type)
			}
			for _, name := range field.Names {
				add("field", typ.Name+"."+name.Name, field.Type, tag)
			}
		}
	}
	for _, f := range funcs {
		add(f.Decl)
	}
	for _, v := range values {
		for _, spec := range v.Decl.Specs {
			add(v.Decl.Tok, spec)
		}
	}
	return lines
}
