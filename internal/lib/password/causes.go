package password

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errPasswordsBusy = fault.Define("passwords-busy", fault.RateLimited,
		"too many passwords are being checked; try again shortly")
	errPasswordTooLong = fault.Define1[int]("password-too-long", fault.InvalidField,
		"password is longer than {max} bytes")
	errHashNotArgon2 = fault.Define("hash-not-argon2", fault.InvalidField,
		"the password hash is not Argon2id in the PHC string format")
	errHashDamaged = fault.Define("hash-damaged", fault.InvalidField,
		"the password hash is damaged, or has outsized parameters")
	errHashTooCostly = fault.Define1[string]("hash-too-costly", fault.InvalidField,
		"the password hash has outsized parameters; the most allowed is {most}")
)
