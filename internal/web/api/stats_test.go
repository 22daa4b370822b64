package api

import (
	"reflect"
	"slices"
	"testing"

	"duan/internal/service/stats"
)

func TestEveryBreakdownIsAParameterOfReports(t *testing.T) {
	var parameters []string
	for field := range reflect.TypeFor[ClickQuery]().Fields() {
		parameters = append(parameters, field.Tag.Get("query"))
	}
	for _, d := range stats.Filterable() {
		if name := d.Breakdown().Field; !slices.Contains(parameters, name) {
			t.Errorf("ClickQuery needs a field for the parameter %s", name)
		}
	}
}
