package fake

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const pageSize = 20

func (t *Tracker) routeAPI() {
	t.signedIn("GET /api/me", me)
	t.signedIn("GET /api/people", findPeople)
	t.signedIn("GET /api/issues", t.list)
	t.signedIn("POST /api/issues", t.create)
	t.signedIn("GET /api/issues/{number}", t.get)
	t.signedIn("PATCH /api/issues/{number}", t.update)
}

func (t *Tracker) signedIn(pattern string, handle func(w http.ResponseWriter, r *http.Request, login string)) {
	t.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		login := t.logins[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		if login == "" {
			http.Error(w, "unknown token", http.StatusUnauthorized)
			return
		}
		handle(w, r, login)
	})
}

func me(w http.ResponseWriter, _ *http.Request, login string) {
	reply(w, http.StatusOK, person{Login: login})
}

func findPeople(w http.ResponseWriter, r *http.Request, _ string) {
	q := strings.ToLower(r.FormValue("q"))
	reply(w, http.StatusOK, slices.DeleteFunc(slices.Clone(people), func(p person) bool {
		return p.Login != q && !strings.Contains(strings.ToLower(p.Name), q)
	}))
}

func (i Issue) visibleTo(login string) bool { return i.Reporter == login || i.Assignee == login }

func (i Issue) matches(r *http.Request) bool {
	status, from, to := r.FormValue("status"), r.FormValue("due_from"), r.FormValue("due_to")
	return strings.HasPrefix(strconv.Itoa(i.Number), r.FormValue("number_prefix")) &&
		(status == "" || i.Status == status) &&
		i.Due >= from &&
		(to == "" || i.Due != "" && i.Due <= to)
}

func (t *Tracker) list(w http.ResponseWriter, r *http.Request, login string) {
	var page struct {
		Issues []Issue `json:"issues"`
		Next   string  `json:"next"`
	}
	first, _ := strconv.Atoi(r.FormValue("page"))
	for _, issue := range t.issues {
		if issue.Number < first || !issue.visibleTo(login) || !issue.matches(r) {
			continue
		}
		if len(page.Issues) == pageSize {
			page.Next = strconv.Itoa(issue.Number)
			break
		}
		page.Issues = append(page.Issues, issue)
	}
	reply(w, http.StatusOK, page)
}

func (t *Tracker) create(w http.ResponseWriter, r *http.Request, login string) {
	var in Issue
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		http.Error(w, "not an issue", http.StatusBadRequest)
		return
	}
	now := time.Now().UTC().Truncate(time.Second)
	reply(w, http.StatusCreated, t.add(Issue{Title: in.Title, Body: in.Body, Due: in.Due, Status: "open", Reporter: login, Created: now}))
}

// find returns the issue that the path names, or nil if login may not see it.
func (t *Tracker) find(r *http.Request, login string) *Issue {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if number < 1 || number > len(t.issues) || !t.issues[number-1].visibleTo(login) {
		return nil
	}
	return &t.issues[number-1]
}

func (t *Tracker) get(w http.ResponseWriter, r *http.Request, login string) {
	issue := t.find(r, login)
	if issue == nil {
		http.NotFound(w, r)
		return
	}
	reply(w, http.StatusOK, issue)
}

func (t *Tracker) update(w http.ResponseWriter, r *http.Request, login string) {
	var in Issue
	issue := t.find(r, login)
	switch {
	case issue == nil:
		http.NotFound(w, r)
	case json.NewDecoder(r.Body).Decode(&in) != nil:
		http.Error(w, "not an issue", http.StatusBadRequest)
	case issue.Status == "blocked" && in.Status != "":
		http.Error(w, "a blocked issue keeps its status", http.StatusConflict)
	default:
		issue.Status = cmp.Or(in.Status, issue.Status)
		issue.Assignee = cmp.Or(in.Assignee, issue.Assignee)
		reply(w, http.StatusOK, issue)
	}
}
