package server

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errMetricsNeedAdmin = fault.Define("metrics-need-admin", fault.Forbidden,
		"metrics need an admin's key, of any scope")
)
