package qr

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooLongForQR = fault.Define("too-long-for-qr", fault.InvalidField, "the short URL is too long for a QR code")
	errBadQRSize    = fault.Define2[int, int]("bad-qr-size", fault.InvalidField,
		"size must be from {min} to {max} pixels")
	errBadQRFormat = fault.Define("bad-qr-format", fault.InvalidField, "format must be png or svg")
	errBadQRColor  = fault.Define("bad-qr-color", fault.InvalidField,
		"a colour must be 3 or 6 hexadecimal digits, such as 1a2b3c")
	errQRColorsTooClose = fault.Define1[int]("qr-colors-too-close", fault.InvalidField,
		"these colours are too close to scan; in grey, the code must be {percent}% darker than its background")
	errQRInverted = fault.Define("qr-inverted", fault.InvalidField,
		"many scanners cannot read a light code on a dark background; swap the colours")
	errBadQRLevel  = fault.Define("bad-qr-level", fault.InvalidField, "level must be L, M, Q or H")
	errBadQRMargin = fault.Define1[int]("bad-qr-margin", fault.InvalidField, "margin must be from 0 to {max} modules")
	errNoQRLogo    = fault.Define("no-qr-logo", fault.InvalidField, "this service has no logo; start it with --qr-logo")
)
