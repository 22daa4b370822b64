package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

type campaignFigures struct {
	Name         string            `json:"name"`
	Owner        string            `json:"owner"`
	Links        int64             `json:"links"`
	ClickedLinks int64             `json:"clickedLinks"`
	Clicks       int64             `json:"clicks"`
	Bots         int64             `json:"bots"`
	Channels     []campaignFigures `json:"channels"`
}

type campaignList struct {
	Campaigns []campaignFigures `json:"campaigns"`
	Next      string            `json:"next"`
}

type sharedPage struct {
	ID        string    `json:"id,omitempty"`
	URL       string    `json:"url,omitempty"`
	Code      string    `json:"code,omitempty"`
	Campaign  string    `json:"campaign,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// page returns the share's address below the server's.
func (s sharedPage) page() string { return s.URL[strings.Index(s.URL, "-/shared/"):] }

// springSale needs escaping in paths, queries and pages.
const springSale = "春季/<b> & 50%"

// sentCampaign is mei's campaign to ada, bo and cy, by SMS and by mail. Ada has
// clicked her SMS twice, and a bot has fetched bo's mail.
type sentCampaign struct {
	*server
	mei client
	// links are by the customer and the channel, as in "ada sms".
	links map[string]link
}

func sendCampaign(t *testing.T) sentCampaign {
	c := sentCampaign{server: startServer(t), links: make(map[string]link)}
	c.mei = c.addUser("mei", "member")
	for _, customer := range []string{"ada", "bo", "cy"} {
		for _, channel := range []string{"sms", "mail"} {
			request := newLink{LongURL: example("offer"), Campaign: springSale, Channel: channel, ExternalID: customer}
			c.links[customer+" "+channel] = post[link](c.mei, "/links", request)
		}
	}
	outside := post[link](c.mei, "/links", newLink{LongURL: example("offer"), Channel: "sms", ExternalID: "ada"})
	for _, l := range []link{c.links["ada sms"], c.links["ada sms"], outside} {
		must(t, c.main.follows(l))
	}
	must(t, c.main.as("curl/8.0").follows(c.links["bo mail"]))
	c.awaitTotal(c.links["ada sms"].Code, total{Clicks: 2})
	c.awaitTotal(c.links["bo mail"].Code, total{Bots: 1})
	c.awaitTotal(outside.Code, total{Clicks: 1})
	return c
}

func (c sentCampaign) wantListed(by client, query string, want ...string) {
	c.t.Helper()
	var wanted []string
	for _, name := range want {
		wanted = append(wanted, c.links[name].Code)
	}
	if got := codes(by.list(query)); !slices.Equal(got, wanted) {
		c.t.Errorf("the list by %s has %v, want %v (%v)", query, got, wanted, want)
	}
}

func TestACampaignSaysWhoClickedAndByWhichChannel(t *testing.T) {
	t.Parallel()
	c := sendCampaign(t)
	path, filter := "/campaigns/"+url.PathEscape(springSale), "campaign="+url.QueryEscape(springSale)
	want := campaignFigures{Name: springSale, Owner: "mei", Links: 6, ClickedLinks: 1, Clicks: 2, Bots: 1, Channels: []campaignFigures{
		{Name: "mail", Links: 3}, {Name: "sms", Links: 3, ClickedLinks: 1, Clicks: 2},
	}}
	for who, by := range map[string]client{"its owner": c.mei, "an admin": c.client} {
		if got := fetch[campaignFigures](by, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gets %+v, want %+v", who, got, want)
		}
	}
	c.wantListed(c.mei, filter+"&clicked=true", "ada sms")
	c.wantListed(c.mei, filter+"&clicked=false&channel=sms", "cy sms", "bo sms")
	c.wantListed(c.mei, "externalID=bo", "bo mail", "bo sms")
	c.wantListed(c.client, "externalID=bo&owner=admin")
	for query, want := range map[string]total{
		filter:                   {Clicks: 2, Bots: 1},
		filter + "&channel=mail": {Bots: 1},
		filter + "&owner=admin":  {},
		"owner=mei":              {Clicks: 3, Bots: 1},
	} {
		if got := fetch[total](c.client, "/stats?"+query); got != want {
			t.Errorf("the statistics by %s are %+v, want %+v", query, got, want)
		}
	}
	if top := fetch[struct{ Links []total }](c.mei, "/stats/top?"+filter); len(top.Links) != 1 || top.Links[0].Clicks != 2 {
		t.Errorf("the campaign's most clicked links are %+v", top)
	}
	wantText(t, "duan campaign show", c.shell.run(exitDone, "campaign", "show", springSale).stdout, "16.7%", "33.3%")

	// Each owner's campaigns are their own.
	other := c.addUser("other", "member")
	other.wantCallRefused(http.MethodGet, path, "", http.StatusNotFound, "not-found")
	other.wantCallRefused(http.MethodGet, "/links?owner=mei", "", http.StatusForbidden, "forbidden")
	other.wantCallRefused(http.MethodGet, "/links?owner=nobody", "", http.StatusForbidden, "forbidden")
	post[link](other, "/links", newLink{LongURL: example("offer"), Campaign: springSale})
	c.wantCallRefused(http.MethodGet, path, "", http.StatusUnprocessableEntity, "invalid-field")
	first := fetch[campaignList](c.client, "/campaigns?limit=1")
	second := fetch[campaignList](c.client, "/campaigns?limit=1&cursor="+first.Next)
	if !reflect.DeepEqual(first.Campaigns[0], want) || second.Campaigns[0].Owner != "other" || second.Next != "" {
		t.Errorf("the pages of campaigns are %+v and %+v", first, second)
	}

	// Ada has clicked one of her links, so she is not written to again.
	v := c.signIn("mei")
	wantText(t, "the campaign's page", v.get(path[1:], http.StatusOK).body, `id="rate">16.7%`, "春季/&lt;b&gt;")
	wantNoText(t, "the form for a share", v.get(path[1:], http.StatusOK).body, `value="never" selected`, `value="" selected`)
	unclicked := v.get(path[1:]+"/results?only=unclicked", http.StatusOK).body
	wantText(t, "those who did not click", unclicked, c.links["bo mail"].Code, c.links["cy sms"].Code)
	wantNoText(t, "those who did not click", unclicked, c.links["ada sms"].Code, c.links["ada mail"].Code)
}

func TestAShareShowsSumsToAnyoneUntilItEnds(t *testing.T) {
	t.Parallel()
	c := sendCampaign(t)
	ofCampaign := post[sharedPage](c.mei, "/shares", sharedPage{Campaign: springSale})
	ofLink := post[sharedPage](c.mei, "/shares", sharedPage{Code: c.links["ada sms"].Code})
	body := c.main.get(ofCampaign.page(), http.StatusOK).body
	wantText(t, "the campaign's page", body, `id="rate">16.7%`, `id="clicks">2<`)
	wantNoText(t, "the campaign's page", body, "example.com", ">ada<", c.links["ada sms"].Code)
	body = c.main.get(ofLink.page(), http.StatusOK).body
	wantText(t, "the link's page", body, c.links["ada sms"].Code, `id="clicks">2<`)
	wantNoText(t, "the link's page", body, "example.com")
	c.main.get(ofLink.page()+"A", http.StatusNotFound)
	c.main.get("-/shared/"+ofLink.ID, http.StatusNotFound)

	past := encode(t, sharedPage{Campaign: springSale, ExpiresAt: time.Now().Add(-time.Hour)})
	for _, body := range []string{`{}`, `{"code":"a","campaign":"b"}`, past} {
		c.mei.wantCallRefused(http.MethodPost, "/shares", body, http.StatusUnprocessableEntity, "invalid-field")
	}
	brief := post[sharedPage](c.mei, "/shares", sharedPage{Campaign: springSale, ExpiresAt: time.Now().Add(2 * time.Second)})
	wantText(t, "duan share list", c.shell.run(exitDone, "share", "list").stdout, ofCampaign.URL, ofLink.URL)
	c.shell.run(exitDone, "share", "remove", ofLink.ID)
	c.main.get(ofLink.page(), http.StatusNotFound)
	eventually(t, func() error {
		if listed := c.mei.mustCall(http.MethodGet, "/shares", "").body; strings.Contains(listed, brief.ID) {
			return fmt.Errorf("an expired share is listed: %s", listed)
		}
		return nil
	})
	c.main.get(brief.page(), http.StatusNotFound)

	c.shell.run(exitDone, "user", "remove", "mei")
	c.main.get(ofCampaign.page(), http.StatusNotFound)
}
