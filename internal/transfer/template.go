package transfer

import (
	"net/url"
	"regexp"
	"strings"

	"duan/internal/transfer/sheet"
)

// template builds a URL from a row's cells.
type template struct {
	// texts is what stands before, between and after the places.
	texts, names []string
	columns      []int
}

var templatePlace = regexp.MustCompile(`\{[^{}]+\}`)

func parseTemplate(text string) (*template, error) {
	t := &template{texts: templatePlace.Split(text, -1)}
	for _, place := range templatePlace.FindAllString(text, -1) {
		t.names = append(t.names, strings.Trim(place, "{}"))
	}
	if len(t.names) == 0 || strings.ContainsAny(strings.Join(t.texts, ""), "{}") || t.texts[0] == "" {
		return nil, sheet.Errorf("--template must be a URL with columns named in braces, such as https://shop.example.com/o?id={order}")
	}
	return t, nil
}

func (t *template) fill(row *sheet.Row) (string, error) {
	built := t.texts[0]
	for i, column := range t.columns {
		switch value := row.Cell(column).Text; {
		case value == "":
			return "", sheet.Errorf("%s is empty, and the template needs it", t.names[i])
		case sheet.Rounded(value):
			return "", sheet.Errorf("%s is %s, a number that a spreadsheet has rounded; format the column as text and enter it again", t.names[i], value)
		case strings.Trim(value, ".") == "" && !strings.Contains(built, "?"):
			return "", sheet.Errorf("%s is only dots, which a browser would take for a step in the path", t.names[i])
		default:
			// A space as %20 is right in a path and in a query alike.
			built += strings.ReplaceAll(url.QueryEscape(value), "+", "%20") + t.texts[i+1]
		}
	}
	return built, nil
}
