package sessions

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errSignInEnded = fault.Define("sign-in-ended", fault.Unauthorized,
		"this sign-in has ended, or its link has been used or has expired")
	errWrongNameOrPassword = fault.Define("wrong-name-or-password", fault.Unauthorized,
		"the name or the password is wrong")
	errPasswordTooShort = fault.Define1[int]("password-too-short", fault.InvalidField,
		"a password needs at least {min} characters")
	errWrongCurrentPassword = fault.Define("wrong-current-password", fault.Unauthorized,
		"this is not your current password")
	errWrongCode = fault.Define("wrong-code", fault.Unauthorized,
		"this code is wrong, or has been used; wait for the app's next one, and check the phone's clock")
	errTooManyCodes  = fault.Define("too-many-wrong-codes", fault.RateLimited, "too many codes were wrong")
	errTwoFactorIsOn = fault.Define("two-factor-is-on", fault.Conflict, "two-factor sign-in is on already")
	errPasswordsOff  = fault.Define("passwords-off", fault.Forbidden,
		"this service has no passwords; use single sign-on, or a sign-in link")
	errSignOnEnded = fault.Define("sign-on-ended", fault.Forbidden,
		"this account no longer signs in here; ask an admin for a sign-in link, and then connect it again")
	errIdentityTaken = fault.Define1[string]("identity-taken", fault.Conflict,
		"this account already signs in as {name:q}; an admin can remove that user, and give you their links")

	errConnectWouldDemote = fault.Define("connect-would-demote", fault.Conflict,
		"nothing was connected: that account is not in the provider's group of admins, so it would make you a member")
	errProviderDown = fault.Define("provider-down", fault.Unavailable,
		"the provider of single sign-on does not answer as it should; try again soon, or tell an admin")
	errAttemptLost = fault.Define("sign-on-attempt-lost", fault.Unauthorized,
		"this sign-in was not started in this browser, or took too long; start again")
	errProviderRefused = fault.Define1[string]("provider-refused", fault.Unauthorized,
		"the provider did not sign you in, and said {code:60q}")
	errBadToken = fault.Define("bad-identity-token", fault.Unauthorized,
		"the provider's answer could not be trusted; start again, or ask an admin to look in the server's log")
	errNotAllowed = fault.Define("sign-on-not-allowed", fault.Forbidden,
		"your account is not among those that may sign in here; ask an admin")
	errNotVerified = fault.Define1[string]("address-not-verified", fault.Forbidden,
		"the provider has not verified your address {address:80q}; verify it there, or ask an admin to look in the server's log")
	errVerificationUnknown = fault.Define1[string]("address-verification-unknown", fault.Forbidden,
		"the provider does not say whether your address {address:80q} is verified; an admin finds what to set in the server's log")
	errPersonalAccount = fault.Define1[string]("personal-account", fault.Forbidden,
		"your organization does not manage the Google account {address:80q}; sign in with one that it does")
	errGroupsUnknown = fault.Define("groups-unknown", fault.Forbidden,
		"the provider did not list your groups; an admin finds what to set in the server's log")
	errSharedSecret = fault.Define1[string]("token-signed-with-secret", fault.Unauthorized,
		"the provider signs with {algorithm}, which is not accepted; an admin must give it a signing key, as for RS256")
)
