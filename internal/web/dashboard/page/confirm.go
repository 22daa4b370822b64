package page

import (
	"maps"
	"slices"

	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// Question is asked before an action that cannot be undone, or that reaches far.
type Question struct {
	Title string
	// Effects name all that the action does.
	Effects []string
	// Fields are asked for at the same time.
	Fields []form.Field
	// Button is the action in a word or two.
	Button string
}

// Question words a question about a subject, which its title has a %s for.
func (rq *View) Question(button, title i18n.Message, subject string, effects ...i18n.Message) Question {
	q := Question{Title: rq.Say(title, subject), Button: rq.Say(button)}
	for _, effect := range effects {
		q.Effects = append(q.Effects, rq.Say(effect))
	}
	return q
}

// Error lets an act end in a question.
func (q *Question) Error() string { return "not confirmed: " + q.Title }

// Confirm returns nil once the user has agreed. Until then it returns an error that the act must
// return, and the question is shown on a page of its own. Agreeing takes a tick and then a button,
// which no double click can do. A program's form is not asked.
func (rq *View) Confirm(q Question) error {
	rq.question = &q
	if rq.Token() == "" || rq.PostForm.Has(form.SureField) {
		return nil
	}
	return rq.question
}

// isAbout reports whether a problem is with one of the question's own fields.
func (q *Question) isAbout(field string) bool {
	return q != nil && slices.ContainsFunc(q.Fields, func(f form.Field) bool { return f.Name == field })
}

// HiddenField is one name and value that a form sends again.
type HiddenField struct {
	Name, Value string
}

type questionData struct {
	*Question
	// Posted is the form that led to the question.
	Posted []HiddenField
}

func (rq *View) ask() error {
	data := questionData{Question: rq.question}
	renewed := []string{form.TokenField, form.ZoneField, form.TeamField, form.SureField}
	for _, name := range slices.Sorted(maps.Keys(rq.PostForm)) {
		if slices.Contains(renewed, name) || rq.question.isAbout(name) {
			continue
		}
		for _, value := range rq.PostForm[name] {
			data.Posted = append(data.Posted, HiddenField{Name: name, Value: value})
		}
	}
	return show(rq, "confirm", "", data)
}
