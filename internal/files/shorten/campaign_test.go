package shorten

import (
	"strings"
	"testing"

	"duan/internal/files/filestest"
)

func TestATemplateTakesTheChannelAndCampaignUnlessAColumnHasThatName(t *testing.T) {
	o := Options{
		Template: "https://example.com/{id}?s={channel}&c={Campaign}", Channels: []string{"sms", "e mail"}, Campaign: "a&b",
	}
	bulk(t, filestest.FileOf("in.csv", "id\n7\n"), o).WantLinks(t,
		"https://example.com/7?s=sms&c=a%26b sms", "https://example.com/7?s=e%20mail&c=a%26b e mail")
	bulk(t, filestest.FileOf("in.csv", "id,channel,campaign\n7,shop,old\n"), o).WantLinks(t,
		"https://example.com/7?s=shop&c=old sms", "https://example.com/7?s=shop&c=old e mail")

	o.Channels = nil
	j := bulk(t, filestest.FileOf("in.csv", "id,渠道\n7,短信\n8,\n"), o)
	j.WantLinks(t, "https://example.com/7?s=%E7%9F%AD%E4%BF%A1&c=a%26b 短信")
	j.WantSaid(t, "row 3: channel is empty")
	bulk(t, filestest.FileOf("in.csv", "id\n7\n"), o).WantSaid(t, "needs a channel; give --channels")
	o.Channels, o.Campaign = []string{"sms"}, ""
	bulk(t, filestest.FileOf("in.csv", "id\n7\n"), o).WantSaid(t, "needs a campaign; give --campaign")
}

func TestATemplateWithNoColumnGivesEachRowItsOwnLink(t *testing.T) {
	o := Options{Template: "https://example.com/?s={channel}", Channels: []string{"sms"}}
	j := bulk(t, filestest.FileOf("in.csv", "Ada,13800138000\nBo,13900139000\n"), o)
	if len(j.Requests) != 2 || *j.Requests[0].Reuse || j.Requests[0].IdempotencyKey == j.Requests[1].IdempotencyKey {
		t.Errorf("the requests are %+v, with the messages\n%s", j.Requests, &j.Said)
	}
}

func TestEachLinkCarriesItsRowsID(t *testing.T) {
	const page = ",https://example.com/\n"
	text := "No.,url\n007" + page + "008" + page + page + "8.6138E+12" + page + "#N/A" + page + strings.Repeat("x", 256) + page
	j := bulk(t, filestest.FileOf("in.csv", text), Options{IDColumn: "no", Campaign: " spring "})
	j.WantSaid(t, "row 4: its id is empty", "row 5: the id is 8.6138E+12", "row 6: the id is #N/A", "row 7: externalID")
	if len(j.Requests) != 3 {
		t.Fatalf("the requests are %+v", j.Requests)
	}
	first, second := j.Requests[0], j.Requests[1]
	if first.ExternalID != "007" || first.Campaign != "spring" || first.IdempotencyKey == second.IdempotencyKey {
		t.Errorf("the requests are %+v", j.Requests)
	}
	bulk(t, filestest.FileOf("in.csv", text), Options{IDColumn: "customer"}).WantSaid(t, "--id-column: there is no column")
}

func TestAnUpdateOfAMistypedCampaignMakesNothing(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "id,url\n7,https://example.com/\n"), Options{Campaign: "sprnig", Update: true})
	j.WantSaid(t, "the campaign sprnig has no links to update")
	j.WantLinks(t)
}

func TestLinksThatCustomersCannotOpenAreKnownByTheirHost(t *testing.T) {
	for host, want := range map[string]bool{
		"127.0.0.1:8080": true, "localhost": true, "[::1]:80": true, "192.168.1.5": true, "s.example": false, "8.8.8.8": false,
	} {
		if isLocal(host) != want {
			t.Errorf("isLocal(%q) is not %t", host, want)
		}
	}
}
