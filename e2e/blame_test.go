package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestARefusalNamesTheFieldAtFault(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("a"))
	type blame struct{ Field, Detail string }
	for _, c := range []struct{ method, path, body, field string }{
		{"POST", "/links", `{"longURL":"https://example.com","colour":"red"}`, "colour"},
		{"POST", "/links", `{"longURL":"https://example.com","expiresAt":"tomorrow"}`, "expiresAt"},
		{"POST", "/links", `{"longURL":"https://example.com","expiresAt":1800000000}`, "expiresAt"},
		{"POST", "/links", `{"longURL":"https://example.com","maxVisits":"3"}`, "maxVisits"},
		{"PATCH", "/links/a", `{"expiresAt":"2030-01-31"}`, "expiresAt"},
		{"PATCH", "/links/a", `{"tags":"x"}`, "tags"},
		{"POST", "/import", `{"links":[{"expiresAt":null,"createdAt":"then"}]}`, "createdAt"},
		{"GET", "/links?limit=0", "", "limit"},
		{"GET", "/links?colour=red", "", "colour"},
	} {
		resp, err := s.call(c.method, c.path, c.body)
		wantProblem(t, err, http.StatusUnprocessableEntity, "invalid-field")
		if got := decode[blame](t, resp.body); got.Field != c.field || strings.Contains(got.Detail, "Settings") {
			t.Errorf("%s %s %s gave %+v, want the field %s", c.method, c.path, c.body, got, c.field)
		}
	}
}
