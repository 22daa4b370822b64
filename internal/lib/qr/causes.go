package qr

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooLongForQR = fault.Define("too-long-for-qr", fault.InvalidField, "the short URL is too long for a QR code")
	errBadQRSize    = fault.Define2[int, int]("bad-qr-size", fault.InvalidField,
		"size must be from {min} to {max} pixels")
	errBadQRFormat = fault.Define("bad-qr-format", fault.InvalidField, "format must be png or svg")
)
