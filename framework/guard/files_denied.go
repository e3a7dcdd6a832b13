package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/masugata-dev/masugata/internal/permit"
)

// copyMarks matches what file managers, browsers, editors and people add to the
// name of a copy, before or after its extension.
const copyMarks = `([ ._~#-]|\d|\(.*\)|copy|copie|copia|kopie|の?コピー|副本|backup|bak|old|orig|new|save)*`

var (
	// secretName also matches copies, and names with further extensions.
	secretName = regexp.MustCompile(norm.NFD.String(`(?s)^(#|copy .*of )?(` + strings.ReplaceAll(strings.Join([]string{
		`.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|keychain|keychain-db|kdbx|tfstate)`,
		`id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?|ssh_host_.*_key|authorized_keys`,
		`_netrc|kubeconfig|credentials|.*_credentials\.json|client_secret.*\.json|service[_-]account.*\.json`,
		`claude_desktop_config\.json|mcp\.json|mcp_config\.json|(.*_)?mcp_settings\.json`,
		`masugata\.lock`,
	}, "|"), `\.json`, copyMarks+`\.json`) + `)` + copyMarks + `(\..*)?$`))
	// harmlessKind matches public keys, samples, prose and code: id_rsa.pub, credentials.go.
	harmlessKind = regexp.MustCompile(`\.(pub|example|sample|md|markdown|mdx|rst|html|pdf|png|jpg|svg|go|py|rb|rs|java|kt|cs|php|c|h|cpp|[cm]?[jt]sx?)$`)
)

// Every name that starts with a dot is denied, rather than a list of them:
// each new tool keeps its tokens, or settings that run code, under a new one.
func deniedName(name string) bool {
	return strings.HasPrefix(name, ".") || secretName.MatchString(name) && !harmlessKind.MatchString(name)
}

// deniedPath reports whether a clean, relative path has a denied name in it.
func deniedPath(name string) bool {
	return name != "." && slices.ContainsFunc(foldedNames(name), deniedName)
}

// inKeyFolder reports whether all that dir holds is likely to be secret.
func inKeyFolder(dir string) bool {
	return slices.ContainsFunc(foldedNames(dir), func(name string) bool {
		return slices.Contains([]string{".ssh", ".aws", ".git", ".gnupg", ".kube"}, name)
	})
}

// foldedNames splits a path, and gives one spelling to names that some file
// system takes as the same: by case, by Unicode form, with invisible
// characters, or with dots and spaces at the end.
func foldedNames(name string) []string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	names := strings.Split(norm.NFD.String(cases.Fold().String(visible)), string(filepath.Separator))
	for i, n := range names {
		if trimmed := strings.TrimRight(n, ". "); trimmed != "" {
			names[i] = trimmed
		}
	}
	return names
}

func foldedPath(name string) string {
	return strings.Join(foldedNames(name), string(filepath.Separator))
}

// protected knows the server's own files by path, which covers those not yet
// written, and by identity, which covers every other way to reach them.
type protected struct {
	paths []string
	files []fs.FileInfo
}

// newProtected returns what is denied to a handle on dir.
func newProtected(p *permit.Permit, dir string) (protected, error) {
	var own protected
	for _, given := range slices.Concat(p.Protected, permit.SecretFiles()) {
		name, err := realPath(given)
		if err != nil {
			return protected{}, err
		}
		// A handle inside the data folder reaches nothing else of the state. The
		// folder's own name is not resolved, since it could be a link to the rest.
		if given == filepath.Dir(p.DataDir) && inside(filepath.Join(name, filepath.Base(p.DataDir)), dir) {
			continue
		}
		own.paths = append(own.paths, foldedPath(name))
		if info, err := os.Stat(name); err == nil {
			own.files = append(own.files, info)
		}
	}
	return own, nil
}

func (own protected) hasPath(name string) bool {
	name = foldedPath(name)
	return slices.ContainsFunc(own.paths, func(dir string) bool { return inside(dir, name) })
}
