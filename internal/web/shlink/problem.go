package shlink

import (
	"cmp"
	"net/http"

	"duan/internal/lib/fault"
	"duan/internal/service/stats"
	"duan/internal/web/httpx"
)

const typePrefix = "https://shlink.io/api/error/"

// problem is an error in Shlink's form.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Cause is duan's own name for the error.
	Cause fault.Name `json:"cause"`
	// InvalidElements is there, if only empty, in every error of the kind invalidData.
	InvalidElements []string `json:"invalidElements,omitzero"`
	subject
}

// subject is the members by which Shlink's errors name what a call was about.
type subject struct {
	ShortCode       string   `json:"shortCode,omitempty"`
	CustomSlug      string   `json:"customSlug,omitempty"`
	Domain          string   `json:"domain,omitempty"`
	Tag             string   `json:"tag,omitempty"`
	OldName         string   `json:"oldName,omitempty"`
	NewName         string   `json:"newName,omitempty"`
	ExpectedHeaders []string `json:"expectedHeaders,omitempty"`
}

// kind is the end of an error's type, and its status.
type kind struct {
	name   string
	status int
}

var (
	invalidData    = kind{"invalid-data", http.StatusBadRequest}
	linkNotFound   = kind{"short-url-not-found", http.StatusNotFound}
	domainNotFound = kind{"domain-not-found", http.StatusNotFound}
	notSupported   = kind{"not-supported", http.StatusNotImplemented}
)

// kindOfCause comes before kindOfReason. An error that is in neither keeps duan's reason and status.
var kindOfCause = map[fault.Name]kind{
	"no-such-link":       linkNotFound,
	"delete-not-allowed": {"invalid-short-url-deletion", http.StatusUnprocessableEntity},
	"no-such-domain":     domainNotFound,
	"no-such-tag":        {"tag-not-found", http.StatusNotFound},
	"tag-exists":         {"tag-conflict", http.StatusConflict},

	errKeyMissing.Name():     {"missing-authentication", http.StatusUnauthorized},
	errNoSuchShortURL.Name(): linkNotFound,
	errNotOurDomain.Name():   domainNotFound,
	errNoMercure.Name():      {"mercure-not-configured", http.StatusNotImplemented},
	errNoOrphans.Name():      notSupported,
	errVisitsStay.Name():     notSupported,

	stats.ErrNotKept.Name(): notSupported,
}

var kindOfReason = map[fault.Reason]kind{
	fault.InvalidURL:   invalidData,
	fault.InvalidAlias: invalidData,
	fault.InvalidField: invalidData,
	fault.Malformed:    {"malformed-request-body", http.StatusBadRequest},
	fault.AliasTaken:   {"non-unique-slug", http.StatusBadRequest},
	fault.Unauthorized: {"invalid-api-key", http.StatusUnauthorized},
}

func (c *call) refuse(err error) {
	e := fault.Explain(err)
	own := kind{string(e.Reason()), httpx.Status(e.Reason())}
	chosen := cmp.Or(kindOfCause[e.Cause()], kindOfReason[e.Reason()], own)
	p := problem{
		Type:    typePrefix + chosen.name,
		Title:   http.StatusText(chosen.status),
		Status:  chosen.status,
		Detail:  e.Error(),
		Cause:   e.Cause(),
		subject: c.subject,
	}
	if chosen == invalidData {
		p.InvalidElements = elementsOf(e.Field())
	}
	if wait := e.RetryAfter(); wait > 0 {
		c.w.Header().Set("Retry-After", httpx.RetryAfter(wait))
	}
	write(c, p.Status, "application/problem+json", p)
}

// elementsOf returns Shlink's name for the field that duan blames, as a list.
func elementsOf(field string) []string {
	switch field {
	case "":
		return []string{}
	case "longURL":
		field = "longUrl"
	case "alias":
		field = "customSlug"
	case "startsAt":
		field = "validSince"
	case "expiresAt":
		field = "validUntil"
	case "rules":
		field = "redirectRules"
	case "host":
		field = "domain"
	case "homeURL":
		field = "baseUrlRedirect"
	case "notFoundURL":
		field = "invalidShortUrlRedirect"
	}
	return []string{field}
}
