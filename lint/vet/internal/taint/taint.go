// Package taint follows a caller's arguments, and untrusted text, through the
// functions of one package.
//
// It walks each handler's statements in order, into the package's own
// functions, with a set of kinds for each variable and field. An escape or a
// check takes away the kinds that it answers.
package taint

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/masugata-dev/masugata/lint/vet/internal/source"
)

// Analyzer gives the package's flows.
var Analyzer = &analysis.Analyzer{
	Name:       "taint",
	Doc:        "follow arguments and untrusted text",
	Requires:   []*analysis.Analyzer{source.Analyzer},
	ResultType: reflect.TypeFor[[]Flow](),
	Run:        func(pass *analysis.Pass) (any, error) { return find(source.Of(pass)), nil },
}

// Of returns the flows, in an analyzer that requires [Analyzer].
func Of(pass *analysis.Pass) []Flow { return pass.ResultOf[Analyzer].([]Flow) }

// A Flow is text arriving where it is not fit to be.
type Flow struct {
	Kind Kind
	// Sink names the function or field.
	Sink string
	// Pos is that of the text, and Start that of the call or literal that takes it.
	Pos, Start token.Pos
}

// A tracer holds what the walks of one package share.
type tracer struct {
	*source.Index
	flows     map[Flow]bool
	summaries map[call]*summary
	// proofs says what holds if a call, or the variable with its result, is true or a nil error.
	proofs map[any][]proof
	depth  int
	// open holds the function literals that are being walked.
	open map[*ast.FuncLit]bool
	// walks counts how often each function and literal has been.
	walks map[any]int
	// methods holds the package's methods by name.
	methods map[string][]*types.Func
	// requests is filled by guarded.
	requests map[ast.Expr]bool
}

func find(x *source.Index) []Flow {
	if !slices.ContainsFunc(x.Pkg.Imports(), func(p *types.Package) bool { return isLibrary(p) || slices.ContainsFunc(p.Imports(), isLibrary) }) {
		return nil
	}
	t := &tracer{
		Index: x, flows: map[Flow]bool{}, summaries: map[call]*summary{}, proofs: map[any][]proof{},
		open: map[*ast.FuncLit]bool{}, walks: map[any]int{}, methods: map[string][]*types.Func{},
	}
	for _, f := range slices.SortedFunc(maps.Keys(x.Funcs), func(a, b *types.Func) int { return cmp.Compare(a.Pos(), b.Pos()) }) {
		if f.Signature().Recv() != nil {
			t.methods[f.Name()] = append(t.methods[f.Name()], f)
		}
	}
	uses := map[types.Object]int{}
	for id := range x.Uses {
		uses[x.Object(id)]++
	}
	for _, file := range x.Files {
		for _, decl := range file.Decls {
			declared, ok := decl.(*ast.FuncDecl)
			if !ok {
				t.walkLiterals(decl)
			} else if f, ok := x.Defs[declared.Name].(*types.Func); ok && x.Funcs[f] != nil {
				// A helper that is only ever called gets what its callers pass, whatever it looks like.
				args := make([]value, len(parameters(f.Signature())))
				if calls := len(x.Calls[f]); calls == 0 || calls < uses[f] {
					args = arguments(f.Signature())
				}
				t.summarize(f, args)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(t.flows), func(a, b Flow) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Kind, b.Kind)) })
}

// walkLiterals walks the function literals in a declaration of variables.
func (t *tracer) walkLiterals(decl ast.Decl) {
	ast.Inspect(decl, func(n ast.Node) bool {
		lit, ok := n.(*ast.FuncLit)
		if ok {
			(&walker{tracer: t, state: state{}}).expr(lit)
		}
		return !ok
	})
}

func isLibrary(p *types.Package) bool {
	return p.Path() == source.Framework || p.Path() == source.MCPGo || p.Path() == source.SDK
}

// parameters returns the receiver, if any, and then the parameters.
func parameters(signature *types.Signature) (all []*types.Var) {
	if signature.Recv() != nil {
		all = append(all, signature.Recv())
	}
	return slices.AppendSeq(all, signature.Params().Variables())
}

// arguments returns what the [parameters] hold if a library calls the function as a handler.
func arguments(signature *types.Signature) []value {
	params := parameters(signature)
	args := make([]value, len(params))
	count := signature.Params().Len()
	if count == 4 && source.TypeName(params[len(params)-1].Type()) == source.Framework+".File" { // of a download
		params, count = params[:len(params)-1], 3
	}
	var previous types.Type
	for i, p := range params {
		switch last := i == len(params)-1 && count == 3; {
		case source.IsRequest(p.Type()):
			args[i] = value{fields: map[string]value{"Params": {kind: anything}}}
		case last && source.TypeName(previous) == source.Framework+".Caller":
			args[i] = validated(p.Type(), "", maxNesting)
		case last && source.IsRequest(previous):
			args[i] = value{kind: anything}
		}
		previous = p.Type()
	}
	return args
}

// validated returns what can be in an input of the framework once it has passed its rules.
func validated(t types.Type, tag reflect.StructTag, depth int) value {
	if !carriesText(t) {
		return value{}
	}
	if enum, _, _ := types.LookupFieldOrMethod(t, true, nil, "Enum"); enum != nil {
		return value{}
	}
	v := value{kind: anything}
	for rule := range strings.SplitSeq(tag.Get("validate"), ",") {
		name, _, _ := strings.Cut(rule, "=")
		switch {
		case strings.Contains(rule, "|"): // another alternative may allow anything
		case source.OneOf(name, "oneof eq uuid uuid4 date e164 number numeric alpha alphanum hexadecimal"):
			v.kind = 0
		case source.OneOf(name, "id ip ipv4 ipv6"):
			v.kind &^= Prose // one word: echoing it is the author's call
		}
	}
	if list, ok := source.Under[*types.Slice](t); ok {
		if _, ok := source.Under[*types.Struct](list.Elem()); ok {
			t = list.Elem()
		}
	}
	if s, ok := source.Under[*types.Struct](t); ok && depth > 0 {
		v.fields = map[string]value{}
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() || f.Embedded() {
				v.kind, v.fields[f.Name()] = 0, validated(f.Type(), reflect.StructTag(s.Tag(i)), depth-1)
			}
		}
	}
	return v
}
