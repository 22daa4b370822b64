package dashboard

import (
	"slices"

	"duan/internal/web/i18n"
)

// field is one control of a form. Its methods return it changed, for templates
// to chain.
type field struct {
	Name, Label, Type string
	Value, Hint       string
	Error             string
	Options           []option
	Required, Locked  bool
	// Was is the fingerprint of the stored value that the field edits, if there is one.
	Was string
	// Again is set on a password that was typed and not kept, and Without once its
	// user has chosen to go on without it.
	Again, Without bool

	rq    *request
	entry entry
}

type option struct {
	Value, Label string
}

// Field returns a control that keeps what was typed, and shows the problem if
// that is with it. A password is never sent back, but is asked for again.
func (rq *request) Field(name, kind, label string) field {
	f := field{Name: name, Label: label, Type: kind, rq: rq, entry: rq.entry(name)}
	switch {
	case kind == "password":
		f.Again = f.entry.typed != "" || slices.Contains(rq.PostForm[againField], name)
		f.Without = f.entry.typed == "" && slices.Contains(rq.PostForm[withoutField], name)
	case f.entry.sent:
		f.Value = f.entry.typed
	default:
		f.Value = rq.URL.Query().Get(name)
	}
	if rq.Problem != nil && rq.Problem.Field() == name {
		f.Error = rq.Place()
	}
	return f
}

func (rq *request) field(name, kind string, label i18n.Message) field {
	return rq.Field(name, kind, rq.Language.Say(label))
}

// Place returns the problem's text for a page that shows it, so that the layout does not.
func (rq *request) Place() string {
	rq.placed = true
	return rq.Explain(rq.Problem)
}

// Unplaced reports whether there is a problem that no field has shown.
func (rq *request) Unplaced() bool { return rq.Problem != nil && !rq.placed }

// Or gives the field a value for when the form has not been sent.
func (f field) Or(value string) field {
	if !f.entry.sent && f.Value == "" {
		f.Value = value
	}
	return f
}

// Hinted adds a line of help.
func (f field) Hinted(hint string) field {
	f.Hint = hint
	return f
}

// Needed makes the field required.
func (f field) Needed() field {
	f.Required = true
	return f
}

// LockedIf makes the field read-only, and says why.
func (f field) LockedIf(locked bool, why string) field {
	if f.Locked = locked; locked {
		f.Hint = why
	}
	return f
}

// Offer adds a choice.
func (f field) Offer(value, label string) field {
	f.Options = append(f.Options[:len(f.Options):len(f.Options)], option{value, label})
	return f
}

// OfferAll adds choices that are their own labels.
func (f field) OfferAll(values []string) field {
	for _, value := range values {
		f = f.Offer(value, value)
	}
	return f
}

func (rq *request) choice(name string, label i18n.Message, values ...string) field {
	f := rq.field(name, "select", label)
	for _, value := range values {
		f = f.Offer(value, word(rq.Language, value))
	}
	return f
}
