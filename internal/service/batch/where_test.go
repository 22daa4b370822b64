package batch

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"duan/internal/link"
)

func TestWhereHasEveryFilterOfAList(t *testing.T) {
	for field := range reflect.TypeFor[link.Filter]().Fields() {
		name := field.Tag.Get("query")
		if name == "" {
			continue
		}
		var where Where
		if err := json.Unmarshal([]byte(`{"`+name+`":"x"}`), &where); err != nil {
			t.Fatal(err)
		}
		if where.Query().Encode() != name+"=x" || !strings.Contains(where.describe(), name) {
			t.Errorf("Where lacks the filter %s", name)
		}
	}
}
