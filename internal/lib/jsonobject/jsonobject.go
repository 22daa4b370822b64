// Package jsonobject writes and reads a JSON object that has some members beside those of a struct.
package jsonobject

import (
	"encoding/json"
	"fmt"
)

// Member is a name, and where its value is kept.
type Member[V any] struct {
	Name  string
	Value *V
}

// Marshal returns a struct, which has at least one member, followed by the further ones.
func Marshal[S, V any](base *S, further []Member[V]) ([]byte, error) {
	out, err := json.Marshal(base)
	if err != nil {
		return nil, err
	}
	out = out[:len(out)-1]
	for _, member := range further {
		value, err := json.Marshal(member.Value)
		if err != nil {
			return nil, err
		}
		out = fmt.Appendf(out, ",%q:%s", member.Name, value)
	}
	return append(out, '}'), nil
}

// Unmarshal is the reverse of Marshal. It leaves alone the members that are absent.
func Unmarshal[S, V any](data []byte, base *S, further []Member[V]) error {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	for _, member := range further {
		if value, present := all[member.Name]; present {
			if err := json.Unmarshal(value, member.Value); err != nil {
				return err
			}
		}
	}
	return json.Unmarshal(data, base)
}
