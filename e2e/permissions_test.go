package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"duan/internal/web/dashboard"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// shapeOf returns a route without its query and the names of its placeholders.
func shapeOf(route string) string {
	route, _, _ = strings.Cut(route, "?")
	return placeholder.ReplaceAllString(route, "{}")
}

func TestEveryRouteAndPageIsInTheTableOfPermissions(t *testing.T) {
	t.Parallel()
	document := fetch[struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}](startServer(t).withKey(""), "/openapi.json")
	served := append(dashboard.Routes(), "GET /-/metrics")
	for path, operations := range document.Paths {
		for method := range operations {
			served = append(served, strings.ToUpper(method)+" "+path)
		}
	}
	for i, route := range served {
		served[i] = shapeOf(route)
	}
	var listed []string
	for _, p := range slices.Concat(apiPermissions, pagePermissions) {
		listed = append(listed, shapeOf(p.route))
		if !slices.Contains(served, shapeOf(p.route)) {
			t.Errorf("%s is in the table, but is not served", p.route)
		}
	}
	for _, route := range served {
		if !slices.Contains(listed, route) {
			t.Errorf("%s is missing from the table of permissions", route)
		}
	}
}

// caller asks the API with a key. For pages, one with a user signs in as that user.
type caller struct {
	name, key, user string
	refusal         func(audience) int
	// stranger is set on those who must not see the place's destinations.
	stranger bool
}

// newPlace fills a server with users and the team sales, and returns those who call it.
func newPlace(s *server, inTeam bool) (place, []caller) {
	team := s.addStaff()
	p := place{server: s, mei: team.mei, teamID: "0"}
	editor, viewer, outsider := team.ed, team.vi, s.addUser("out", "member")
	s.setMember(s.addTeam("support"), "out", "editor")
	teamKey := post[apiKey](s.client, "/keys", apiKey{User: "mei", Team: "sales"}).Key

	unknown := func(audience) int { return http.StatusUnauthorized }
	callers := []caller{
		{name: "nobody", refusal: unknown, stranger: true},
		{name: "a wrong key", key: "duan_wrong", refusal: unknown, stranger: true},
		{name: "mei's write key", key: s.addKey("mei", "write").Key, refusal: func(a audience) int { return cmp.Or(a.write, a.full) }},
		{name: "mei's create key", key: s.addKey("mei", "create").Key, refusal: func(a audience) int { return a.create }},
		{name: "mei's read key", key: s.addKey("mei", "read").Key, refusal: func(a audience) int { return a.read }},
		{name: "an admin's create key", key: s.addKey("admin", "create").Key, refusal: func(a audience) int { return a.adminCreate }},
		{name: "an admin's read key", key: s.addKey("admin", "read").Key, refusal: func(a audience) int { return a.adminRead }},
		{name: "mei", key: p.mei.key, user: "mei", refusal: func(a audience) int { return a.full }},
	}
	if inTeam {
		p.team, p.teamID = "sales", team.teamID
		return p, append(callers,
			caller{name: "a viewer", key: viewer.key, user: "vi", refusal: func(a audience) int { return a.viewer }},
			caller{name: "an outsider", key: outsider.key, user: "out", refusal: func(a audience) int { return a.outsider }, stranger: true},
			caller{name: "an editor", key: editor.key, user: "ed", refusal: func(a audience) int { return a.editor }},
			caller{name: "the team's key", key: teamKey, refusal: func(a audience) int { return a.teamKey }},
			caller{name: "an admin", key: s.key, user: "admin", refusal: func(a audience) int { return a.teamsAdmin }},
		)
	}
	another := func(a audience) int { return a.another }
	return p, append(callers,
		caller{name: "a viewer in her team", key: viewer.key, user: "vi", refusal: another, stranger: true},
		caller{name: "an editor in her team", key: editor.key, user: "ed", refusal: another, stranger: true},
		caller{name: "an outsider", key: outsider.key, user: "out", refusal: another, stranger: true},
		caller{name: "her key for the team", key: teamKey, refusal: func(a audience) int { return a.strayKey }, stranger: true},
		caller{name: "an admin", key: s.key, user: "admin", refusal: func(a audience) int { return a.anotherAdmin }},
	)
}

// privateWord is in the destination of each link that a route is tried on.
const privateWord = "confidential"

// newSubject makes what a route is tried on, and returns what fills in its placeholders.
func (p place) newSubject(route permission, name string) *strings.Replacer {
	id := ""
	if route.subject != nil {
		id = route.subject(p, name)
	}
	delivery := ""
	if strings.Contains(route.route, "{delivery}") {
		delivery = p.testWebhook(id).ID
	}
	made := p.mei.create(newLink{LongURL: example(privateWord + name), Tags: []string{name}, Team: p.team})
	return strings.NewReplacer(
		"{$}", "", "{name}", name, "{id}", id, "{code}", made.Code, "{delivery}", delivery,
		"{team}", p.team, "{teamID}", p.teamID, "{holder}", cmp.Or(p.team, "mei"),
	)
}

// askAPI returns the status of a call, or of its one row, and that which is due.
func (p place) askAPI(c caller, who audience, r request) (resp response, want int) {
	if !strings.HasPrefix(r.target, "/-/") {
		r.target = p.prefix + r.target
	}
	resp = p.main.do(r)
	var rows struct{ Results []result }
	if json.Unmarshal([]byte(resp.body), &rows) == nil && len(rows.Results) == 1 && rows.Results[0].Error != nil {
		resp.status = rows.Results[0].Error.Status
	}
	if strings.Contains(resp.body, `"found":false`) {
		resp.status = http.StatusNotFound
	}
	return resp, c.refusal(who)
}

// askPage is askAPI for the dashboard, which takes no key. Being sent to sign in counts as 401.
func (p place) askPage(c caller, who audience, r request) (resp response, want int) {
	r.header.Set("Content-Type", "application/x-www-form-urlencoded")
	if r.body == someUpload {
		r.header.Set("Content-Type", "multipart/form-data; boundary=part")
	}
	want = http.StatusUnauthorized
	if c.user != "" {
		r.header.Set("Cookie", p.signInByKey(c.user).in(p.teamID).cookie)
		want = c.refusal(who)
	}
	resp = p.main.do(r)
	signsOut := strings.HasPrefix(resp.header.Get("Set-Cookie"), "duan_session=;")
	if strings.Contains(resp.header.Get("Location"), "/-/sign-in") && !signsOut {
		resp.status = http.StatusUnauthorized
	}
	return resp, cmp.Or(who.everyone, want)
}

func TestEachRouteAndPageLetsInOnlyItsAudience(t *testing.T) {
	t.Parallel()
	for _, part := range []struct {
		name   string
		inTeam bool
		routes []permission
		ask    func(place, caller, audience, request) (response, int)
		// lastSuccess is the highest status that lets a caller in. Only pages redirect.
		lastSuccess int
	}{
		{"OwnByAPI", false, apiPermissions, place.askAPI, 299},
		{"TeamsByAPI", true, apiPermissions, place.askAPI, 299},
		{"OwnByPages", false, pagePermissions, place.askPage, 399},
		{"TeamsByPages", true, pagePermissions, place.askPage, 399},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Parallel()
			flags := []string{
				"--mutable-links", "--base-url", "https://s.example", "--trusted-proxies", "127.0.0.1", "--keep-clicks", "1d",
			}
			s := newServer(t, append(flags, startProvider(t).flags("*")...)...)
			s.keepIndoors()
			s.start()
			p, callers := newPlace(s, part.inTeam)
			serial := 0
			for _, route := range part.routes {
				var fill *strings.Replacer
				for _, c := range callers {
					// A subject lasts until a change succeeds, which shows that refusals left it alone.
					if serial++; fill == nil {
						fill = p.newSubject(route, fmt.Sprint("word", serial))
					}
					method, target, _ := strings.Cut(fill.Replace(route.route), " ")
					r := p.withKey(c.key).request(method, "", fill.Replace(route.body)).from(nthAddress(serial))
					r.target = target
					resp, want := part.ask(p, c, route.who, r)
					if resp.status != want && (want != 0 || resp.status > part.lastSuccess) {
						t.Errorf("%s by %s gave %v, want %d (0 is any success)", route.route, c.name, resp, want)
					}
					if c.stranger && strings.Contains(resp.body, privateWord) {
						t.Errorf("%s shows %s a destination", route.route, c.name)
					}
					if resp.status < 400 && method != http.MethodGet {
						fill = nil
					}
				}
			}
		})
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
