package links

import (
	"testing"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/store"
)

func TestABanOnAnEditorStopsALinkWhileItHasTheirDestination(t *testing.T) {
	f := newMutableFixture(t)
	f.addTeam("shop")
	mei, sam := f.addUser("mei", "shop"), f.addUser("sam", "shop")
	made := f.create(mei, link.Request{LongURL: "https://example.com/sale", Team: "shop", Campaign: "spring"})
	retitled := f.create(mei, link.Request{LongURL: "https://example.com/other", Team: "shop"})
	_, err := f.Edit(t.Context(), sam, retitled.Ref(), link.Edit{Title: link.Some("harmless")})
	must(t, err)
	ofShop := Selection{Where: Where{Campaign: Values{"spring"}, Team: Values{"shop"}}}
	f.editAll(sam, ofShop, Changes{Edit: link.Edit{LongURL: new("https://bad.example/")}})

	ban, err := store.Encode(store.KindBan, string(banlist.OwnerTarget(sam.ID)), struct{}{})
	must(t, err)
	must(t, f.store.AddRecords(t.Context(), []store.Record{ban}))
	must(t, f.bans.Refresh(t.Context(), nil))
	if status := f.current(retitled).Status; status != link.StatusActive {
		t.Errorf("a link that he only retitled is %s", status)
	}
	got, err := f.Edit(t.Context(), mei, made.Ref(), link.Edit{FallbackURL: link.Some("https://example.com/over")})
	must(t, err)
	if got.Status != link.StatusBanned || got.BannedUser != "sam" {
		t.Errorf("with his destination, the link is %+v", got)
	}
	got, err = f.Edit(t.Context(), mei, made.Ref(), link.Edit{LongURL: new("https://example.com/sale")})
	must(t, err)
	if got.Status != link.StatusActive {
		t.Errorf("with her destination again, the link is %s", got.Status)
	}
}
