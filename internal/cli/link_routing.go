package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"duan/internal/link"
)

// maxJSONFile is well above what a link's settings take, however they are indented.
const maxJSONFile = 1 << 20

// routingFlags are the settings of link.Routing, as flags of both `duan shorten` and
// `duan edit`. Those left out are nil.
type routingFlags struct {
	Rules         *string `placeholder:"JSON" help:"Rules that send some visitors elsewhere: a JSON list, or a file that holds one. Empty for none."`
	FallbackURL   *string `name:"fallback-url" placeholder:"URL" help:"Where visitors go while the link is not yet started, expired or used up. Empty for none."`
	StartsAt      *string `aliases:"starts" placeholder:"WHEN" help:"When the link starts: a length such as 7d, a date (at its beginning), a time, or none."`
	OpenInBrowser *bool   `negatable:"" help:"In an app's built-in browser, explain how to open the link in the phone's own."`
	Card          *string `placeholder:"JSON" help:"What chats show of the link: JSON with a title, description and image, or a file that holds it. Empty for none."`
	ClickIDParam  *string `name:"click-id-param" placeholder:"NAME" help:"A parameter that carries the click's id to the shop. Empty for none."`
}

func (f *routingFlags) addTo(edit *link.Edit) (err error) {
	edit.FallbackURL = given(f.FallbackURL)
	edit.ClickIDParam = given(f.ClickIDParam)
	edit.OpenInBrowser = f.OpenInBrowser
	if edit.Rules, err = readJSONFlag[link.Rules](f.Rules); err != nil {
		return fmt.Errorf("--rules: %w", err)
	}
	// An empty condition would be left out of the request, where the server could not refuse it.
	if _, err := edit.Rules.Value.Clean(); err != nil {
		return fmt.Errorf("--rules: %w", err)
	}
	if edit.Card, err = readJSONFlag[link.Card](f.Card); err != nil {
		return fmt.Errorf("--card: %w", err)
	}
	if f.StartsAt == nil {
		return nil
	}
	startsAt, err := link.ParseStart(*f.StartsAt, time.Now())
	edit.StartsAt = link.Some(startsAt)
	return err
}

func (f *routingFlags) setIn(settings *link.Settings) error {
	var edit link.Edit
	err := f.addTo(&edit)
	settings.SetRouting(&edit)
	return err
}

// readJSONFlag reads a flag that holds JSON, or names a file that does, with or without
// an @ before it. Empty text gives the zero value.
func readJSONFlag[T any](flag *string) (value link.Optional[T], err error) {
	if flag == nil {
		return value, nil
	}
	text := strings.TrimSpace(*flag)
	if text == "" {
		return link.Optional[T]{Set: true}, nil
	}
	data := []byte(text)
	if text[0] != '[' && text[0] != '{' {
		if data, err = readTextFile(strings.TrimPrefix(text, "@")); err != nil {
			return value, err
		}
	}
	if !utf8.Valid(data) {
		return value, errors.New("it is not UTF-8; save it as that")
	}
	err = json.Unmarshal(data, &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return value, fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return value, fmt.Errorf("%q is not a time such as 2030-01-31T18:00:00+08:00", wrong.Value)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, fmt.Errorf("%s cannot be a JSON %s; docs/routing.md has examples", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return value, err
}

// readTextFile returns a small file without its byte order mark, and as UTF-8 if that
// marked it as UTF-16.
func readTextFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("it is neither JSON nor a file: %w", err)
	}
	defer file.Close()
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxJSONFile+1))
	if len(data) > maxJSONFile {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxJSONFile>>20)
	}
	return data, err
}

// printRoutes tells of the destinations that a link has besides its longURL.
func printRoutes(out io.Writer, view link.View) {
	for _, rule := range view.Rules {
		fmt.Fprintf(out, "The rule %q leads to %s\n", rule.Name, printable(rule.LongURL))
	}
	if view.FallbackURL != "" {
		fmt.Fprintf(out, "The fallback is %s\n", printable(view.FallbackURL))
	}
}
