package mirror_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// maxExported keeps what programs can come to depend on small enough to read in one sitting.
const maxExported = 350

func TestThePublicPackagesExportLittle(t *testing.T) {
	counts, total := map[string]int{}, 0
	for _, folder := range []string{"mirror", "capture", "browser", "fallback", "rewrite"} {
		names, err := filepath.Glob(filepath.Join("..", folder, "*.go"))
		if err != nil || len(names) == 0 {
			t.Fatalf("found no source in %s: %v", folder, err)
		}
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			counts[folder] += countExported(file)
		}
		total += counts[folder]
	}
	t.Log(counts)
	if total > maxExported {
		t.Errorf("%d names, fields and methods are exported, and at most %d may be", total, maxExported)
	}
}

// countExported counts a file's exported names, and the exported fields and methods of its exported types.
func countExported(file *ast.File) (count int) {
	add := func(names ...*ast.Ident) {
		for _, name := range names {
			if name.IsExported() {
				count++
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil || isExportedType(node.Recv.List[0].Type) {
				add(node.Name)
			}
			return false
		case *ast.ValueSpec:
			add(node.Names...)
			return false
		case *ast.TypeSpec:
			add(node.Name)
			return node.Name.IsExported()
		case *ast.Field:
			add(node.Names...)
			if node.Names == nil && isExportedType(node.Type) { // it is embedded
				count++
			}
		case *ast.FuncType:
			return false
		}
		return true
	})
	return count
}

func isExportedType(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return isExportedType(e.X)
	case *ast.IndexExpr:
		return isExportedType(e.X)
	case *ast.SelectorExpr:
		return e.Sel.IsExported()
	case *ast.Ident:
		return e.IsExported()
	}
	return false
}
