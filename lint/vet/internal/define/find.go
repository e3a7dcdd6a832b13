package define

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/lint/vet/internal/source"
)

const download = source.Framework + ".Download"

var kinds = map[string]Kind{
	source.Framework + ".Tool": Tool, source.Framework + ".Prompt": Prompt, source.Framework + ".Resource": Resource, download: Tool,
	source.MCPGo + ".Tool": Tool, source.MCPGo + ".Prompt": Prompt, source.MCPGo + ".Resource": Resource, source.MCPGo + ".ResourceTemplate": Resource,
	source.SDK + ".Tool": Tool, source.SDK + ".Prompt": Prompt, source.SDK + ".Resource": Resource, source.SDK + ".ResourceTemplate": Resource,
}

func (r *reader) kind(e ast.Expr) Kind { return kinds[source.TypeName(r.TypeOf(e))] }

// find reads the widest things first, so that each later finder takes only what the earlier ones left.
func find(pass *analysis.Pass) (all []*Definition) {
	x := source.Of(pass)
	r := &reader{Index: x, pass: pass, read: map[ast.Expr]bool{}, storing: map[types.Object]bool{}}
	for _, finder := range []func(ast.Node) func() *Definition{r.registered, r.paired, r.declared, r.fragment} {
		x.Inspect(func(n ast.Node) {
			if e, ok := n.(ast.Expr); ok && r.read[e] {
				return
			}
			if build := finder(n); build != nil {
				all = append(all, r.variants(build)...)
			}
		})
	}
	for _, d := range all {
		d.Wire = d.encode()
	}
	r.exportTools()
	return all
}

// readOnlyTool is the fact that a function or variable yields a tool marked
// read-only, for the package that gives that tool its handler.
type readOnlyTool struct{ Name string }

func (*readOnlyTool) AFact() {}

func (r *reader) exportTools() {
	export := func(obj types.Object, values []ast.Expr) {
		if !obj.Exported() || len(values) == 0 || r.kind(values[0]) != Tool {
			return
		}
		r.chosen, r.steps = nil, 0
		if d := r.definition(values[0]); d.markedReadOnly() {
			r.pass.ExportObjectFact(obj, &readOnlyTool{d.Name()})
		}
	}
	for _, name := range r.Pkg.Scope().Names() {
		obj := r.Pkg.Scope().Lookup(name)
		export(obj, r.Values[obj])
	}
	for f, decl := range r.Funcs {
		if f.Signature().Results().Len() == 1 && kinds[source.TypeName(f.Signature().Results().At(0).Type())] == Tool {
			for _, ret := range source.Returns(decl.Body) {
				export(f, ret.Results)
			}
		}
	}
}

// registered finds a definition beside its handler: as arguments, fields or results.
func (r *reader) registered(n ast.Node) func() *Definition {
	var operands []ast.Expr
	switch n := n.(type) {
	case *ast.CallExpr:
		operands = n.Args
	case *ast.ReturnStmt:
		operands = n.Results
	case *ast.CompositeLit:
		fields := r.Fields(n)
		if name := source.TypeName(r.TypeOf(n)); name == source.Framework+".Adopted" {
			return func() *Definition { return r.adopted(n, fields) }
		}
		for _, f := range fields {
			operands = append(operands, f.Value)
		}
	}
	handler := slices.IndexFunc(operands, func(e ast.Expr) bool {
		f, ok := source.Under[*types.Signature](r.TypeOf(e))
		return ok && f.Params().Len() > 1 && source.TypeName(f.Params().At(0).Type()) == "context.Context"
	})
	if handler < 0 {
		return nil
	}
	defined := slices.IndexFunc(operands, func(e ast.Expr) bool { return r.kind(e) != 0 })
	if defined < 0 {
		return nil
	}
	return func() *Definition { return r.served(operands[defined], operands[handler]) }
}

// served reads a definition together with its handler.
func (r *reader) served(definition, handler ast.Expr) *Definition {
	d := r.definition(definition)
	run := r.handler(handler)
	if d.markedReadOnly() {
		d.ReadOnly = []Handler{{"the handler", run}}
	}
	// The official SDK derives the schemas that are not given from func(ctx, request, In) (result, Out, error).
	if f, ok := source.Under[*types.Signature](r.TypeOf(run)); ok && f.Params().Len() == 3 && f.Results().Len() == 3 {
		r.derive(d, f.Params().At(2).Type(), f.Results().At(1).Type())
	}
	return d
}

// handler follows e as far as the caller of a helper or the row of a table.
func (r *reader) handler(e ast.Expr) ast.Expr {
	t := term{Expr: ast.Unparen(e)}
	for t.depth < maxDepth {
		if _, call := t.Expr.(*ast.CallExpr); call {
			break
		}
		next := r.step(t)
		if _, literal := next.Expr.(*ast.FuncLit); next.Expr == nil || literal && r.Sole(t.Expr) == next.Expr {
			break
		}
		t = next
	}
	return t.Expr
}

// paired finds a type that has a method for its tool and one for its handler,
// as where tools are registered through an interface.
func (r *reader) paired(n ast.Node) func() *Definition {
	spec, ok := n.(*ast.TypeSpec)
	if !ok {
		return nil
	}
	named, ok := r.Defs[spec.Name].Type().(*types.Named)
	if !ok {
		return nil
	}
	var tools, handlers []*ast.FuncDecl
	for m := range named.Methods() {
		switch results := m.Signature().Results(); {
		case r.Funcs[m] == nil || results.Len() == 0:
		case results.Len() == 1 && kinds[source.TypeName(results.At(0).Type())] == Tool:
			tools = append(tools, r.Funcs[m])
		case takesRequest(m.Type()) || takesRequest(results.At(0).Type()):
			handlers = append(handlers, r.Funcs[m])
		}
	}
	if len(tools) != 1 || len(handlers) != 1 {
		return nil
	}
	returns := source.Returns(tools[0].Body)
	if len(returns) != 1 || len(returns[0].Results) != 1 || r.read[r.Sole(returns[0].Results[0])] {
		return nil
	}
	return func() *Definition { return r.served(returns[0].Results[0], handlers[0].Name) }
}

func takesRequest(t types.Type) bool {
	f, ok := source.Under[*types.Signature](t)
	return ok && f.Params().Len() > 1 && source.IsRequest(f.Params().At(1).Type())
}

func (r *reader) definition(e ast.Expr) *Definition {
	d := &Definition{Kind: r.kind(e), Pos: e.Pos(), root: r.value(term{Expr: e})}
	if d.root.kind != object {
		d.root = &value{kind: object, use: e.Pos()}
		end := r.follow(term{Expr: e}).Expr
		if call, ok := end.(*ast.CallExpr); ok {
			end = call.Fun
		}
		if maker, tool := r.Object(end), new(readOnlyTool); maker != nil && maker.Pkg() != r.Pkg && r.pass.ImportObjectFact(maker, tool) {
			d.root.put("name", newText(tool.Name, d.Pos))
			d.markReadOnly()
		}
	}
	return d
}

func (r *reader) derive(d *Definition, in, out types.Type) {
	for i, key := range []string{"inputSchema", "outputSchema"} {
		if d.root.get(key) == nil {
			d.root.put(key, r.schema([]types.Type{in, out}[i], d.Pos, map[types.Type]bool{}))
		}
	}
}

// declared finds a definition on its own, and a server's instructions.
func (r *reader) declared(n ast.Node) func() *Definition {
	switch n := n.(type) {
	case *ast.CompositeLit:
		if r.kind(n) != 0 && len(n.Elts) > 0 {
			return func() *Definition { return r.typed(n) }
		}
		for _, f := range r.Fields(n) {
			if isInstructions(f.Var) {
				return r.single(Instructions, "instructions", f.Value)
			}
		}
	case *ast.CallExpr:
		if constructors[r.mcpGo(n)] != nil {
			return func() *Definition { return r.definition(n) }
		}
		if r.CalleeName(n) == source.MCPServer+".WithInstructions" {
			return r.single(Instructions, "instructions", n.Args[0])
		}
	}
	return nil
}

func isInstructions(field *types.Var) bool {
	return field.Name() == "Instructions" && source.Within(field.Pkg().Path(), source.Framework, source.SDK, source.MCPGo)
}

// typed reads a literal, and if it is one of the framework's, its types and handlers too.
func (r *reader) typed(lit *ast.CompositeLit) *Definition {
	var e ast.Expr = lit
	fields := r.Fields(lit)
	if holder := r.Holders[lit]; holder != nil && r.Sole(holder) != holder {
		e = holder // to take in what is assigned to its fields later
		for _, s := range r.Stores[r.Object(holder)] {
			if selected := r.Selected(s.Target); selected != nil {
				fields = append(fields, source.Field{Var: selected[0].Var, Value: s.Value})
			}
		}
	}
	d := r.definition(e)
	d.Pos = lit.Pos()
	named := source.Deref(r.TypeOf(lit)).(*types.Named)
	d.Typed = named.Obj().Pkg().Path() == source.Framework
	switch {
	case source.TypeName(named) == download: // a Read, whose output is the framework's own
		r.derive(d, named.TypeArgs().At(0), types.NewStruct(nil, nil))
		r.holdToEffect(d, fields, true)
	case d.Typed:
		r.derive(d, named.TypeArgs().At(0), named.TypeArgs().At(1))
		r.holdToEffect(d, fields, d.Kind != Tool)
	}
	return d
}

func (r *reader) adopted(lit *ast.CompositeLit, fields []source.Field) *Definition {
	d := &Definition{Kind: Tool, Pos: lit.Pos(), root: &value{kind: object}}
	for _, f := range fields {
		if f.Var.Name() == "Tool" {
			d = r.definition(f.Value)
		}
	}
	d.root.put("annotations", &value{kind: object}) // the framework replaces them
	r.holdToEffect(d, fields, false)
	return d
}

// holdToEffect lists the handlers that the framework runs with the powers of Read.
// reads says whether a definition with no Effect is a Read.
func (r *reader) holdToEffect(d *Definition, fields []source.Field, reads bool) {
	for _, f := range fields {
		if f.Var.Name() == "Effect" {
			reads = r.value(term{Expr: f.Value}).text == string(effect.Read)
		}
	}
	if reads && d.Kind == Tool {
		d.markReadOnly()
	}
	for _, f := range fields {
		if role := f.Var.Name(); source.OneOf(role, "Authorize Prepare To") || reads && source.OneOf(role, "Run Handler") {
			d.ReadOnly = append(d.ReadOnly, Handler{role, r.handler(f.Value)})
		}
	}
}
