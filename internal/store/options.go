package store

import (
	"encoding/json"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"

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

// DecodeOptions is the reverse of EncodeOptions. Every link that is read passes here,
// so it uses the decoder that reads its input only once.
func (r *Row) DecodeOptions(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	return fault.Permanent(jsonv2.Unmarshal(data, &r.Options))
}
