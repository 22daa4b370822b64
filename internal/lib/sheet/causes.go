package sheet

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errAmbiguousSeparator = fault.Define1[string]("ambiguous-separator", fault.InvalidField,
		"every line could be one URL, or cells split at '{separator}'; "+
			"say which with --separator none or --separator '{separator}'")
	errBadSeparator = fault.Define("bad-separator", fault.InvalidField,
		"--separator must be one character, tab or none")
	errWorkbookDamaged = fault.Define1[string]("workbook-damaged", fault.InvalidField,
		"this is not an .xlsx workbook, or it is damaged ({why:200}); save it again as .xlsx or CSV")
	errWorkbookTooLarge = fault.Define1[int]("workbook-too-large", fault.TooLarge,
		"the workbook is larger than {mebibytes} MiB; split it")
	errWorkbookUnzipsTooLarge = fault.Define1[int]("workbook-unzips-too-large", fault.TooLarge,
		"the workbook, once unzipped, is larger than {mebibytes} MiB; split it")
	errNoSuchSheet = fault.Define2[string, string]("no-such-sheet", fault.InvalidField,
		"--sheet: the workbook has no sheet {sheet:q}; it has {sheets}")
	errNotText = fault.Define("not-text", fault.InvalidField,
		"this is neither text in a known encoding nor an .xlsx workbook; save it as CSV in UTF-8")
	errLineNotUTF8 = fault.Define1[int]("line-not-utf8", fault.InvalidField,
		"line {line} is not valid UTF-8, though the rest of the file seems to be; mend it, or pass --encoding")
	errUnknownEncoding = fault.Define1[string]("unknown-encoding", fault.InvalidField,
		"--encoding must be one of {encodings}")
	errRowTooLarge = fault.Define1[int]("row-too-large", fault.TooLarge,
		"one row is larger than {mebibytes} MiB; split it")
	errAmbiguousEncoding = fault.Define2[string, string]("ambiguous-encoding", fault.InvalidField,
		"the file is not UTF-8, and could be {first} or {second}; say which with --encoding")
	errRowBadlyEncoded = fault.Define2[int, string]("row-badly-encoded", fault.InvalidField,
		"row {row} is not valid {encoding}; mend it, or pass another --encoding")
	errQuoteNeverClosed = fault.Define1[int]("quote-never-closed", fault.InvalidField,
		"row {row} opens a quote (\") that is never closed; mend it")
	errRowNeverEnds = fault.Define1[int]("row-never-ends", fault.InvalidField,
		"row {row} is longer than 1 MiB, or opens a quote (\") that is never closed")
	errNoRoomForColumn = fault.Define("no-room-for-column", fault.InvalidField,
		"the sheet has no room for another column")
	errOldOrLockedWorkbook = fault.Define("old-or-locked-workbook", fault.InvalidField,
		"this is an old .xls workbook, or one with a password; save it as .xlsx without a password, or as CSV")
	errFileTooLarge = fault.Define1[int]("file-too-large", fault.TooLarge,
		"the file is larger than {mebibytes} MiB; split it")
)
