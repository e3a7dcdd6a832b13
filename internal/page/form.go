package page

import (
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/approval"
)

// A sight is how a form showed one question. The form's token carries it, so
// that a post can decide only what the person was shown.
type sight struct {
	ID       string `json:"id"`
	Whole    bool   `json:"whole,omitzero"`  // all of the call was shown
	ByButton bool   `json:"button,omitzero"` // the form's Approve button covers it
	Offer    bool   `json:"offer,omitzero"`  // a grant was offered
	Warned   bool   `json:"warned,omitzero"`
}

// formToken proves that a post to id comes from a form that showed these to this person.
func (v *visit) formToken(id string, sights ...sight) string {
	plain, _ := json.Marshal(sights) // ids and booleans always encode
	return v.forms.Seal(plain, v.who.Key(), id)
}

// openToken returns what the form showed.
func (v *visit) openToken(token, id string) (sights []sight, err error) {
	plain, err := v.forms.Open(token, v.who.Key(), id)
	if err != nil || json.Unmarshal(plain, &sights) != nil {
		return nil, badForm
	}
	return sights, nil
}

// A decision is a person's choice on one question.
type decision struct {
	sight
	choice approval.Choice
}

// answersIn returns the answers of a form. A row's own yes or no goes before the button's.
func answersIn(form url.Values, sights []sight) (answers []decision, err error) {
	button := approval.Choice(form.Get("choice"))
	for _, s := range sights {
		choice := approval.Choice(form.Get(s.ID))
		if choice == "" && (button == approval.Decline || s.ByButton) {
			choice = button
		}
		switch {
		case choice == "":
		case choice == approval.Decline, choice == approval.Approve && s.Whole, choice == approval.ApproveAndGrant && s.Offer:
			answers = append(answers, decision{s, choice})
		default:
			return nil, badForm
		}
	}
	return answers, nil
}
