package fault

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Name is the stable name of a cause, such as "alias-taken".
type Name string

// Definition is what every occurrence of a cause has in common.
type Definition struct {
	name    Name
	reason  Reason
	english Wording
	// slots has one entry for each value, in the order in which New takes them.
	slots []slot
}

// catalogue holds every cause of the packages that are linked in. It is filled
// while the program starts, and only read after that.
var catalogue = map[Name]*Definition{}

// Catalogue returns every cause, in the order of their names.
func Catalogue() []*Definition {
	var all []*Definition
	for _, name := range slices.Sorted(maps.Keys(catalogue)) {
		all = append(all, catalogue[name])
	}
	return all
}

// EnglishOf returns the wording of a cause or note, or "" if there is none of that name.
func EnglishOf(name Name) Wording {
	if d := cmp.Or(catalogue[name], noteCatalogue[name]); d != nil {
		return d.english
	}
	return ""
}

// define panics on a mistake, which stops every test of the package that made it.
func define(name Name, reason Reason, english Wording, values int) *Definition {
	d := &Definition{name: name, reason: reason, english: english, slots: english.slots()}
	if len(d.slots) != values {
		panic(fmt.Sprintf("the cause %s takes %d values, but its wording names %d", name, values, len(d.slots)))
	}
	if catalogue[name] != nil {
		panic(fmt.Sprintf("the cause %s is defined twice", name))
	}
	catalogue[name] = d
	return d
}

// Name returns the cause's stable name.
func (d *Definition) Name() Name { return d.name }

// Reason returns the kind of failure that the cause is.
func (d *Definition) Reason() Reason { return d.reason }

// English returns the wording that the API gives as `detail`.
func (d *Definition) English() Wording { return d.english }

// Is reports whether err has this cause.
func (d *Definition) Is(err error) bool { return err != nil && Explain(err).cause == d.name }

func (d *Definition) newError(values ...Value) *Error {
	for i, slot := range d.slots {
		values[i].Name = slot.name
		values[i].Text = slot.cut(values[i].Text)
	}
	return &Error{cause: d.name, reason: d.reason, values: values, detail: d.english.Fill(values)}
}

// Fact is the types that a cause can carry.
type Fact interface {
	~string | ~int | ~int64 | *Error
}

func valueOf[F Fact](fact F) Value {
	inner, _ := any(fact).(*Error)
	return Value{Text: fmt.Sprint(fact), Inner: inner}
}

// Cause has no values.
type Cause struct{ *Definition }

// Cause1 has one value.
type Cause1[A Fact] struct{ *Definition }

// Cause2 has two values.
type Cause2[A, B Fact] struct{ *Definition }

// Cause3 has three values.
type Cause3[A, B, C Fact] struct{ *Definition }

// Cause4 has four values.
type Cause4[A, B, C, D Fact] struct{ *Definition }

// Define adds a cause to the catalogue. Call it and its siblings only to set a
// package's variables.
func Define(name Name, reason Reason, english Wording) Cause {
	return Cause{define(name, reason, english, 0)}
}

// Define1 is Define for a cause with one value.
func Define1[A Fact](name Name, reason Reason, english Wording) Cause1[A] {
	return Cause1[A]{define(name, reason, english, 1)}
}

// Define2 is Define for a cause with two values, in the order that english names them.
func Define2[A, B Fact](name Name, reason Reason, english Wording) Cause2[A, B] {
	return Cause2[A, B]{define(name, reason, english, 2)}
}

// Define3 is Define2 with three values.
func Define3[A, B, C Fact](name Name, reason Reason, english Wording) Cause3[A, B, C] {
	return Cause3[A, B, C]{define(name, reason, english, 3)}
}

// Define4 is Define2 with four values.
func Define4[A, B, C, D Fact](name Name, reason Reason, english Wording) Cause4[A, B, C, D] {
	return Cause4[A, B, C, D]{define(name, reason, english, 4)}
}

// New returns an error with this cause.
func (c Cause) New() *Error { return c.newError() }

// New returns an error with this cause.
func (c Cause1[A]) New(a A) *Error { return c.newError(valueOf(a)) }

// New returns an error with this cause.
func (c Cause2[A, B]) New(a A, b B) *Error { return c.newError(valueOf(a), valueOf(b)) }

// New returns an error with this cause.
func (c Cause3[A, B, C]) New(first A, second B, third C) *Error {
	return c.newError(valueOf(first), valueOf(second), valueOf(third))
}

// New returns an error with this cause.
func (c Cause4[A, B, C, D]) New(first A, second B, third C, fourth D) *Error {
	return c.newError(valueOf(first), valueOf(second), valueOf(third), valueOf(fourth))
}
