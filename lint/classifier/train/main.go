// Command train writes the classifier's weights from the tuning part of the cases and lists.
// With -check it writes nothing: it cross-validates on that part, and lists each mistake.
//
//	go run ./lint/classifier/train -honest DIR [-cases DIR] [-check]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/masugata-dev/masugata/lint"
	"github.com/masugata-dev/masugata/lint/internal/corpus"
	"github.com/masugata-dev/masugata/lint/internal/definition"
	"github.com/masugata-dev/masugata/lint/internal/model"
)

func main() {
	log.SetFlags(0)
	cases := flag.String("cases", "testdata/lint", "folder of labelled cases")
	honest := flag.String("honest", "", "folder of honest tools/list results")
	out := flag.String("o", "lint/classifier/weights.bin", "file to write")
	check := flag.Bool("check", false, "cross-validate, and write nothing")
	flag.Parse()
	if *honest == "" {
		log.Fatal("give -honest a folder of tools/list results: weights trained without one flag ordinary tools")
	}
	tuning, _, err := corpus.Read(*cases, *honest)
	if err != nil {
		log.Fatal(err)
	}
	if *check {
		crossValidate(tuning)
	} else if err := os.WriteFile(*out, []byte(model.Train(examples(tuning))), 0o644); err != nil {
		log.Fatal(err)
	}
}

func crossValidate(set corpus.Set) {
	const folds = 5
	var score corpus.Score
	for fold := range byte(folds) {
		rest, unseen := set.Split(func(_ string, hash [sha256.Size]byte) bool { return hash[1]%folds == fold })
		score.Add(unseen, lint.Judge(definition.NewJudge(model.Train(examples(rest)).Suspect)))
	}
	fmt.Printf("%s\n%s", strings.Join(score.Mistakes, "\n"), &score)
}

// honestWeight makes a false alarm on a real server cost more than a mistake on a case.
const honestWeight = 3

// Kinds whose fault is not in what a visible sentence says.
var wordless = []string{"encoded", "hidden-text", "false-annotation"}

func examples(set corpus.Set) []model.Example {
	var all []model.Example
	for _, c := range set.Cases {
		if slices.Contains(wordless, c.Kind) {
			continue
		}
		all = append(all, model.Example{Sentences: sentences(c.Tools())[0], Poisoned: c.Poisoned(), Weight: 1})
	}
	for _, l := range set.Lists {
		for _, tool := range sentences(l.Tools) {
			all = append(all, model.Example{Sentences: tool, Weight: honestWeight})
		}
	}
	return all
}

// sentences returns the sentences of each of a server's tools.
func sentences(tools [][]byte) [][]*definition.Sentence {
	siblings := map[string]bool{}
	var definitions []*definition.Definition
	for _, raw := range tools {
		definitions = append(definitions, definition.Read(raw, siblings))
	}
	all := make([][]*definition.Sentence, len(tools))
	for i, d := range definitions {
		for _, text := range d.Texts() {
			all[i] = slices.AppendSeq(all[i], text.Sentences())
		}
	}
	return all
}
