package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// frozenZone is the sample's zone, from format 3 on.
const frozenZone = "Asia/Shanghai"

// sinceFormat3 is what is known of the kinds of data that format 3 added.
type sinceFormat3 struct {
	// Customer is the link that has a key in its campaign, a sale and a refund.
	Customer link
	// WriteKey has the scope write, and an expiry.
	WriteKey string
	// AppKey and RecoveryCode are the second factor of the user "careful".
	AppKey, RecoveryCode string
	// Webhook is the ID of a member's webhook, which has filters.
	Webhook string
}

const (
	frozenExpiry   = "2126-01-02T03:04:05Z"
	frozenCustomer = `{"campaign":"autumn","links":[{"keys":["autumn 1001"],"newKeys":["autumn 1001"],` +
		`"longURL":"https://example.com/autumn","externalID":"1001","channel":"mail","metadata":{"tier":"gold"}}]}`
)

var frozenSale = order{ID: "sale", ExternalID: "1001", Amount: "49.90", Currency: "EUR"}

// field returns the first group of a pattern in a page, and fails if there is none.
func (r response) field(s *server, pattern string) string {
	s.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		s.t.Fatalf("%s is not in %v", pattern, r)
	}
	return match[1]
}

// fillSinceFormat3 takes a server that has been given b.
func fillSinceFormat3(s *server, b belongings) *sinceFormat3 {
	f := new(sinceFormat3)
	s.mustCall(http.MethodPut, "/stats/zone", `{"zone":"`+frozenZone+`"}`)

	s.mustCall(http.MethodPost, "/links/sync", frozenCustomer)
	f.Customer = s.list("campaign=autumn")[0]
	s.main.clickWith(f.Customer.Code, forwardedFor(atHomeInChina))
	s.main.clickWith(f.Customer.Code, forwardedFor(inAzure))
	s.awaitTotal(f.Customer.Code, total{Clicks: 1, Bots: 1})
	s.order(frozenSale, http.StatusCreated)
	s.awaitSales("/campaigns/autumn", "1 [{EUR 49.90}]")
	s.order(order{ID: "refund", ExternalID: "1001", Amount: "-10", Currency: "EUR"}, http.StatusCreated)
	s.awaitSales("/campaigns/autumn", "1 [{EUR 39.90}]")

	key := s.mustCall(http.MethodPost, "/keys", `{"user":"mei","scope":"write","expiresAt":"`+frozenExpiry+`"}`)
	f.WriteKey = decode[apiKey](s.t, key.body).Key

	mei := s.withKey(b.Member)
	hook := mei.mustCall(http.MethodPost, "/webhooks", `{"url":"`+refusedReceiver+`","events":["link.created"],"tag":"vip"}`)
	f.Webhook = decode[webhook](s.t, hook.body).ID

	s.addUser("careful", "member")
	careful := s.signIn("careful")
	careful.post("account", careful.token("account")+"&password="+frozenPassword, http.StatusSeeOther)
	careful = careful.after(viewer{port: s.main}.post("sign-in", "name=careful&password="+frozenPassword, http.StatusSeeOther))
	offered := careful.get("two-factor", http.StatusOK)
	f.AppKey = offered.field(s, `id="key">([^<]+)`)
	answer := url.Values{"offer": {offered.field(s, `name="offer" value="([^"]+)"`)}, "code": {codeAt(s.t, f.AppKey, 0)}}
	turnedOn := careful.post("two-factor", tokenIn(offered)+"&"+answer.Encode(), http.StatusOK)
	f.RecoveryCode = strings.Fields(turnedOn.field(s, `</p><code>([^<]+)`))[0]
	return f
}

// wantWorking changes the store, so it comes after the answers have been compared.
func (f *sinceFormat3) wantWorking(s *server, b belongings) {
	wantText(s.t, "the zone", s.answer("/stats/zone"), frozenZone)
	wantShares(s.t, fetch[statistics](s.client, "/stats?campaign=autumn&from=2020-01-01&interval=month").ScannerReasons, "[{data-centre 1}]")
	wantText(s.t, "the customer's link", s.mustCall(http.MethodPost, "/links/sync", frozenCustomer).body, `"found":true`, f.Customer.ShortURL)

	s.order(frozenSale, http.StatusOK)
	s.order(order{ID: "second refund", ExternalID: "1001", Amount: "-5", Currency: "EUR"}, http.StatusCreated)
	s.awaitSales("/campaigns/autumn", "1 [{EUR 34.90}]")

	wantText(s.t, "the keys", s.answer("/keys?user=mei"), `"scope":"write"`, frozenExpiry)
	writer := s.withKey(f.WriteKey)
	writer.wantCallRefused(http.MethodPost, "/keys", "{}", http.StatusForbidden, "forbidden")
	writer.edit(writer.create(aliased("untagged")).Code, change{Title: new("changed")})

	// Of these two and the one above, only mei's own with the tag is for her webhook.
	s.create(newLink{LongURL: example("admins"), Tags: []string{"vip"}})
	writer.create(newLink{LongURL: example("hers"), Tags: []string{"vip"}})
	s.withKey(b.Member).awaitWebhook(f.Webhook, func(w webhook) bool { return w.Waiting == 1 })
	wantText(s.t, "the member's webhook", s.answer("/webhooks/"+f.Webhook), `"owner":"mei"`, `"tag":"vip"`)

	// The app's code is that of the next step, since the present one may have turned the factor on.
	stranger := viewer{port: s.main}
	for _, code := range []string{codeAt(s.t, f.AppKey, 30*time.Second), f.RecoveryCode} {
		asked := stranger.post("sign-in", "name=careful&password="+frozenPassword, http.StatusOK)
		stranger.post("sign-in", "challenge="+asked.field(s, `name="challenge" value="([^"]+)"`)+"&code="+code, http.StatusSeeOther)
	}
}
