package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// audience is the status of a refusal for each kind of caller, and 0 for those
// who are let in. The first three are keys of the member who owns the link.
type audience struct {
	full, create, read, otherMember, adminCreate, adminRead int
}

var (
	everyKey    = audience{}
	creators    = audience{read: 403, adminRead: 403}
	readers     = audience{create: 403, adminCreate: 403}
	linkReaders = audience{create: 403, otherMember: 404, adminCreate: 403}
	linkEditors = audience{create: 403, read: 403, otherMember: 404, adminCreate: 403, adminRead: 403}
	theMember   = audience{create: 403, read: 403, otherMember: 403, adminCreate: 403, adminRead: 403}
	anyAdminKey = audience{full: 403, create: 403, read: 403, otherMember: 403}
	admins      = audience{full: 403, create: 403, read: 403, otherMember: 403, adminCreate: 403, adminRead: 403}
)

// permission is one route, written as in the OpenAPI file, and who may call it.
// In the route and body, {code} stands for a new link of the member mei, {name}
// for a new word, and {id} for what subject makes.
type permission struct {
	route   string
	who     audience
	body    string
	subject func(s *server, name string) (id string)
}

var permissions = []permission{
	{"POST /links", creators, `{"longURL":"https://example.com/{name}"}`, nil},
	{"POST /data/shorten", creators, `{"longURL":"https://example.com/{name}"}`, nil},
	{"POST /links/batch", creators, `{"links":[{"longURL":"https://example.com/{name}"}]}`, nil},
	{"GET /links", readers, "", nil},
	{"GET /tags", readers, "", nil},
	{"GET /channels", readers, "", nil},
	{"GET /lookup?shortURL=https://s.example/{code}", linkReaders, "", nil},
	{"POST /lookup/clicks", readers, `{"shortURLs":["https://s.example/{code}"]}`, nil},
	{"GET /links/{code}", linkReaders, "", nil},
	{"PATCH /links/{code}", linkEditors, `{"disabled":true}`, nil},
	{"DELETE /links/{code}", linkEditors, "", nil},
	{"POST /links/edit", linkEditors, `{"code":"{code}","set":{"disabled":true}}`, nil},
	{"POST /links/erase", admins, `{"code":"{code}"}`, nil},
	{"GET /links/{code}/stats", linkReaders, "", nil},
	{"GET /links/{code}/qr", linkReaders, "", nil},
	{"GET /stats", readers, "", nil},
	{"GET /stats/top", readers, "", nil},
	{"GET /campaigns", readers, "", nil},
	{"GET /campaigns/{name}", linkReaders, "", someCampaign},
	{"POST /shares", linkEditors, `{"code":"{code}"}`, nil},
	{"GET /shares?owner=mei", theMember, "", nil},
	{"DELETE /shares/{id}", linkEditors, "", someShare},
	{"GET /service", everyKey, "", nil},
	{"POST /import", admins, `{"links":[{"code":"{name}","longURL":"https://example.com/{name}"}]}`, nil},
	{"GET /export", readers, "", nil},
	{"POST /users", admins, `{"name":"{name}"}`, nil},
	{"GET /users", admins, "", nil},
	{"DELETE /users/{id}", admins, "", someUser},
	{"POST /users/{id}/sign-out", theMember, "", func(*server, string) string { return "mei" }},
	{"POST /login-links", theMember, `{"user":"mei"}`, nil},
	{"POST /keys", theMember, `{"user":"mei"}`, nil},
	{"GET /keys?user=mei", theMember, "", nil},
	{"DELETE /keys/{id}", linkEditors, "", someKey},
	{"POST /domains", admins, `{"host":"{name}.example"}`, nil},
	{"GET /domains", admins, "", nil},
	{"PATCH /domains/{id}", admins, `{"homeURL":"https://example.com/"}`, someDomain},
	{"DELETE /domains/{id}", admins, "", someDomain},
	{"POST /bans", admins, `{"host":"{name}.example"}`, nil},
	{"POST /bans/batch", admins, `{"bans":[{"host":"{name}.example"}]}`, nil},
	{"GET /bans", admins, "", nil},
	{"DELETE /bans/{id}", admins, "", someBan},
	{"GET /reports", admins, "", nil},
	{"POST /reports/{id}/ban", admins, `{"by":"code"}`, someReport},
	{"DELETE /reports/{id}", admins, "", someReport},
	{"GET /audit", admins, "", nil},
	{"GET /backup", admins, "", nil},
	{"GET /-/metrics", anyAdminKey, "", nil},
}

func someUser(s *server, name string) string {
	return post[newUser](s.client, "/users", newUser{Name: name}).Name
}

func someCampaign(s *server, name string) string {
	mei := s.withKey(s.addKey("mei", "full").Key)
	mei.mustCall(http.MethodPost, "/links", `{"longURL":"https://example.com/","campaign":"`+name+`"}`)
	return name
}

func someShare(s *server, name string) string {
	return post[sharedPage](s.client, "/shares", sharedPage{Campaign: someCampaign(s, name)}).ID
}

func someKey(s *server, _ string) string { return s.addKey("mei", "read").ID }

func someDomain(s *server, name string) string {
	s.mustCall(http.MethodPost, "/domains", `{"host":"`+name+`.example"}`)
	return name + ".example"
}

func someBan(s *server, name string) string {
	return post[ban](s.client, "/bans", ban{Host: name + ".example"}).ID
}

func someReport(s *server, name string) string {
	s.main.want(s.main.form(s.create(aliased(name)).Code+"+", "reason", name), http.StatusOK)
	return s.reports()[0].ID
}

func TestEveryRouteIsInTheTableOfPermissions(t *testing.T) {
	t.Parallel()
	document := fetch[struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}](startServer(t).withKey(""), "/openapi.json")
	served := []string{"GET /-/metrics"}
	for path, operations := range document.Paths {
		for method := range operations {
			served = append(served, strings.ToUpper(method)+" "+path)
		}
	}
	var listed []string
	for _, p := range permissions {
		route, _, _ := strings.Cut(p.route, "?")
		if listed = append(listed, route); !slices.Contains(served, route) {
			t.Errorf("%s is in the table, but not in the OpenAPI file", route)
		}
	}
	for _, route := range served {
		if !slices.Contains(listed, route) {
			t.Errorf("%s is missing from the table of permissions", route)
		}
	}
}

func TestEachRouteLetsInOnlyItsAudience(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links", "--base-url", "https://s.example", "--trusted-proxies", "127.0.0.1")
	mei, other := s.addUser("mei", "member"), s.addUser("other", "member")
	create, read := s.addKey("mei", "create").Key, s.addKey("mei", "read").Key
	adminCreate, adminRead := s.addKey("admin", "create").Key, s.addKey("admin", "read").Key
	serial := 0
	for _, p := range permissions {
		var fill *strings.Replacer
		for _, caller := range []struct {
			name, key string
			refusal   int
		}{
			{"no key", "", 401},
			{"a wrong key", "duan_wrong", 401},
			{"the owner's create key", create, p.who.create},
			{"the owner's read key", read, p.who.read},
			{"another member", other.key, p.who.otherMember},
			{"the owner's full key", mei.key, p.who.full},
			{"an admin's create key", adminCreate, p.who.adminCreate},
			{"an admin's read key", adminRead, p.who.adminRead},
			{"an admin's full key", s.key, 0},
		} {
			// A subject lasts until a call succeeds, which shows that refusals left it alone.
			if serial++; fill == nil {
				name, id := fmt.Sprint("word", serial), ""
				if p.subject != nil {
					id = p.subject(s, name)
				}
				fill = strings.NewReplacer("{name}", name, "{id}", id, "{code}", mei.create(newLink{LongURL: example(serial)}).Code)
			}
			method, path, _ := strings.Cut(fill.Replace(p.route), " ")
			r := s.withKey(caller.key).request(method, path, fill.Replace(p.body)).from(nthAddress(serial))
			if strings.HasPrefix(path, "/-/") {
				r.target = path
			}
			switch resp := s.main.do(r); {
			case caller.refusal == 0 && resp.status/100 == 2:
				fill = nil
			case resp.status != caller.refusal:
				t.Errorf("%s with %s gave %v, want %d (0 is any success)", p.route, caller.name, resp, caller.refusal)
			}
		}
	}
}

func TestAMemberLearnsNothingOfAnothersLinks(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	mei, other := s.addUser("mei", "member"), s.addUser("other", "member")
	refusals := func() (bodies []string) {
		for _, route := range []string{"GET /links/plan", "GET /links/plan/stats", "GET /lookup?shortURL=https://s.example/plan", "PATCH /links/plan", "DELETE /links/plan"} {
			method, path, _ := strings.Cut(route, " ")
			bodies = append(bodies, s.main.want(other.request(method, path, `{"longURL":"nonsense"}`), http.StatusNotFound).body)
		}
		return bodies
	}
	before := refusals()
	shared := newLink{LongURL: example("merger"), Channel: "board", Tags: []string{"deal"}, IdempotencyKey: "one"}
	hers := mei.create(shared)
	mei.create(newLink{LongURL: shared.LongURL, Alias: "plan"})
	if after := refusals(); !slices.Equal(before, after) {
		t.Errorf("another's link is refused with\n%q\nand a missing one with\n%q", after, before)
	}

	s.wantRedirect(hers.Code, hers.LongURL)
	mei.awaitTotal(hers.Code, total{Clicks: 2})
	for _, query := range []string{"", "tag=deal", "channel=board", "longURL=" + shared.LongURL} {
		if got := other.list(query); len(got) > 0 {
			t.Errorf("the list by %q shows %v", query, codes(got))
		}
		if own, got := fetch[total](mei, "/stats?"+query), fetch[total](other, "/stats?"+query); own.Clicks != 2 || got.Clicks != 0 {
			t.Errorf("the statistics by %q show the owner %+v, and another %+v", query, own, got)
		}
		wantNoText(t, "the ranking", other.mustCall(http.MethodGet, "/stats/top?"+query, "").body, hers.Code)
	}
	taken := s.main.want(other.request(http.MethodPost, "/links", encode(t, aliased("PLAN"))), http.StatusConflict)
	wantNoText(t, "the refusal of a taken alias", taken.body, "mei", "merger", `\"plan`)
	if his := other.create(shared); his.Code == hers.Code || his.Clicks != 0 {
		t.Errorf("the same request by another member gave %+v", his)
	}
	for _, user := range []string{"mei", "nobody", "admin", "1"} {
		other.wantCallRefused(http.MethodPost, "/keys", `{"user":"`+user+`"}`, http.StatusForbidden, "forbidden")
	}
}
