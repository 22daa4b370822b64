package transfer_test

import (
	"reflect"
	"testing"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/links/linkstest"
)

var must = linkstest.Must

func export(t *testing.T, w *linkstest.World) (all []link.Record) {
	must(t, w.Transfer.Export(t.Context(), linkstest.Admin, link.Filter{}, func(some []link.Record) error {
		all = append(all, some...)
		return nil
	}))
	return all
}

func TestAnExportImportsWholeAndOnlyOnce(t *testing.T) {
	from, to := linkstest.New(t, linkstest.OpenStore(t)), linkstest.New(t, linkstest.OpenStore(t))
	request := link.Request{LongURL: "https://example.com/a", Alias: "sale", Campaign: "spring", Team: "shop"}
	request.Title, request.Tags = "春", []string{"a", "b"}
	from.AddTeam("shop")
	from.Create(from.AddUser("mei", "shop"), request)
	from.Create(linkstest.Admin, link.Request{LongURL: "https://example.com/b"})
	records := export(t, from)
	for _, repeated := range []bool{false, true} {
		results, err := to.Transfer.Import(t.Context(), to.AdminOfTeams(), records)
		must(t, err)
		for _, result := range results {
			if result.Err != nil || result.Unchanged != repeated {
				t.Errorf("repeated: %t, got %+v", repeated, result)
			}
		}
	}
	if got := export(t, to); len(got) != 2 || !reflect.DeepEqual(got, records) {
		t.Errorf("got %+v\nwant %+v", got, records)
	}
}

func TestAnImportChangesNoLinkAndOpensNone(t *testing.T) {
	w := linkstest.New(t, linkstest.OpenStore(t))
	taken := w.Create(linkstest.Admin, link.Request{LongURL: "https://example.com/mine"})
	results, err := w.Transfer.Import(t.Context(), linkstest.Admin, []link.Record{
		{Code: taken.Code, LongURL: "https://example.com/theirs"},
		{Code: "locked", LongURL: "https://example.com/secret", HasPassword: true},
	})
	must(t, err)
	if !fault.Is(results[0].Err, fault.AliasTaken) || w.Current(taken).LongURL != taken.LongURL {
		t.Errorf("a taken code gave %+v", results[0])
	}
	if status := w.Current(link.View{Code: "locked"}).Status; status != link.StatusDisabled {
		t.Errorf("a link whose password is missing is %s", status)
	}
}
