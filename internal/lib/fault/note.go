package fault

import (
	"fmt"
	"maps"
	"slices"
)

// Note is something that a user is told and that is no failure, such as which
// row was taken for a header. Like an error, it has a stable name and carries its
// values, so that it can be put in another language. The zero Note says nothing.
type Note struct {
	name    Name
	values  []Value
	english string
}

// Name returns the note's stable name. It is empty for a ReceivedNote.
func (n Note) Name() Name { return n.name }

// Values returns the facts that the note's wording names. Do not change them.
func (n Note) Values() []Value { return n.values }

// String returns the note in English.
func (n Note) String() string { return n.english }

// IsZero reports whether there is no note.
func (n Note) IsZero() bool { return n.english == "" }

// ReceivedNote returns a note of which a server sent only the English.
func ReceivedNote(english string) Note { return Note{english: english} }

// InEnglish returns the English of each note.
func InEnglish(notes []Note) []string {
	var texts []string
	for _, note := range notes {
		texts = append(texts, note.english)
	}
	return texts
}

// noteCatalogue is filled while the program starts, and only read after that.
var noteCatalogue = map[Name]*Definition{}

// NoteCatalogue returns every kind of note, in the order of their names. They
// have no reason, and none has the name of a cause.
func NoteCatalogue() []*Definition {
	var all []*Definition
	for _, name := range slices.Sorted(maps.Keys(noteCatalogue)) {
		all = append(all, noteCatalogue[name])
	}
	return all
}

func defineNote(name Name, english Wording, values int) *Definition {
	d := &Definition{name: name, english: english, slots: english.slots()}
	if len(d.slots) != values {
		panic(fmt.Sprintf("the note %s takes %d values, but its wording names %d", name, values, len(d.slots)))
	}
	if catalogue[name] != nil || noteCatalogue[name] != nil {
		panic(fmt.Sprintf("the note %s is defined twice", name))
	}
	noteCatalogue[name] = d
	return d
}

func (d *Definition) newNote(values ...Value) Note {
	filled := d.newError(values...)
	return Note{name: d.name, values: filled.values, english: filled.detail}
}

// NoteKind is a kind of note with no values.
type NoteKind struct{ *Definition }

// NoteKind1 has one value.
type NoteKind1[A Fact] struct{ *Definition }

// NoteKind2 has two values.
type NoteKind2[A, B Fact] struct{ *Definition }

// NoteKind3 has three values.
type NoteKind3[A, B, C Fact] struct{ *Definition }

// DefineNote adds a kind of note to their catalogue. Call it and its siblings
// only to set a package's variables.
func DefineNote(name Name, english Wording) NoteKind {
	return NoteKind{defineNote(name, english, 0)}
}

// DefineNote1 is DefineNote for a note with one value.
func DefineNote1[A Fact](name Name, english Wording) NoteKind1[A] {
	return NoteKind1[A]{defineNote(name, english, 1)}
}

// DefineNote2 is DefineNote for two values, in the order that english names them.
func DefineNote2[A, B Fact](name Name, english Wording) NoteKind2[A, B] {
	return NoteKind2[A, B]{defineNote(name, english, 2)}
}

// DefineNote3 is DefineNote2 with three values.
func DefineNote3[A, B, C Fact](name Name, english Wording) NoteKind3[A, B, C] {
	return NoteKind3[A, B, C]{defineNote(name, english, 3)}
}

// New returns a note of this kind.
func (k NoteKind) New() Note { return k.newNote() }

// New returns a note of this kind.
func (k NoteKind1[A]) New(a A) Note { return k.newNote(valueOf(a)) }

// New returns a note of this kind.
func (k NoteKind2[A, B]) New(a A, b B) Note { return k.newNote(valueOf(a), valueOf(b)) }

// New returns a note of this kind.
func (k NoteKind3[A, B, C]) New(first A, second B, third C) Note {
	return k.newNote(valueOf(first), valueOf(second), valueOf(third))
}
