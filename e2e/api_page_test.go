package e2e

import (
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// listedRoute is an entry of the dashboard's API page.
type listedRoute struct {
	// method, target and body are those of its example.
	method, target, body string
	// needs is the sentence that names its key.
	needs string
}

var (
	routeEntry  = regexp.MustCompile(`(?s)<details class="card route".*?<p class="needs">(.*?)</p>.*?<pre[^>]*>(.*?)</pre>`)
	curlCommand = regexp.MustCompile(`(?s)^curl(?: -X (\w+))? "[^"]*?/api/v1([^"]*)".*?(?:-d '(.*)')?$`)
)

// listedRoutes reads the API page, which must list every route of the OpenAPI file.
func (s *server) listedRoutes() []listedRoute {
	s.t.Helper()
	var routes []listedRoute
	for _, entry := range routeEntry.FindAllStringSubmatch(s.signIn("admin").get("api", http.StatusOK).body, -1) {
		curl := curlCommand.FindStringSubmatch(html.UnescapeString(entry[2]))
		if curl == nil {
			s.t.Fatalf("this example cannot be read: %s", entry[2])
		}
		route := listedRoute{method: curl[1], target: curl[2], body: curl[3], needs: html.UnescapeString(entry[1])}
		if route.method == "" {
			route.method = http.MethodGet
		}
		routes = append(routes, route)
	}
	type document struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}
	want := 0
	for _, methods := range fetch[document](s.client, "/openapi.json").Paths {
		want += len(methods)
	}
	if len(routes) != want || want == 0 {
		s.t.Fatalf("the page lists %d routes, and the OpenAPI file %d", len(routes), want)
	}
	return routes
}

// send runs the example, with values for its variables.
func (r listedRoute) send(c client, code, id string) (response, error) {
	variables := strings.NewReplacer("$CODE", code, "$ID", id, "$TEAM", id, "$MEMBER", "admin", "$SHORTURL", c.address+"/"+code)
	return c.call(r.method, variables.Replace(r.target), r.body)
}

// admits reports whether the page says that a key may call the route.
func (r listedRoute) admits(role, scope string) bool {
	if strings.Contains(r.needs, "admin") && role != "admin" {
		return false
	}
	return strings.Contains(r.needs, "any scope") || strings.Contains(r.needs, " "+scope)
}

func TestEachRouteNeedsTheKeyThatTheAPIPageNames(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	routes := s.listedRoutes()
	for _, role := range []string{"member", "admin"} {
		s.addUser("a-"+role, role)
		for _, scope := range []string{"create", "read", "write", "full"} {
			caller := s.withKey(s.addKey("a-"+role, scope).Key)
			for _, route := range routes {
				id := "nothing"
				if strings.HasSuffix(route.target, "/sign-out") {
					id = "a-" + role // A member may sign out nobody else.
				}
				resp, err := route.send(caller, "nothing", id)
				if resp.status == 0 || resp.status == http.StatusUnauthorized || resp.status >= 500 {
					t.Fatalf("%s %s gave %v", route.method, route.target, err)
				}
				if refused := isProblem(err, http.StatusForbidden, "forbidden"); refused == route.admits(role, scope) {
					t.Errorf("%s %s says %q, but gave %d to the %s key of the %s",
						route.method, route.target, route.needs, resp.status, scope, role)
				}
			}
		}
	}
}

func TestEveryExampleWithABodyOnTheAPIPageSucceeds(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	reported := s.create(aliased("reported"))
	s.main.want(s.main.form(reported.Code+"+", "reason", "fraud"), http.StatusOK)
	code, report := s.create(aliased("plain")).Code, s.reports()[0].ID
	s.create(newLink{LongURL: example("offer"), Campaign: "spring"})
	const domain = "links.example"
	s.mustCall(http.MethodPost, "/domains", `{"host":"`+domain+`"}`)
	sent := 0
	for _, route := range s.listedRoutes() {
		// A move needs a database, and has tests of its own.
		if route.body == "" || route.target == "/move" {
			continue
		}
		sent++
		id := report
		switch {
		case strings.HasPrefix(route.target, "/domains/"):
			id = domain
		case strings.HasPrefix(route.target, "/teams/"):
			id = s.addTeam("sales")
		case strings.HasPrefix(route.target, "/webhooks/"):
			id = s.addWebhook(refusedReceiver, "link.changed").ID
		case strings.HasPrefix(route.target, "/users/"):
			id = post[newUser](s.client, "/users", newUser{Name: "lin"}).Name
		}
		// A batch answers 200 even if its rows fail.
		if resp, err := route.send(s.client, code, id); err != nil || strings.Contains(resp.body, `"error"`) {
			t.Errorf("%s %s with %s gave %v", route.method, route.target, route.body, resp)
		}
	}
	if sent == 0 {
		t.Error("no example has a body")
	}
}
