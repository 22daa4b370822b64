package batch_test

import (
	"testing"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/batch"
	"duan/internal/store"
)

func TestABanOnAnEditorStopsALinkWhileItHasTheirDestination(t *testing.T) {
	f := newMutableFixture(t)
	f.AddTeam("shop")
	mei, sam := f.AddUser("mei", "shop"), f.AddUser("sam", "shop")
	made := f.Create(mei, link.Request{LongURL: "https://example.com/sale", Team: "shop", Campaign: "spring"})
	retitled := f.Create(mei, link.Request{LongURL: "https://example.com/other", Team: "shop"})
	_, err := f.Links.Edit(t.Context(), sam, retitled.Ref(), link.Edit{Title: link.Some("harmless")})
	must(t, err)
	ofShop := batch.Selection{Where: batch.Where{Campaign: batch.Values{"spring"}, Team: batch.Values{"shop"}}}
	f.editAll(sam, ofShop, batch.Changes{Edit: link.Edit{LongURL: new("https://bad.example/")}})

	ban, err := store.Encode(store.KindBan, string(banlist.OwnerTarget(sam.ID)), struct{}{})
	must(t, err)
	must(t, f.Store.AddRecords(t.Context(), []store.Record{ban}))
	must(t, f.Bans.Refresh(t.Context(), nil))
	if status := f.Current(retitled).Status; status != link.StatusActive {
		t.Errorf("a link that he only retitled is %s", status)
	}
	got, err := f.Links.Edit(t.Context(), mei, made.Ref(), link.Edit{FallbackURL: link.Some("https://example.com/over")})
	must(t, err)
	if got.Status != link.StatusBanned || got.BannedUser != "sam" {
		t.Errorf("with his destination, the link is %+v", got)
	}
	got, err = f.Links.Edit(t.Context(), mei, made.Ref(), link.Edit{LongURL: new("https://example.com/sale")})
	must(t, err)
	if got.Status != link.StatusActive {
		t.Errorf("with her destination again, the link is %s", got.Status)
	}
}
