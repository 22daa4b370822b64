package shorten

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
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
	errHeaderAndNoHeader = fault.Define("header-and-no-header", fault.InvalidField,
		"give either --header or --no-header")
	errColumnIgnored = fault.Define("column-ignored", fault.InvalidField,
		"--column and --ignore name the same column")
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
	errColumnAndTemplate = fault.Define("column-and-template", fault.InvalidField,
		"give either --column or --template")
	errChannelColumnAndChannels = fault.Define1[string]("channel-column-and-channels", fault.InvalidField,
		"column {column} gives the channel already; ignore it, or leave Channels empty")
	errUnknownUse = fault.Define2[string, string]("unknown-use", fault.InvalidField,
		"column {column} cannot be used as {use:40q}; choose again")
	errExportForSheet = fault.Define("export-for-sheet", fault.InvalidField,
		"this is a SQL dump or JSON, not a spreadsheet; if it holds another shortener's links, import it")
	errBadChannels = fault.Define2[int, int]("bad-channels", fault.InvalidField,
		"--channels takes up to {max} names of {length} characters")
	errNegativeMaxVisitsOption = fault.Define("negative-max-visits-option", fault.InvalidField,
		"--max-visits cannot be negative")
	errExpiryTooFar = fault.Define("expiry-too-far", fault.InvalidField,
		"--expires is too far off; leave it out for links that never stop")
	errAliasWithChannels = fault.Define("alias-with-channels", fault.InvalidField,
		"an alias names one link, and --channels asks for several; leave one out")
)
