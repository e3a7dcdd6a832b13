package catalog

import "slices"

// checkQuestions notes the problems of what e may ask its user.
func (e *Endpoint) checkQuestions() {
	e.Need(len(e.Asks) == 0 || e.Prepares || !e.Effect.Risky(),
		"its Run comes after the approval, too late for a question; fix: ask in Prepare")
	var names []string
	for _, q := range e.Asks {
		e.Problems = append(e.Problems, q.Problems...)
		e.Need(!slices.Contains(names, q.Name), "two questions are named "+q.Name+"; fix: rename one")
		names = append(names, q.Name)
		if q.Answer != nil && e.OpenField == "" && q.Answer.OpenField() != "" {
			e.OpenField = "the answer to " + q.Name
		}
	}
}
