// Package unknown rewrites a JSON document without losing the members that a
// newer program put there.
package unknown

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Keep returns the JSON of changed, which was decoded from old and then changed,
// together with the members of old that T has no field for, at any depth. An
// item of a list keeps such members if it is unchanged, or has the same "id".
// old may be empty.
func Keep[T any](old []byte, changed *T) ([]byte, error) {
	next, err := json.Marshal(changed)
	if err != nil || len(old) == 0 {
		return next, err
	}
	var decoded T
	if err := json.Unmarshal(old, &decoded); err != nil {
		return nil, err
	}
	known, err := json.Marshal(&decoded)
	if err != nil {
		return nil, err
	}
	return versions{old: old, known: known, next: next}.merge()
}

// versions are three forms of one JSON value.
type versions struct {
	// old is what was stored, known is what this program sees of that, and next
	// is what it wants to store.
	old, known, next json.RawMessage
}

type object map[string]json.RawMessage

func (v versions) merge() (json.RawMessage, error) {
	if bytes.Equal(v.old, v.known) {
		return v.next, nil
	}
	if old, known, next, ok := decodeAll[object](v); ok && next != nil {
		return mergeObjects(old, known, next)
	}
	if old, known, next, ok := decodeAll[[]json.RawMessage](v); ok && len(old) == len(known) {
		return mergeLists(old, known, next)
	}
	return v.next, nil
}

// decodeAll reports whether all three versions have the shape T.
func decodeAll[T any](v versions) (old, known, next T, ok bool) {
	err := errors.Join(json.Unmarshal(v.old, &old), json.Unmarshal(v.known, &known), json.Unmarshal(v.next, &next))
	return old, known, next, err == nil
}

func mergeObjects(old, known, next object) (_ json.RawMessage, err error) {
	for name, value := range old {
		switch {
		case known[name] == nil && next[name] == nil:
			next[name] = value
		case known[name] != nil && next[name] != nil:
			next[name], err = versions{old: value, known: known[name], next: next[name]}.merge()
			if err != nil {
				return nil, err
			}
		}
	}
	return json.Marshal(next)
}

func mergeLists(old, known, next []json.RawMessage) (_ json.RawMessage, err error) {
	places := make(map[string]int, len(known))
	for i, item := range known {
		places[identity(item)] = i
	}
	for i, item := range next {
		was, found := places[identity(item)]
		if !found {
			continue
		}
		next[i], err = versions{old: old[was], known: known[was], next: item}.merge()
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(next)
}

// identity returns what an item of a list is recognised by.
func identity(item json.RawMessage) string {
	var named struct {
		ID json.RawMessage `json:"id"`
	}
	if json.Unmarshal(item, &named) == nil && named.ID != nil {
		return "id " + string(named.ID)
	}
	return string(item)
}
