package mcp

import "duan/internal/lib/fault"

var errLinkOrGroup = fault.Define("link-or-group", fault.InvalidField,
	"give either a code, with its domain if it has one, or any of campaign, channel, tag, owner and team")
