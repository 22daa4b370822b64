package importer

import (
	"slices"
	"strings"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
)

// meaning is what a column or member of a file to import says: a field, a
// restriction, or nothing.
type meaning struct {
	name        string
	field       layout.Field
	restriction restrictionKind
}

func (m meaning) isKnown() bool { return m.field != "" || m.restriction != 0 }

// source is what the readers of all formats share, and what they find out about
// a file apart from its links.
type source struct {
	// unwanted has the keys of the names that the user has asked to ignore.
	unwanted []string
	meanings map[string]meaning
	ignored  files.NameList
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
		s.unwanted = append(s.unwanted, parse.HeadingKey(name))
	}
	return s
}

func (s *source) meaningOf(name string) meaning {
	m, known := s.meanings[name]
	if known || len(name) > files.MaxName {
		m.name = name
		return m
	}
	m.name = name
	if key := parse.HeadingKey(name); !slices.Contains(s.unwanted, key) {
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

// wordFields can hold the word "null" and mean it.
var wordFields = []layout.Field{
	fieldCode, fieldPath, layout.Title, fieldDescription, layout.Tags, layout.Channel, fieldOwner, fieldCampaign, layout.ExternalID,
	fieldTeam, fieldMaker,
}

// jsonFields have parts, and are read from their JSON.
var jsonFields = []layout.Field{
	fieldMetadata, fieldRules, fieldCard, fieldShlinkRules, fieldShlinkDevices, fieldDubGeo, fieldDubTest,
}

// singleFields decide where a link is and leads, so two values for one are an error.
var singleFields = []layout.Field{
	layout.URL, fieldCode, fieldPath, fieldDomain, layout.Expires, fieldMaxVisits, fieldStatus, fieldDisabled, fieldFallback,
}

// set gives a sourceLink one of its values.
func (s *source) set(e *sourceLink, m meaning, cell sheet.Cell) {
	if parse.IsNull(cell.Text) && !slices.Contains(wordFields, m.field) {
		cell = sheet.Cell{}
	}
	switch earlier := e.cells[m.field]; {
	case m.restriction != 0 && cell.Text != "" && len(e.restrictions) == maxRestrictions:
		e.err = errRecordTooLong.New()
	case m.restriction != 0 && cell.Text != "":
		e.restrictions = append(e.restrictions, restriction{m.restriction, m.name, cell})
	case m.restriction != 0:
	case m.field == "":
		s.ignored.Add(m.name)
	case earlier.Text == "":
		e.cells[m.field] = cell
	case cell.Text == "" || cell.Text == earlier.Text:
	case slices.Contains(singleFields, m.field):
		e.err = errTwoValuesForField.New(m.name, m.field)
	case m.field == fieldHasPassword:
		s.set(e, meaning{name: m.name, restriction: needsPassword}, cell)
	default:
		s.ignored.Add(m.name)
	}
}

// maxRestrictions bounds what one link can say of when it stops.
const maxRestrictions = 100
