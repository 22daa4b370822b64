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
	errUpdateWithoutCampaign = fault.Define("update-without-campaign", fault.InvalidField,
		"--update needs --campaign; to change other links, use `duan edit`")
	errKeptTwice       = fault.Define1[string]("kept-twice", fault.InvalidField, "two kept columns are headed {heading:80q}; rename one")
	errKeptColumnEmpty = fault.Define1[string]("kept-column-empty", fault.InvalidField, "--keep: column {column:80} is empty")
	errLinksDiffer     = fault.Define2[int, string]("links-differ", fault.InvalidField,
		"the sheet no longer matches {links} links of the campaign {campaign:80q}, so nothing was done. "+
			"To change those links, add --update. For a new send with new links, give a new --campaign")
	errWhichLink = fault.Define2[string, int]("which-link", fault.InvalidField,
		"the customer {id:80q} has several rows or links, and it is unclear whether row {row} is new or was changed, so nothing was done. "+
			"If it was changed, run the file that holds the links. If it is new, pass --add")
	errWhoseLinks = fault.Define2[string, int]("whose-links", fault.InvalidField,
		"the campaign {campaign:80q} has {links} links that may be these rows', and nothing shows whose is which, so nothing was done. "+
			"Run the file that holds the links, or first run the sheet just as it was. If the rows are new customers, pass --add")
	errOtherChannels = fault.Define2[string, string]("other-channels", fault.InvalidField,
		"the campaign {campaign:80q} was sent in other channels ({channels:200}), so its customers would get further links, and nothing was done. "+
			"Give the same --channels. For a further channel, pass --add")
	errIDChanged = fault.Define2[int, string]("id-changed", fault.InvalidField,
		"row {row} holds the link of the customer {id:80q}, but has another id, so nothing was done. "+
			"Put the id back; a spreadsheet may have dropped its zeros. If the row is a new customer, empty its link's cell")
	errSharedLinkSplit = fault.Define3[int, int, string]("shared-link-split", fault.InvalidField,
		"rows {first} and {second} were given the same link, {shortURL:200}, so they cannot have different destinations; "+
			"use a new campaign")
	errNothingToUpdate = fault.Define1[string]("nothing-to-update", fault.InvalidField,
		"the campaign {campaign} has no links to update; check its name, or leave out --update to make it")
	errCampaignTooLarge = fault.Define1[int]("campaign-too-large", fault.TooLarge,
		"a sheet can be run for a campaign of up to {max} links; use several campaigns")
	errFileChanged    = fault.Define("file-changed", fault.InvalidField, "the file changed while it was read; run it again")
	errOutputHasLinks = fault.Define1[int]("output-has-links", fault.InvalidField,
		"the output file holds {links} links that the new one would lack, and that may have been sent. "+
			"Give -o another name, or pass --force to replace it")
	errOutputUnreadable = fault.Define1[*fault.Error]("output-unreadable", fault.InvalidField,
		"the output file cannot be checked for links that were sent ({why}). Give -o another name, or pass --force to replace it")
)
