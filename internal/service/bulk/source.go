package bulk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"duan/internal/lib/sheet"
)

// meaning is what a column or member of a file to import says: a field, a
// restriction, or nothing.
type meaning struct {
	name        string
	field       field
	restriction restrictionKind
}

func (m meaning) isKnown() bool { return m.field != "" || m.restriction != 0 }

// source is what the readers of all formats share, and what they find out about
// a file apart from its links.
type source struct {
	// unwanted has the keys of the names that the user has asked to ignore.
	unwanted []string
	meanings map[string]meaning
	ignored  nameList
	// totalLinks and totalPages are what the file says there are in all, and pages
	// is how many of those it has.
	totalLinks, totalPages, pages int
	// hasNext is set if the last page says that another follows.
	hasNext bool
	// product is the program that wrote a table, if its headings show that.
	product product
}

type product string

const (
	shlink product = "Shlink"
	dub    product = "Dub"
)

// maxMeanings bounds the names whose meaning is remembered.
const maxMeanings = 1000

func newSource(ignore []string) *source {
	s := &source{meanings: make(map[string]meaning)}
	for _, name := range ignore {
		s.unwanted = append(s.unwanted, headingKey(name))
	}
	return s
}

func (s *source) meaningOf(name string) meaning {
	m, known := s.meanings[name]
	if known || len(name) > maxName {
		m.name = name
		return m
	}
	m.name = name
	if key := headingKey(name); !slices.Contains(s.unwanted, key) {
		m.field = importHeadings[key]
		if m.field == "" {
			m.restriction = restrictionOf(key)
		}
	}
	if len(s.meanings) < maxMeanings {
		m.name = strings.Clone(name)
		s.meanings[m.name] = m
	}
	return m
}

// isNull reports whether text is how a database or a language writes "no value".
func isNull(text string) bool {
	return text == `\N` || len(text) <= 4 && slices.Contains([]string{"null", "none", "nil"}, strings.ToLower(text))
}

// wordFields can hold the word "null" and mean it.
var wordFields = []field{
	fieldCode, fieldPath, fieldTitle, fieldDescription, fieldTags, fieldChannel, fieldOwner, fieldCampaign, fieldExternalID,
	fieldTeam, fieldMaker,
}

// jsonFields have parts, and are read from their JSON.
var jsonFields = []field{
	fieldMetadata, fieldRules, fieldCard, fieldShlinkRules, fieldShlinkDevices, fieldDubGeo, fieldDubTest,
}

// singleFields decide where a link is and leads, so two values for one are an error.
var singleFields = []field{
	fieldURL, fieldCode, fieldPath, fieldDomain, fieldExpires, fieldMaxVisits, fieldStatus, fieldDisabled, fieldFallback,
}

// set gives an entry one of its values.
func (s *source) set(e *entry, m meaning, cell sheet.Cell) {
	if isNull(cell.Text) && !slices.Contains(wordFields, m.field) {
		cell = sheet.Cell{}
	}
	switch earlier := e.cells[m.field]; {
	case m.restriction != 0 && cell.Text != "" && len(e.restrictions) == maxRestrictions:
		e.err = errRecordTooLong.New()
	case m.restriction != 0 && cell.Text != "":
		e.restrictions = append(e.restrictions, restriction{m.restriction, m.name, cell})
	case m.restriction != 0:
	case m.field == "":
		s.ignored.add(m.name)
	case earlier.Text == "":
		e.cells[m.field] = cell
	case cell.Text == "" || cell.Text == earlier.Text:
	case slices.Contains(singleFields, m.field):
		e.err = errTwoValuesForField.New(m.name, m.field)
	case m.field == fieldHasPassword:
		s.set(e, meaning{name: m.name, restriction: needsPassword}, cell)
	default:
		s.ignored.add(m.name)
	}
}

// maxRestrictions bounds what one link can say of when it stops.
const maxRestrictions = 100

// nameList is the different names that a note is to list, up to a limit.
type nameList struct {
	names []string
	// more is set if some were left out.
	more bool
}

const (
	maxNames = 100
	maxName  = 200
)

func (l *nameList) add(name string) {
	if len(name) > maxName {
		name = fmt.Sprintf("%.50s", name)
	}
	switch {
	case slices.Contains(l.names, name):
	case len(l.names) == maxNames:
		l.more = true
	default:
		l.names = append(l.names, strings.Clone(name))
	}
}

func (l *nameList) String() string {
	var quoted []string
	for _, name := range l.names {
		quoted = append(quoted, strconv.Quote(name))
	}
	if l.more {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
