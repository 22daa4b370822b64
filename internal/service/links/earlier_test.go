package links

import (
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/codes"
)

func TestKeepEarlierFindsALinkWhateverHasBecomeOfIt(t *testing.T) {
	f := newFixture(t, ReuseAlways, codes.KindCounter)
	f.Rules.Mutable = true
	create := func(request link.Request) link.View {
		result, err := f.CreateOne(t.Context(), admin, request)
		must(t, err)
		return result.Link
	}
	edit := func(edit link.Edit) func(link.Ref) {
		return func(ref link.Ref) {
			_, err := f.Edit(t.Context(), admin, ref, edit)
			must(t, err)
		}
	}
	for status, change := range map[link.Status]func(link.Ref){
		link.StatusActive:   edit(link.Edit{Tags: link.Some([]string{"sent"})}),
		link.StatusDisabled: edit(link.Edit{Disabled: new(true)}),
		link.StatusDeleted:  func(ref link.Ref) { must(t, f.Delete(t.Context(), admin, ref)) },
		link.StatusExpired:  func(link.Ref) { f.pass(2 * time.Hour) },
	} {
		plain := link.Request{LongURL: "https://example.com/" + string(status)}
		plain.ExpiresAt = f.now().Add(time.Hour)
		keeping := plain
		keeping.KeepEarlier = true
		sent := create(plain)
		change(sent.Ref())
		if got := create(keeping); got.Code != sent.Code || got.Status != status {
			t.Errorf("for %s, which is %s, came %s, which is %s", sent.Code, status, got.Code, got.Status)
		}
		// Another request is still free to get a new link, and that changes nothing.
		if other, _ := f.CreateOne(t.Context(), admin, plain); other.Link.Code == sent.Code {
			t.Errorf("a plain request got the %s link", status)
		}
		if got := create(keeping); got.Code != sent.Code {
			t.Errorf("after a plain request, %s came for the %s link %s", got.Code, status, sent.Code)
		}
	}
}
