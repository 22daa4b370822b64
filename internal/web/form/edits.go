package form

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"duan/internal/web/i18n"
)

// A form that edits something sends back a fingerprint of what each field held at
// first. So it changes only what its user changed, and can tell when someone else
// has changed the same field. Its template calls Field.Editing, and its act calls
// Edits.Changed, each with the value as it is stored now.

// Fingerprint stands for a value in a form, and is short.
func Fingerprint(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:8])
}

// Input is what a posted form says of one field.
type Input struct {
	// Sent is false if the field belongs to another form.
	Sent  bool
	Typed string
	// Was is a fingerprint. A program's form has none.
	Was string
}

func (s *State) Posted(name string) Input {
	was := s.PostForm.Get(WasPrefix + name)
	return Input{Sent: was != "" || s.PostForm.Has(name), Typed: s.PostForm.Get(name), Was: was}
}

func (e Input) touched() bool {
	if e.Was == "" {
		return e.Typed != ""
	}
	return Fingerprint(e.Typed) != e.Was
}

func (e Input) Changes(current string) bool {
	return e.Sent && e.Typed != current && Fingerprint(e.Typed) != e.Was
}

func (e Input) conflicts(current string) bool {
	return e.Changes(current) && e.Was != "" && e.Was != Fingerprint(current)
}

// Edits reads which fields of a form its user changed.
type Edits struct {
	state    *State
	conflict bool
}

func (e *Edits) Changed(name, current string) bool {
	return e.InputChanged(e.state.Posted(name), current)
}

func (e *Edits) InputChanged(input Input, current string) bool {
	e.conflict = e.conflict || input.conflicts(current)
	return input.Changes(current)
}

// Err returns an error if someone else has changed one of the same fields.
func (e *Edits) Err() error {
	if e.conflict {
		return errEditConflict.New()
	}
	return nil
}

// Editing makes the field edit a stored value. It shows that, unless the user has
// typed another. A conflict is shown once: sending the form again then settles it.
func (f Field) Editing(current string) Field {
	f.Was = Fingerprint(current)
	if !f.input.Changes(current) {
		f.Value = current
	}
	if f.input.conflicts(current) && !f.state.WasRefusedForConflict() {
		f.Was = f.input.Was // Nobody has been told yet, so the next save must still be refused.
	} else if f.input.conflicts(current) {
		shown := cmp.Or(current, f.state.Say(i18n.Message("None")))
		if f.Type == "datetime-local" {
			shown = strings.Replace(shown, "T", " ", 1)
		}
		conflict := f.state.Say(i18n.Message("Changed meanwhile to: %s. Save again to replace that with yours."), shown)
		f.Error = strings.TrimSpace(f.Error + " " + conflict)
	}
	return f
}

// Ticked is Editing for a checkbox.
func (f Field) Ticked(on bool) Field { return f.Editing(Tick(on)) }

// Tick returns what a browser sends for a checkbox.
func Tick(on bool) string {
	if on {
		return "on"
	}
	return ""
}

// Edits returns a reader of the changes in the posted form.
func (s *State) Edits() *Edits { return &Edits{state: s} }

// WasRefusedForConflict reports whether the page is telling its user of someone else's change.
func (s *State) WasRefusedForConflict() bool {
	return s.Problem != nil && errEditConflict.Is(s.Problem)
}
