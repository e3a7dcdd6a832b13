package framework_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestLinksNothingOptional(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", ".").Output()
	must(t, err)
	contains(t, string(linked), "internal/gate")
	lacks(t, string(linked), "go-redis", "pgx", "sqlite", "x/tools", "lint/classifier", "otel/sdk", "otel/exporters")
}

// An importer's go.sum has the modules that the tests of its imports use.
func TestOurTestsAddNoModuleForAnImporter(t *testing.T) {
	modules := func(flags ...string) string {
		args := slices.Concat([]string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, flags, []string{"./..."})
		listed, err := exec.Command("go", args...).Output()
		must(t, err)
		return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(string(listed)))), "\n")
	}
	equal(t, "modules with the tests", modules("-test"), modules())
}
