package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// parseTree returns the server's own reading of query, with each name resolved
// to an id, and views not yet expanded. Nothing is run. The server sends the
// tree as a notice, which needs no privilege and works on a replica.
func (t *transaction) parseTree(ctx context.Context, query string) (string, error) {
	const show = `SET LOCAL client_min_messages = log; SET LOCAL debug_pretty_print = off; SET LOCAL debug_print_parse = on`
	if err := t.exec(ctx, show); err != nil {
		return "", err
	}
	var tree strings.Builder
	s, err := t.tx.PrepareContext(context.WithValue(ctx, treeKey{}, &tree), query)
	if err != nil {
		return "", err
	}
	if err := errors.Join(s.Close(), t.exec(ctx, `SET LOCAL debug_print_parse = off`)); err != nil {
		return "", err
	}
	if !strings.Contains(tree.String(), ":rtable") {
		return "", errors.New("postgres: the server sent no parse tree, so an ad-hoc query cannot be checked")
	}
	return tree.String(), nil
}

type treeKey struct{}

const (
	treeData        = "parse tree"
	maxAdHocMessage = 16 << 20 // bytes in a tree or a row
)

// PrepareContext collects the tree for parseTree. It also caps what the server
// may send for the rest of that transaction, since a query can make a row of any size.
func (s session) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if tree, ok := ctx.Value(treeKey{}).(*strings.Builder); ok {
		conn := s.Conn.Conn().PgConn()
		conn.Frontend().SetMaxBodyLen(maxAdHocMessage)
		conn.CustomData()[treeData] = tree
		defer delete(conn.CustomData(), treeData)
	}
	return s.Conn.PrepareContext(ctx, query)
}

func keepParseTree(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if tree, ok := conn.CustomData()[treeData].(*strings.Builder); ok && notice.Message == "parse tree:" {
		tree.WriteString(notice.Detail)
	}
}
