package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/lib/fault"
	"duan/internal/web/httpx"
)

// Problem is an error as RFC 9457 describes it.
type Problem struct {
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Detail string        `json:"detail" doc:"The cause, and what to do."`
	Reason fault.Reason  `json:"reason"`
	Field  string        `json:"field,omitempty" doc:"The field at fault, if there is one."`
	Cause  fault.Name    `json:"cause,omitempty" doc:"A stable name for exactly what went wrong, such as alias-too-long. x-causes lists them all."`
	Values []fault.Value `json:"values,omitempty" doc:"The facts that detail names, for a client that words the cause itself."`

	retryAfter time.Duration
}

// ProblemOf returns what a client is told of err.
func ProblemOf(err error) *Problem {
	e := fault.Explain(err)
	status := httpx.Status(e.Reason())
	return &Problem{
		Title:      http.StatusText(status),
		Status:     status,
		Detail:     e.Error(),
		Reason:     e.Reason(),
		Field:      e.Field(),
		Cause:      e.Cause(),
		Values:     e.Values(),
		retryAfter: e.RetryAfter(),
	}
}

// Err returns the error that p was made from.
func (p *Problem) Err() *fault.Error {
	return fault.Received{Cause: p.Cause, Reason: p.Reason, Values: p.Values, Detail: p.Detail, Field: p.Field}.Err()
}

// TransformSchema implements huma.SchemaTransformer. The reasons are no enum,
// since a later release may add one.
func (p *Problem) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	var names []string
	for _, reason := range httpx.Reasons() {
		names = append(names, fmt.Sprintf("%s (%d)", reason, httpx.Status(reason)))
	}
	s.Properties["reason"].Description = "A stable name for the kind of failure: " + strings.Join(names, ", ") + "."
	var causes []listedCause
	for _, d := range fault.Catalogue() {
		causes = append(causes, listedCause{Cause: d.Name(), Reason: d.Reason(), Detail: d.English()})
	}
	s.Properties["cause"].Extensions = map[string]any{"x-causes": causes}
	return s
}

// listedCause is a cause as the OpenAPI file lists it. Its detail has the names of its values in braces.
type listedCause struct {
	Cause  fault.Name    `json:"cause"`
	Reason fault.Reason  `json:"reason"`
	Detail fault.Wording `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return "application/problem+json" }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	header := http.Header{}
	if p.retryAfter > 0 {
		header.Set("Retry-After", httpx.RetryAfter(p.retryAfter))
	}
	if p.Reason == fault.Unauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return header
}

// WriteProblem answers a request with err.
func WriteProblem(w http.ResponseWriter, err error) {
	p := ProblemOf(err)
	for name, values := range p.GetHeaders() {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p)
}

// huma makes its own errors through this variable.
func init() { huma.NewError = parsingProblem }

// parsingProblem words huma's refusals like ours. It leaves out the values that
// huma would echo, since a body can hold a password.
func parsingProblem(status int, message string, causes ...error) huma.StatusError {
	var details []string
	for _, cause := range causes {
		if d, ok := cause.(*huma.ErrorDetail); ok && d.Location == "body" { //nolint:errorlint // huma passes these unwrapped
			details = append(details, d.Message)
		} else if ok {
			details = append(details, fmt.Sprintf("%.100s: %.200s", d.Location, d.Message))
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	switch status {
	case http.StatusRequestEntityTooLarge:
		return ProblemOf(errRequestTooLarge.New(message))
	case http.StatusUnprocessableEntity:
		return ProblemOf(bodyError(message))
	default:
		return ProblemOf(errMalformedRequest.New(message))
	}
}

// bodyError tells a body that is not JSON from one with a wrong field.
func bodyError(message string) *fault.Error {
	if strings.HasPrefix(message, malformed) {
		return errMalformedRequest.New(message)
	}
	return errInvalidRequest.New(message).In(fieldIn(message))
}
