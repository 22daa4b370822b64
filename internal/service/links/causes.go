package links

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchLink = fault.Define1[string]("no-such-link", fault.NotFound,
		"there is no link with the code {code:80q}; codes are case-sensitive")
	errNotAShortURL = fault.Define2[string, string]("not-a-short-url", fault.NotFound,
		"{url:100q} is not one of this service's short URLs, which start with {base}/")
	errLinkDeleted = fault.Define("link-deleted", fault.Conflict, "this link is deleted, and cannot be changed")
	errLinkErased  = fault.Define("link-erased", fault.Conflict, "the link that this form made has been erased")
	// ErrDestinationFixed is also the answer to a batch edit that can repoint none of its links.
	ErrDestinationFixed = fault.Define("destination-fixed", fault.Immutable,
		"a destination cannot be changed unless its link is in a campaign or was made editable, or the server runs with "+
			"--mutable-links; make a new link and disable this one")
	errBadFallback      = fault.Define1[*fault.Error]("bad-fallback", fault.InvalidURL, "fallbackURL: {why}")
	errDeleteNotAllowed = fault.Define("delete-not-allowed", fault.Immutable,
		"a link cannot be deleted unless the server runs with --mutable-links; disable it instead")
	errBatchTooLarge = fault.Define2[int, int]("batch-too-large", fault.TooLarge,
		"a batch holds at most {max} links, and this one has {count}; split it")
	errFieldsNeedKey = fault.Define("fields-need-key", fault.Unauthorized,
		"without a key, send one longURL and no other field")
	errUserBanned        = fault.Define("user-banned", fault.Banned, "this user is banned from making links; ask an admin")
	errAliasBanned       = fault.Define("alias-banned", fault.Banned, "this alias is banned; choose another")
	errDestinationBanned = fault.Define("destination-banned", fault.Banned,
		"this destination is banned on this service")
	errTooManyPasswords = fault.Define1[int]("too-many-passwords", fault.TooLarge,
		"a batch holds at most {max} different passwords; send this link in another")
	errSecretWithAlias = fault.Define("secret-with-alias", fault.InvalidField,
		"a secret link gets a random code, so it cannot have an alias")
	errSchemeNeedsKey = fault.Define("scheme-needs-key", fault.InvalidURL,
		"without a key, only http and https URLs can be shortened")
	errIdempotencyKeyTooLong = fault.Define1[int]("idempotency-key-too-long", fault.InvalidField,
		"idempotencyKey is longer than {max} bytes")
	errIdempotencyKeyReused = fault.Define("idempotency-key-reused", fault.Conflict,
		"this idempotency key belongs to another request; repeat that one unchanged, or use a new key")
	errAlreadyShort = fault.Define("already-short", fault.InvalidURL,
		"this is already one of this service's own short URLs; use it as it is")
	errExpiryPast     = fault.Define("expiry-past", fault.InvalidField, "expiresAt is in the past")
	errCodeIsSiteFile = fault.Define1[string]("code-is-site-file", fault.AliasTaken,
		"{code:q} is the name of a file that this service serves, so no new link can have it")
	errCodeIsAPIPath = fault.Define1[string]("code-is-api-path", fault.AliasTaken,
		"{code:q} is where this service answers other programs, so no new link can have it")
	errAliasTaken = fault.Define1[string]("alias-taken", fault.AliasTaken,
		"the alias {alias:q} is taken, as it is or in another case; choose another")
	errDomainIsTeams = fault.Define1[string]("domain-is-teams", fault.Forbidden,
		"{domain} is only for the links of one team; make the link in that team, or choose another domain")
	errTooManyKeys = fault.Define1[int]("too-many-link-keys", fault.InvalidField, "a link can be sent with up to {max} keys")
)
