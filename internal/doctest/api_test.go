package doctest

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The test kit gives these a public name.
var aliased = strings.NewReplacer("/internal/audit.Arg", "", "/internal/audit.Exposure", "", "/internal/audit.Source", "")

// Users cannot name an internal type, and an experimental one can change under them.
func TestThePublicAPIHasNoInternalOrExperimentalType(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root}, "./framework/...", "./lint/...", "./templates")
	if err != nil || len(loaded) == 0 {
		t.Fatalf("%d packages: %v", len(loaded), err)
	}
	for _, p := range loaded {
		if strings.Contains(p.PkgPath, "/internal/") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			for _, part := range exportedParts(p.Types.Scope().Lookup(name)) {
				text := aliased.Replace(types.ObjectString(part, nil))
				if strings.Contains(text, "/internal/") || strings.Contains(text, "go-json-experiment") {
					t.Errorf("%s.%s: %s", p.Name, name, text)
				}
			}
		}
	}
}

// exportedParts returns a function, variable or constant itself, and a type's fields and methods.
func exportedParts(o types.Object) (parts []types.Object) {
	if !o.Exported() {
		return nil
	}
	if _, isType := o.(*types.TypeName); !isType {
		return []types.Object{o}
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		parts = append(parts, method.Obj())
	}
	if s, ok := o.Type().Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			parts = append(parts, field)
		}
	}
	return slices.DeleteFunc(parts, func(part types.Object) bool { return !part.Exported() })
}
