package form

import (
	"slices"

	"duan/internal/web/i18n"
)

// Field is one control of a form. Its methods return it changed, for templates
// to chain.
type Field struct {
	Name, Label, Type string
	Value, Hint       string
	Error             string
	Options           []Option
	Required, Locked  bool
	// Was is the fingerprint of the stored value that the field edits, if there is one.
	Was string
	// Again is set on a password that was typed and not kept, and Without once its
	// user has chosen to go on without it.
	Again, Without bool

	state *State
	input Input
}

// Option is one choice of a list.
type Option struct {
	Value, Label string
}

// Field returns a control that keeps what was typed, and shows the problem if
// that is with it. A password is never sent back, but is asked for again.
func (s *State) Field(name, kind, label string) Field {
	f := Field{Name: name, Label: label, Type: kind, state: s, input: s.Posted(name)}
	switch {
	case kind == "password":
		f.Again = f.input.Typed != "" || slices.Contains(s.PostForm[againField], name)
		f.Without = f.input.Typed == "" && slices.Contains(s.PostForm[withoutField], name)
	case f.input.Sent:
		f.Value = f.input.Typed
	default:
		f.Value = s.URL.Query().Get(name)
	}
	if s.Problem != nil && s.Problem.Field() == name {
		f.Error = s.Place()
	}
	return f
}

func (s *State) FieldFor(name, kind string, label i18n.Message) Field {
	return s.Field(name, kind, s.Language.Say(label))
}

// Place returns the problem's text for a page that shows it, so that the layout does not.
func (s *State) Place() string {
	s.placed = true
	return s.Explain(s.Problem)
}

// Unplaced reports whether there is a problem that no field has shown.
func (s *State) Unplaced() bool { return s.Problem != nil && !s.placed }

// Or gives the field a value for when the form has not been sent.
func (f Field) Or(value string) Field {
	if !f.input.Sent && f.Value == "" {
		f.Value = value
	}
	return f
}

// Hinted adds a line of help.
func (f Field) Hinted(hint string) Field {
	f.Hint = hint
	return f
}

// Needed makes the field required.
func (f Field) Needed() Field {
	f.Required = true
	return f
}

// LockedIf makes the field read-only, and says why.
func (f Field) LockedIf(locked bool, why string) Field {
	if f.Locked = locked; locked {
		f.Hint = why
	}
	return f
}

// Offer adds a choice.
func (f Field) Offer(value, label string) Field {
	f.Options = append(f.Options[:len(f.Options):len(f.Options)], Option{value, label})
	return f
}

// OfferAll adds choices that are their own labels.
func (f Field) OfferAll(values []string) Field {
	for _, value := range values {
		f = f.Offer(value, value)
	}
	return f
}
