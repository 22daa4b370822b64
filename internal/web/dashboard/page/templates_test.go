package page

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

// Without its hidden fields, a form would act again on a double click, and in another team than it was shown in.
func TestEveryPostedFormOfAPageHasItsHiddenFields(t *testing.T) {
	posted := regexp.MustCompile(`<form\s[^>]*method="post"[^>]*>(\{\{\$\.HiddenFields\}\})?`)
	names, _ := fs.Glob(files, "templates/*.html")
	forms := 0
	for _, name := range names {
		text, _ := files.ReadFile(name)
		for _, match := range posted.FindAllStringSubmatch(string(text), -1) {
			forms++
			// The layout's own forms only choose what the browser shows.
			if match[1] == "" && !strings.Contains(match[0], "enctype") && name != "templates/layout.html" {
				t.Errorf("%s: %s", name, match[0])
			}
		}
	}
	if forms == 0 {
		t.Error("no form was found")
	}
}
