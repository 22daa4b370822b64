package importer

import (
	"testing"

	"duan/internal/link"
)

func TestABatchGoesAloneIfItRepeatsACodeOrNamesSomeoneNew(t *testing.T) {
	var o overlaps
	for _, step := range []struct {
		record link.Record
		want   bool
	}{
		{link.Record{Code: "sale"}, false},
		{link.Record{Code: "b"}, false},
		{link.Record{Code: "SALE"}, true},
		{link.Record{Code: "c", Owner: "mei"}, true},
		{link.Record{Code: "d", Maker: "mei"}, false},
		{link.Record{Code: "e", Team: "sales"}, true},
	} {
		if got := o.has(&batch{records: []link.Record{step.record}}); got != step.want {
			t.Errorf("%+v overlaps: %t", step.record, got)
		}
	}
}
