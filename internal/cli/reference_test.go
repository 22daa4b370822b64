package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

const generatedMark = "<!-- The rest is generated: go test ./internal/cli -update -->\n"

func model(t *testing.T) *kong.Application {
	t.Helper()
	parser, err := newParser(Console{}, new(commands))
	if err != nil {
		t.Fatal(err)
	}
	return parser.Model
}

func settingsReference(serve *kong.Node) string {
	var text strings.Builder
	group := ""
	for _, f := range serve.Flags {
		if f.Group == nil {
			continue
		}
		if f.Group.Title != group {
			group = f.Group.Title
			fmt.Fprintf(&text, "\n## %s\n\n| Flag | Default | Meaning |\n|---|---|---|\n", group)
		}
		value := ""
		if f.Default != "" {
			value = "`" + f.Default + "`"
		}
		fmt.Fprintf(&text, "| `--%s` | %s | %s |\n", f.Name, value, f.Help)
	}
	return text.String()
}

func TestSettingsReferenceMatchesTheFlags(t *testing.T) {
	const file = "../../docs/settings.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), generatedMark)
	want := head + generatedMark + settingsReference(model(t).Children[0])
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Fatal("docs/settings.md is out of date; run: go test ./internal/cli -update")
	}
}
