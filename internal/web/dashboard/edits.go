package dashboard

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"duan/internal/web/i18n"
)

// A form that edits something sends back a fingerprint of what each field held at
// first. So it changes only what its user changed, and can tell when someone else
// has changed the same field. Its template calls field.Editing, and its act calls
// edits.changed, each with the value as it is stored now.

func fingerprint(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:8])
}

// entry is what a posted form says of one field.
type entry struct {
	// sent is false if the field belongs to another form.
	sent  bool
	typed string
	// was is a fingerprint. A program's form has none.
	was string
}

func (rq *request) entry(name string) entry {
	was := rq.PostForm.Get(wasPrefix + name)
	return entry{sent: was != "" || rq.PostForm.Has(name), typed: rq.PostForm.Get(name), was: was}
}

func (e entry) touched() bool {
	if e.was == "" {
		return e.typed != ""
	}
	return fingerprint(e.typed) != e.was
}

func (e entry) changes(current string) bool {
	return e.sent && e.typed != current && fingerprint(e.typed) != e.was
}

func (e entry) conflicts(current string) bool {
	return e.changes(current) && e.was != "" && e.was != fingerprint(current)
}

// edits reads which fields of a form its user changed.
type edits struct {
	rq       *request
	conflict bool
}

func (e *edits) changed(name, current string) bool { return e.entryChanged(e.rq.entry(name), current) }

func (e *edits) entryChanged(entry entry, current string) bool {
	e.conflict = e.conflict || entry.conflicts(current)
	return entry.changes(current)
}

// err returns an error if someone else has changed one of the same fields.
func (e *edits) err() error {
	if e.conflict {
		return errEditConflict.New()
	}
	return nil
}

// Editing makes the field edit a stored value. It shows that, unless the user has
// typed another. A conflict is shown once: sending the form again then settles it.
func (f field) Editing(current string) field {
	f.Was = fingerprint(current)
	if !f.entry.changes(current) {
		f.Value = current
	}
	if f.entry.conflicts(current) {
		shown := cmp.Or(current, f.rq.say(i18n.Message("None")))
		if f.Type == "datetime-local" {
			shown = strings.Replace(shown, "T", " ", 1)
		}
		conflict := f.rq.say(i18n.Message("Changed meanwhile to: %s. Save again to replace that with yours."), shown)
		f.Error = strings.TrimSpace(f.Error + " " + conflict)
	}
	return f
}

// Ticked is Editing for a checkbox.
func (f field) Ticked(on bool) field { return f.Editing(tick(on)) }

// tick returns what a browser sends for a checkbox.
func tick(on bool) string {
	if on {
		return "on"
	}
	return ""
}
