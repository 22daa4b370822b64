package api

import (
	"testing"

	"duan/internal/service/batch"
)

func TestABadBodyIsToldItsFieldAndCause(t *testing.T) {
	const badTime = " must be a time in RFC 3339, such as 2030-01-31T18:00:00Z"
	const half = malformed + `a \u escape holds half of a surrogate pair`
	for _, c := range []struct{ body, field, message string }{
		{`{"title":"\ud83d\ude00 \\ud83d","expiresAt":null}`, "", ""},
		{`{"title":"\ud83d"}`, "", half},
		{`{"title":"\ude00\ud83d"}`, "", half},
		{`{"title":1}`, "title", "title must be text, not number"},
		{`{"titel":""}`, "titel", `unknown field "titel"`},
		{`{"expiresAt":"tomorrow"}`, "expiresAt", "expiresAt" + badTime},
		{`{"title":"expiresAt","metadata":{"paidAt":"noon"},"startsAt":5}`, "startsAt", "startsAt" + badTime},
		{`{"replacePrefix":{"from":"a","to":"b"},"expiresAt":{}}`, "expiresAt", "expiresAt" + badTime},
		{`{} {}`, "", malformed + "there is more after its end"},
	} {
		message := ""
		if err := decode([]byte(c.body), new(batch.Changes)); err != nil {
			message = err.Error()
		}
		if message != c.message || fieldIn(message) != c.field {
			t.Errorf("%s gives %q in %q, want %q in %q", c.body, message, fieldIn(message), c.message, c.field)
		}
	}
}
