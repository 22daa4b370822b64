package link

import (
	"bytes"
	"encoding/json"
)

// Optional is a field of an Edit that can be left out, set, or cleared by null.
type Optional[T any] struct {
	Set   bool
	Value T
}

// Some returns an Optional that is set.
func Some[T any](value T) Optional[T] { return Optional[T]{Set: true, Value: value} }

// IsZero reports whether the field is left out.
func (o Optional[T]) IsZero() bool { return !o.Set }

// MarshalJSON implements json.Marshaler.
func (o Optional[T]) MarshalJSON() ([]byte, error) { return json.Marshal(o.Value) }

// UnmarshalJSON implements json.Unmarshaler. It refuses an unknown member, as the API
// does elsewhere: a rule would otherwise lose a condition that is misspelled.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Set = true
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&o.Value)
}
