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
	errTooManyParts = fault.Define1[int]("too-many-parts", fault.TooLarge,
		"the workbook has more than {max} parts, such as sheets and pictures; save the sheet as CSV")
	errTooManySheets = fault.Define1[int]("too-many-sheets", fault.TooLarge,
		"the workbook has more than {max} sheets; save the one that you need as CSV")
	errTooManyTables = fault.Define1[int]("too-many-tables", fault.TooLarge,
		"the sheet has more than {max} tables; save it as CSV")
	errPartTooLarge = fault.Define2[string, int]("part-too-large", fault.TooLarge,
		"the workbook's part {part:100q} is larger than {mebibytes} MiB; save the sheet as CSV")
	errTooManyStyles = fault.Define1[int]("too-many-styles", fault.TooLarge,
		"the workbook has more than {max} styles; save the sheet as CSV")
	errTooManyFormats = fault.Define1[int]("too-many-formats", fault.TooLarge,
		"the workbook has more than {max} number formats; save the sheet as CSV")
	errFormatTooLong = fault.Define1[string]("format-too-long", fault.TooLarge,
		"the workbook's number format {format:40q} is too long; remove it, or save the sheet as CSV")
	errCellTooLarge = fault.Define1[int]("cell-too-large", fault.TooLarge,
		"a cell or another text in the workbook is larger than {mebibytes} MiB; remove it")
	errWorkbookRowTooLarge = fault.Define2[int, int]("workbook-row-too-large", fault.TooLarge,
		"row {row} is larger than {mebibytes} MiB; remove what it does not need")
	errTooManyCells = fault.Define1[int]("too-many-cells", fault.TooLarge,
		"the sheet has more than {max} cells, with the empty ones between; split it, or remove far-off columns")
	errTooManyTexts = fault.Define1[int]("too-many-texts", fault.TooLarge,
		"the workbook has too many different texts and hyperlinks to read in {mebibytes} MiB; "+
			"split it, or save the sheet as CSV")
	errTooManyColumns = fault.Define2[int, int]("too-many-columns", fault.TooLarge,
		"row {row} has more than {max} columns; remove those that are not needed")
	errRowFarWider = fault.Define2[int, int]("row-far-wider", fault.TooLarge,
		"row {row} has {columns} columns, far more than the other rows, which would all be padded to match; "+
			"remove those that are not needed")
	errNoSuchSheet = fault.Define2[string, string]("no-such-sheet", fault.InvalidField,
		"--sheet: the workbook has no sheet {sheet:100q}; it has {sheets:1000}")
	errNotText = fault.Define("not-text", fault.InvalidField,
		"this is neither text in a known encoding nor an .xlsx workbook; save it as CSV in UTF-8, "+
			"or name its encoding with --encoding")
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

// How a table is being read. Their names are stable.
var (
	formatSheet = fault.DefineNote1[string]("format-sheet", "the sheet {sheet:q}")
	formatList  = fault.DefineNote1[string]("format-list", "one column of {encoding} text")
	formatText  = fault.DefineNote2[string, string]("format-text", "{encoding} text with '{separator}' between cells")
)
