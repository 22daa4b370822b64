package e2e

import (
	"net/http"
	"testing"
)

func TestTheIdempotencyKeyHeaderWorksAsTheField(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	post := func(path, key, body string, status int) string {
		t.Helper()
		r := s.main.posted("api/v1"+path, body)
		r.header.Set("Authorization", "Bearer "+s.key)
		r.header.Set("Idempotency-Key", key)
		return s.main.want(r, status).body
	}
	const order = `{"longURL":"https://example.com/1","secret":true}`
	made := decode[link](t, post("/links", "one", order, http.StatusCreated))
	wantText(t, "a repeat", post("/links", `"one"`, order, http.StatusOK), made.Code)
	wantText(t, "the field", post("/links", "", `{"idempotencyKey":"one",`+order[1:], http.StatusOK), made.Code)
	const other = `{"longURL":"https://example.com/2"}`
	wantText(t, "another request", post("/links", "one", other, http.StatusConflict), "idempotency-key-reused")
	post("/data/shorten", "one", other, http.StatusConflict)
	post("/links", "one", `{"idempotencyKey":"two",`+order[1:], http.StatusUnprocessableEntity)
	for range 2 {
		post("/links/batch", "many", `{"links":[`+order+`,`+order+`]}`, http.StatusOK)
	}
	if links := s.list(""); len(links) != 3 {
		t.Errorf("there are %d links, want 3", len(links))
	}
}
