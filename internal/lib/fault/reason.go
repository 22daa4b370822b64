package fault

// Reason is the stable name of a kind of failure. Programs depend on these.
type Reason string

// The reasons for which duan refuses a request.
const (
	InvalidURL   Reason = "invalid-url"
	InvalidAlias Reason = "invalid-alias"
	InvalidField Reason = "invalid-field"
	Malformed    Reason = "malformed"
	AliasTaken   Reason = "alias-taken"
	Conflict     Reason = "conflict"
	Banned       Reason = "banned"
	Immutable    Reason = "immutable"
	Unauthorized Reason = "unauthorized"
	Forbidden    Reason = "forbidden"
	NotFound     Reason = "not-found"
	TooLarge     Reason = "too-large"
	RateLimited  Reason = "rate-limited"
	Unavailable  Reason = "unavailable"
	Internal     Reason = "internal"
)
