// Package deploy holds example configurations. The local cluster and the tests
// run them as they are.
package deploy

import _ "embed" // for the files below

// HAProxy is haproxy.cfg.
//
//go:embed haproxy.cfg
var HAProxy []byte
