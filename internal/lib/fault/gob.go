package fault

import (
	"bytes"
	"encoding/gob"
)

// Errors and notes can be stored with their names and values, and so be worded
// in any language once they are read back.

// GobEncode leaves out when to try again, which does not keep.
func (e *Error) GobEncode() ([]byte, error) {
	return encode(Received{Cause: e.cause, Reason: e.reason, Values: e.values, Detail: e.detail, Field: e.field})
}

// GobDecode reads what GobEncode wrote.
func (e *Error) GobDecode(data []byte) error {
	stored, err := decode(data)
	*e = *stored.Err()
	return err
}

// GobEncode stores a note as it does an error.
func (n Note) GobEncode() ([]byte, error) {
	return encode(Received{Cause: n.name, Values: n.values, Detail: n.english})
}

// GobDecode reads what GobEncode wrote.
func (n *Note) GobDecode(data []byte) error {
	stored, err := decode(data)
	*n = Note{name: stored.Cause, values: stored.Values, english: stored.Detail}
	return err
}

func encode(r Received) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(r)
	return data.Bytes(), err
}

func decode(data []byte) (r Received, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&r)
	return r, err
}
