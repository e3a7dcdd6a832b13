// Package classifier is a small offline model that gives the linter a second opinion on a sentence.
//
// It is a package of its own so that a server links none of it. The command in ./train writes
// the weights; run it again after any change to the word lists, the features or the cases.
package classifier

import (
	_ "embed"

	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/lint/internal/definition"
	"github.com/masugata-dev/masugata/lint/internal/model"
)

//go:embed weights.bin
var weights string

// New returns the judge with the embedded weights. It is safe for concurrent use.
func New() lint.Judge { return lint.Judge(definition.NewJudge(model.Weights(weights).Suspect)) }
