package bulk

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errBadFileZone = fault.Define1[string]("bad-file-zone", fault.InvalidField,
		"--tz: {zone:60q} is not an IANA time zone, such as Europe/Paris")
	errBadDateOrder    = fault.Define("bad-date-order", fault.InvalidField, "--date-order must be dmy, mdy or ymd")
	errMixedDateOrders = fault.Define4[string, int, string, int]("mixed-date-orders", fault.InvalidField,
		"the date {dayFirst:80q} in row {dayRow} has its day first, and {monthFirst:80q} in row {monthRow} its month; "+
			"mend one, or say which with --date-order dmy, mdy or ymd")
	errAmbiguousDate = fault.Define2[string, int]("ambiguous-date", fault.InvalidField,
		"the date {date:80q} in row {row} can be read in more than one way; say which with --date-order dmy, mdy or ymd")
	errBadDate = fault.Define1[string]("bad-date", fault.InvalidField,
		"{text:40q} is not a date; write it like 2030-01-31 or 2030-01-31 18:00")
	errExpiryTooEarly = fault.Define1[string]("expiry-too-early", fault.InvalidField,
		"the expiry {text:40q} is before 1971; leave it empty for none")
	errRowExpiryPast = fault.Define("row-expiry-past", fault.InvalidField, "expiresAt is in the past")
	errRowTooLong    = fault.Define1[int]("row-too-long", fault.InvalidField,
		"the row is too long: a URL has at most 32 KiB, and a title {maxTitle} characters")
	errEarlierLinkStopped = fault.Define2[string, string]("earlier-link-stopped", fault.InvalidField,
		"this row has the link {shortURL} from earlier, and it is now {status}; a new --campaign makes new links")
	errEarlierLinkDeleted = fault.Define1[string]("earlier-link-deleted", fault.InvalidField,
		"this row has the link {shortURL} from earlier, and it is now deleted; remove the row if its customer asked "+
			"to be forgotten, or else use a new --campaign")
	errRowHadLink = fault.Define2[*fault.Error, string]("row-had-link", fault.InvalidField,
		"{why}; an earlier run gave it {shortURL:200}")
	errSeveralURLs = fault.Define1[string]("several-urls", fault.InvalidField,
		"the cell holds more than one URL, or other text before it ({text:80q}); give each URL a row of its own")
	errPlaceholder = fault.Define1[string]("placeholder-for-url", fault.InvalidField,
		"{text:40q} is not a URL; if it is meant as one, start it with https://")
	errHyperlinkDiffers = fault.Define2[string, string]("hyperlink-differs", fault.InvalidField,
		"the cell shows {shown:300} but links to {target:300}; remove its hyperlink, or mend one of the two")
	errAmbiguousHeader = fault.Define1[int]("ambiguous-header", fault.InvalidField,
		"row {row} could be a header or data; say which with --header or --no-header")
	errHeaderAndNoHeader = fault.Define("header-and-no-header", fault.InvalidField,
		"give either --header or --no-header")
	errColumnIgnored = fault.Define("column-ignored", fault.InvalidField,
		"--column and --ignore name the same column")
	errTooManyRows = fault.Define1[int]("too-many-rows", fault.TooLarge,
		"the file has more than {max} rows; split it")
	errBadTemplate = fault.Define1[string]("bad-template", fault.InvalidField,
		"--template must be a URL, with any columns named in braces, such as {example}")
	errTemplateCellEmpty = fault.Define1[string]("template-cell-empty", fault.InvalidField,
		"{column} is empty, and the template needs it")
	errTemplateCellError = fault.Define2[string, string]("template-cell-error", fault.InvalidField,
		"{column} is {text:40}, the error of a formula; mend it")
	errTemplateCellRounded = fault.Define2[string, string]("template-cell-rounded", fault.InvalidField,
		"{column} is {text}, a number that a spreadsheet has rounded; format the column as text and enter it again")
	errTemplateCellDots = fault.Define1[string]("template-cell-dots", fault.InvalidField,
		"{column} is only dots, which a browser would take for a step in the path")
	errTemplateWithoutChannel = fault.Define("template-without-channel", fault.InvalidField,
		"--template needs a channel; give --channels, or add a column named channel")
	errTemplateWithoutCampaign = fault.Define("template-without-campaign", fault.InvalidField,
		"--template needs a campaign; give --campaign, or add a column named campaign")
	errIDSpoilt = fault.Define1[string]("id-spoilt", fault.InvalidField,
		"the id is {text:40}, a rounded number or a formula's error; format the column as text and enter it again")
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
	errTwoColumnsForField = fault.Define3[string, string, field]("two-columns-for-field", fault.InvalidField,
		"both column {first} and column {second} could be the {field}; rename one, or name it in --ignore")
	errTwoValuesForField = fault.Define2[string, field]("two-values-for-field", fault.InvalidField,
		"{name:40q} gives another {field} than the link has already; name the wrong one in --ignore")
	errRestrictionUnreadable = fault.Define2[string, string]("restriction-unreadable", fault.InvalidField,
		"{name:40} is {text:40q}, which may limit the link and cannot be read; mend it, or name it in --ignore")
	errDomainMissing = fault.Define1[string]("domain-missing", fault.InvalidField,
		"it is on {domain:80q}, which is not one of this service's domains; add that, and import again")
	errRowWiderThanHeader = fault.Define2[int, int]("row-wider-than-header", fault.InvalidField,
		"the row has {cells} cells and the header has {headings}; put quotes around a cell that holds the separator")
	errNoSuchColumn = fault.Define3[string, string, string]("no-such-column", fault.InvalidField,
		"{flag}: there is no column {column:q}{headings}")
	errTwoURLColumns = fault.Define2[string, string]("two-url-columns", fault.InvalidField,
		"both column {first} and column {second} could hold the URLs; say which with --column")
	errNoURLColumn = fault.Define1[string]("no-url-column", fault.InvalidField,
		"no column holds URLs; name one with --column, or build them with --template{headings}")
	errNoLinkColumn = fault.Define1[string]("no-link-column", fault.InvalidField,
		"no column holds short links of {baseURL}; if they start further down, name their column with --column")
	errTooManyLinkColumns = fault.Define1[int]("too-many-link-columns", fault.TooLarge,
		"more than {max} columns hold short links; name some of them with --column")
	errNotOwnLink = fault.Define1[string]("not-own-link", fault.InvalidField,
		"{text:200q} is not one of your links here, so its clicks are unknown")
	errBadOnly     = fault.Define("bad-only", fault.InvalidField, "--only must be clicked or unclicked")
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
	errColumnAndTemplate = fault.Define("column-and-template", fault.InvalidField,
		"give either --column or --template")
	errChannelColumnAndChannels = fault.Define1[string]("channel-column-and-channels", fault.InvalidField,
		"column {column} gives the channel already; ignore it, or leave Channels empty")
	errUnknownUse = fault.Define2[string, string]("unknown-use", fault.InvalidField,
		"column {column} cannot be used as {use:40q}; choose again")
	errNoGoodRow = fault.Define1[*fault.Error]("no-good-row", fault.InvalidField,
		"no row can be given a link. In the first, {why}")
	errExportForSheet = fault.Define("export-for-sheet", fault.InvalidField,
		"this is a SQL dump or JSON, not a spreadsheet; if it holds another shortener's links, import it")
	errBadChannels = fault.Define2[int, int]("bad-channels", fault.InvalidField,
		"--channels takes up to {max} names of {length} characters")
	errNegativeMaxVisitsOption = fault.Define("negative-max-visits-option", fault.InvalidField,
		"--max-visits cannot be negative")
	errExpiryTooFar = fault.Define("expiry-too-far", fault.InvalidField,
		"--expires is too far off; leave it out for links that never stop")
	errFileEmpty         = fault.Define("file-empty", fault.InvalidField, "the file has no rows")
	errAliasWithChannels = fault.Define("alias-with-channels", fault.InvalidField,
		"an alias names one link, and --channels asks for several; leave one out")
	errRowWithoutURL        = fault.Define("row-without-url", fault.InvalidField, "the row has no URL")
	errHyperlinkFromFormula = fault.Define("hyperlink-from-formula", fault.InvalidField,
		"a formula works out where this hyperlink goes, and the file does not hold the result; "+
			"put the URL in a cell of its own, or use --template")
	errCellNotBoolean = fault.Define2[field, string]("cell-not-boolean", fault.InvalidField,
		"{field} is {text:40q}; write true or false")
	errCellNotNumber = fault.Define2[field, string]("cell-not-number", fault.InvalidField,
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
	errCellNotRouting = fault.Define2[field, string]("cell-not-routing", fault.InvalidField,
		"{field} is {text:40q}, which duan cannot read")
	errRuleNotCarried = fault.Define1[string]("rule-not-carried", fault.InvalidField,
		"the rule that leads to {url:100} has conditions that duan has no match for")
)
