package reach

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/lint/vet/internal/source"
)

const (
	writes = "writes"
	sends  = "sends"
	starts = "starts a process"
)

const changesFiles = "Chmod Chown Chtimes Create Lchown Link Mkdir MkdirAll Remove RemoveAll Rename Symlink WriteFile"

// acts gives what the functions of a package, or the methods of a type, always do.
var acts = map[string]struct{ act, names string }{
	"os":                                   {writes, changesFiles + " CopyFS CreateTemp MkdirTemp Truncate"},
	"os.Root":                              {writes, changesFiles},
	"io/ioutil":                            {writes, "WriteFile TempFile TempDir"},
	source.Guard + ".Files":                {writes, "Create Replace Swap Remove"},
	"github.com/jackc/pgx/v5.Conn":         {writes, "CopyFrom"},
	"github.com/jackc/pgx/v5.Tx":           {writes, "CopyFrom"},
	"github.com/jackc/pgx/v5/pgxpool.Pool": {writes, "CopyFrom"},
	"database/sql.Stmt":                    {writes, "Exec ExecContext"},
	"gorm.io/gorm.DB":                      {writes, "Create CreateInBatches Save Update Updates UpdateColumn UpdateColumns Delete FirstOrCreate"},
	"github.com/redis/go-redis/v9.cmdable": {writes, "Set SetNX SetEx MSet Del Unlink Incr IncrBy Decr DecrBy Expire HSet HDel LPush RPush LPop RPop SAdd SRem ZAdd ZRem XAdd FlushDB FlushAll Publish"},
	"net/http":                             {sends, "Post PostForm"},
	"net/http.Client":                      {sends, "Post PostForm"},
	"net/smtp":                             {sends, "SendMail"},
	"net/smtp.Client":                      {sends, "Mail Rcpt Data"},
	"os/exec":                              {starts, "Command CommandContext"},
	"os/exec.Cmd":                          {starts, "Run Start Output CombinedOutput"},
	"syscall":                              {starts, "Exec ForkExec StartProcess"},
}

var (
	// changingSQL and readingSQL match how a statement starts, after any comments.
	changingSQL = regexp.MustCompile(`(?is)` + sqlStart + `(insert\s+(or|into|ignore)|replace\s+into|merge\s+into|update\s+\S.*\sset|delete\s+from|(drop|alter|create)\s+(table|index|view|schema|database)|truncate)\b`)
	readingSQL  = regexp.MustCompile(`(?is)` + sqlStart + `(select|set|show|explain|pragma|begin|commit|rollback)\b`)
)

const sqlStart = `^(\s|--[^\n]*\n|/\*.*?\*/)*(with\b.*[()]\s*)?`

// known returns the edge for a function that acts or relays, and else the zero edge.
func (b *builder) known(f *types.Func, call *ast.CallExpr) edge {
	name := source.Name(f)
	if known := acts[strings.TrimSuffix(name, "."+f.Name())]; source.OneOf(f.Name(), known.names) {
		return edge{Act: known.act}
	}
	if name == "os.StartProcess" {
		return edge{Act: starts}
	}
	if call == nil {
		return edge{}
	}
	if i := b.SQLText(call); i >= 0 {
		return b.statement(f, call.Args[i])
	}
	act := func(act string, does bool) edge {
		if does {
			return edge{Act: act}
		}
		return edge{}
	}
	switch name {
	case "os.OpenFile", "os.Root.OpenFile":
		flag := b.Types[b.Sole(b.ArgumentNamed(call, "flag"))].Value
		return act(writes, flag == nil || opensForWriting(f, flag))
	case "os.File.Write", "os.File.WriteString", "os.File.WriteAt", "os.File.ReadFrom", "os.File.Truncate", "os.File.Chmod":
		return act(writes, b.isFile(b.Receiver(call)))
	case "net.Conn.Write", "net.conn.Write", "crypto/tls.Conn.Write":
		return act(sends, b.dynamic) // a driver writes its queries to a connection too
	case "fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln", "io.WriteString", "io.Copy", "io.CopyN",
		"bufio.NewWriter", "encoding/json.NewEncoder", "encoding/csv.NewWriter":
		if source.TypeName(b.TypeOf(call.Args[0])) == "net.Conn" {
			return act(sends, b.dynamic)
		}
		return act(writes, b.isFile(call.Args[0]))
	case "net/http.NewRequest", "net/http.NewRequestWithContext":
		method, constant := b.Constant(b.Sole(b.ArgumentNamed(call, "method")))
		if !constant && !b.mayBe(b.ArgumentNamed(call, "method"), isChangingMethod) {
			return edge{Relay: sends}
		}
		return act(sends, !constant || isChangingMethod(method) && !b.declaresRead(method))
	case source.Guard + ".Command.Run", source.Guard + ".Command.Pipe":
		return act(starts, slices.ContainsFunc(b.Origins(b.Receiver(call)), b.isActingCommand))
	}
	return edge{}
}

func isChangingMethod(method string) bool { return source.OneOf(method, "POST PUT PATCH DELETE") }

func (b *builder) isChangingRequest(lit *ast.CompositeLit) bool {
	return source.TypeName(b.TypeOf(lit)) == "net/http.Request" && slices.ContainsFunc(b.Fields(lit), func(f source.Field) bool {
		return f.Var.Name() == "Method" && b.mayBe(f.Value, isChangingMethod)
	})
}

func (b *builder) statement(f *types.Func, text ast.Expr) edge {
	switch {
	case b.mayBe(text, changingSQL.MatchString), strings.Contains(f.Name(), "Exec") && !b.mayBe(text, readingSQL.MatchString):
		return edge{Act: writes}
	case b.Types[text].Value == nil:
		return edge{Relay: writes}
	}
	return edge{}
}

// mayBe reports whether e holds a constant that matches, itself or through its variables' own values.
func (b *builder) mayBe(e ast.Expr, matches func(string) bool) (found bool) {
	if e == nil {
		return false
	}
	for _, given := range append([]ast.Expr{e}, b.Values[b.Object(e)]...) {
		if given == nil {
			continue
		}
		var joined strings.Builder
		ast.Inspect(given, func(n ast.Node) bool {
			part, _ := n.(ast.Expr)
			text, constant := b.Constant(part)
			if constant && joined.Len() > 0 {
				joined.WriteString(" ? ")
			}
			joined.WriteString(text)
			return !constant
		})
		found = found || matches(joined.String())
	}
	return found
}

// offers returns what the constants among the arguments would make a relay do.
func (b *builder) offers(call *ast.CallExpr) string {
	if call == nil {
		return ""
	}
	for _, arg := range call.Args {
		if basic, ok := source.Under[*types.Basic](b.TypeOf(arg)); !ok || basic.Info()&types.IsString == 0 {
			continue
		}
		if b.mayBe(arg, isChangingMethod) {
			return sends
		}
		if b.mayBe(arg, changingSQL.MatchString) {
			return writes
		}
	}
	return ""
}

// opensForWriting reads the flags from package os itself, as they differ between systems.
func opensForWriting(f *types.Func, flag constant.Value) bool {
	given, _ := constant.Int64Val(flag)
	return slices.ContainsFunc([]string{"O_WRONLY", "O_RDWR", "O_APPEND", "O_CREATE", "O_TRUNC"}, func(name string) bool {
		bit, _ := constant.Int64Val(f.Pkg().Scope().Lookup(name).(*types.Const).Val())
		return given&bit != 0
	})
}

// isFile reports whether e is a file other than the standard streams.
func (b *builder) isFile(e ast.Expr) bool {
	return e != nil && source.TypeName(b.TypeOf(e)) == "os.File" && slices.ContainsFunc(b.Origins(e), func(origin ast.Expr) bool {
		return !source.OneOf(source.Name(b.Object(origin)), "os.Stdout os.Stderr")
	})
}

func (b *builder) isActingCommand(origin ast.Expr) bool {
	call, ok := origin.(*ast.CallExpr)
	return ok && b.CalleeName(call) == source.Guard+".NewCommand" && !b.isRead(call.Args[0])
}

func (b *builder) isRead(e ast.Expr) bool {
	declared, _ := b.Constant(b.Sole(e))
	return declared == string(effect.Read) && source.TypeName(b.TypeOf(e)) == source.Framework+".Effect"
}

// declaresRead reports whether the package tells a guard.Backend that some route with this method only reads.
// The backend then holds each request to its route's effect.
func (b *builder) declaresRead(method string) bool {
	if b.readRoutes == nil {
		b.readRoutes = map[string]bool{}
		b.Inspect(func(n ast.Node) {
			if pair, ok := n.(*ast.KeyValueExpr); ok && b.isRead(pair.Value) {
				route, _ := b.Constant(pair.Key)
				method, _, _ := strings.Cut(route, " ")
				b.readRoutes[method] = true
			}
		})
	}
	return b.readRoutes[method]
}
