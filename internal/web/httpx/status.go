package httpx

import (
	"maps"
	"net/http"
	"slices"

	"duan/internal/lib/fault"
)

var statuses = map[fault.Reason]int{
	fault.InvalidURL:   http.StatusUnprocessableEntity,
	fault.InvalidAlias: http.StatusUnprocessableEntity,
	fault.InvalidField: http.StatusUnprocessableEntity,
	fault.Malformed:    http.StatusBadRequest,
	fault.AliasTaken:   http.StatusConflict,
	fault.Conflict:     http.StatusConflict,
	fault.Banned:       http.StatusForbidden,
	fault.Immutable:    http.StatusForbidden,
	fault.Forbidden:    http.StatusForbidden,
	fault.Unauthorized: http.StatusUnauthorized,
	fault.NotFound:     http.StatusNotFound,
	fault.TooLarge:     http.StatusRequestEntityTooLarge,
	fault.RateLimited:  http.StatusTooManyRequests,
	fault.Unavailable:  http.StatusServiceUnavailable,
	fault.Internal:     http.StatusInternalServerError,
}

// Status returns the HTTP status of a reason.
func Status(reason fault.Reason) int { return statuses[reason] }

// Reasons returns every reason, in order.
func Reasons() []fault.Reason { return slices.Sorted(maps.Keys(statuses)) }
