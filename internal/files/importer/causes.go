package importer

import (
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errUnknownTable = fault.Define("unknown-table", fault.InvalidField,
		"this is no export that duan knows: a table needs a header that names the short links (such as "+
			"short_url, code or keyword) and the destinations (such as long_url, url or target)")
	errLineNotALink = fault.Define1[string]("line-not-a-link", fault.InvalidField,
		"{line:100q} is not a short address followed by a full URL")
	errLineIsPattern = fault.Define1[string]("line-is-pattern", fault.InvalidField,
		"{line:100q} has a pattern, a condition or a status that no short link can have, so it is skipped")
	errRowWithoutHeader = fault.Define1[int]("row-without-header", fault.InvalidField,
		"the row has {cells} cells, and only two can be read without a header; add one that names the columns")
	errDumpDamaged = fault.Define2[int, string]("dump-damaged", fault.InvalidField,
		"the dump is damaged or cut short after {links} links: {why}")
	errDumpWithoutLinks = fault.Define("dump-without-links", fault.InvalidField,
		"this SQL dump has no table of YOURLS links, with the columns keyword and url")
	errDumpRowWidth = fault.Define2[int, int]("dump-row-width", fault.InvalidField,
		"the row has {values} values and the table has {columns} columns")
	errRowWithoutShortURL = fault.Define("row-without-short-url", fault.InvalidField, "the row has no short URL")
	errRowNotUTF8         = fault.Define("row-not-utf8", fault.InvalidField, "the row is not valid UTF-8")
	errRecordTooLong      = fault.Define("record-too-long", fault.InvalidField, "the row is far too long for a link")
	errTwoValuesForField  = fault.Define2[string, layout.Field]("two-values-for-field", fault.InvalidField,
		"{name:40q} gives another {field} than the link has already; name the wrong one in --ignore")
	errRestrictionUnreadable = fault.Define2[string, string]("restriction-unreadable", fault.InvalidField,
		"{name:40} is {text:40q}, which may limit the link and cannot be read; mend it, or name it in --ignore")
	errDomainMissing = fault.Define1[string]("domain-missing", fault.InvalidField,
		"it is on {domain:80q}, which is not one of this service's domains; add that, and import again")
	errUnknownJSON = fault.Define("unknown-json", fault.InvalidField,
		"this JSON is no export that duan knows: it should be links, alone or under \"links\" or \"data\", "+
			"each with a destination such as \"url\"")
	errJSONDamaged = fault.Define2[int, string]("json-damaged", fault.InvalidField,
		"the JSON is damaged or cut short after {links} links: {why:200}")
	errLineNotJSON  = fault.Define("line-not-json", fault.InvalidField, "the line is not valid JSON")
	errJSONNotALink = fault.Define("json-not-a-link", fault.InvalidField,
		"this is a plain value, where a link with its code is expected")
	errJSONBadMeta  = fault.Define("json-bad-meta", fault.InvalidField, "the limits in \"meta\" cannot be read")
	errJSONNotPlain = fault.Define1[string]("json-not-plain", fault.InvalidField,
		"{member:40q} is a list or an object, where a plain value is expected")
	errCellNotBoolean = fault.Define2[layout.Field, string]("cell-not-boolean", fault.InvalidField,
		"{field} is {text:40q}; write true or false")
	errCellNotNumber = fault.Define2[layout.Field, string]("cell-not-number", fault.InvalidField,
		"{field} is {text:40q}, which is not a whole number")
	errCellNotMetadata = fault.Define1[string]("cell-not-metadata", fault.InvalidField,
		"the metadata {text:40q} is not a JSON object of names and texts")
	errCodeDiffersFromURL = fault.Define2[string, string]("code-differs-from-url", fault.InvalidField,
		"the code is {code:80q}, but the short URL ends in {ending:80q}; mend one, or remove its column")
	errTooManyShortURLs = fault.Define1[int]("too-many-short-urls", fault.InvalidField,
		"the row has more than {max} short URLs")
)

// The causes of errors in an imported link's routing.
var (
	errCellNotRouting = fault.Define2[layout.Field, string]("cell-not-routing", fault.InvalidField,
		"{field} is {text:40q}, which duan cannot read")
	errRuleNotCarried = fault.Define1[string]("rule-not-carried", fault.InvalidField,
		"the rule that leads to {url:100} has conditions that duan has no match for")
)
