package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// strictJSON refuses what encoding/json would pass over or quietly alter.
var strictJSON = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: decode}

// malformed starts the message of every body that is not JSON at all.
const malformed = "the body is not valid JSON: "

func decode(data []byte, into any) error {
	if !utf8.Valid(data) {
		return errors.New(malformed + "it is not UTF-8")
	}
	if halfCharacter(data) {
		return errors.New(malformed + `a \u escape holds half of a surrogate pair`)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
			return errors.New(malformed + "there is more after its end")
		}
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s must be %s, not %s", orBody(wrong.Field), kindName(wrong.Type), wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s%w", malformed, err)
	}
	if field := badTime(data); field != "" && !strings.Contains(err.Error(), "unknown field") {
		return fmt.Errorf("%s must be a time in RFC 3339, such as 2030-01-31T18:00:00Z", field)
	}
	return fmt.Errorf("%.200s", strings.TrimPrefix(err.Error(), "json: "))
}

// orBody returns the last name of a field's path, which also holds Go's names.
func orBody(path string) string {
	if path == "" {
		return "the value"
	}
	return path[strings.LastIndexByte(path, '.')+1:]
}

// timeMember matches the members that hold times, whose names end in "At" but for a rule's.
var timeMember = regexp.MustCompile(`"(\w{1,40}At|from|until)"\s*:\s*("[^"]*"|[^,}\s]+)`)

// badTime returns the first member whose time cannot be read, since
// encoding/json does not say which it was.
func badTime(data []byte) string {
	for _, member := range timeMember.FindAllSubmatch(data, -1) {
		var t time.Time
		isPrefix := bytes.Contains(member[2], []byte("://")) // replacePrefix has a "from" too
		if !isPrefix && t.UnmarshalJSON(member[2]) != nil {
			return string(member[1])
		}
	}
	return ""
}

// blamed matches the messages that name a field: those of decode, and huma's
// about a parameter. huma passes on only their text.
var blamed = regexp.MustCompile(`^(?:unknown field "([^"]{1,100})"|(\w+) must be |(?:query|path)\.([^:]{1,100}): )`)

// fieldIn returns the field that a message blames, or "".
func fieldIn(message string) string {
	match := blamed.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	return cmp.Or(match[1:]...)
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

// escapes matches a surrogate pair, else the start of a lone half, else any escape.
var escapes = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]|(\\u[dD][89a-fA-F])|\\.`)

func halfCharacter(data []byte) bool {
	if !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) {
		return false
	}
	for {
		match := escapes.FindSubmatchIndex(data)
		if match == nil || match[2] >= 0 {
			return match != nil
		}
		data = data[match[1]:]
	}
}
