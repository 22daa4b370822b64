package store

import (
	"encoding/json"
	"reflect"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// EncodeOptions returns the stored form of options: nil if none is set.
func EncodeOptions(o *link.Options) ([]byte, error) {
	if reflect.ValueOf(o).Elem().IsZero() {
		return nil, nil
	}
	data, err := json.Marshal(o)
	if err != nil || string(data) == "{}" {
		return nil, err
	}
	return data, nil
}

// EncodeOptions returns the stored form of the row's options.
func (r *Row) EncodeOptions() ([]byte, error) { return EncodeOptions(&r.Options) }

// DecodeOptions is the reverse of EncodeOptions.
func (r *Row) DecodeOptions(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	return fault.Permanent(json.Unmarshal(data, &r.Options))
}
