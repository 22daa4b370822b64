package ratelimit

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errRateExceeded = fault.Define2[string, string]("rate-exceeded", fault.RateLimited,
		"over the limit of {rate} {what}; wait for the time in Retry-After")
)
