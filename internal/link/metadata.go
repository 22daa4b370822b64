package link

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what callers attach to a link, in bytes.
const (
	MaxExternalID = 255
	MaxMetadata   = 2 << 10
)

// CleanExternalID trims a caller's id, and refuses one that is not a short line of text.
func CleanExternalID(id string) (string, error) {
	if len(strings.TrimSpace(id)) > MaxExternalID {
		return "", errExternalIDTooLong.New(MaxExternalID).In("externalID")
	}
	return CleanText("externalID", id, MaxExternalID)
}

// Metadata is texts by name, which duan keeps for the caller and does not interpret.
// A link's is replaced whole and never changed in place, since copies of the link share it.
type Metadata map[string]string

// Size returns the bytes of all names and texts.
func (m Metadata) Size() int {
	size := 0
	for name, text := range m {
		size += len(name) + len(text)
	}
	return size
}

// Clean returns the metadata as it is stored, which is nil if there is none.
func (m Metadata) Clean() (Metadata, error) {
	if len(m) == 0 {
		return nil, nil
	}
	if m.Size() > MaxMetadata {
		return nil, errMetadataTooLarge.New(MaxMetadata).In("metadata")
	}
	for name, text := range m {
		if !utf8.ValidString(name) || !utf8.ValidString(text) {
			return nil, errTextNotUTF8.New("metadata").In("metadata")
		}
		if name == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, breaksName) {
			return nil, errBadMetadataName.New(name).In("metadata")
		}
		if strings.ContainsFunc(text, unicode.IsControl) {
			return nil, errTextHasControl.New("metadata").In("metadata")
		}
	}
	return m, nil
}

// breaksName reports whether a name with r could not be written as NAME=TEXT on one line.
func breaksName(r rune) bool { return r == '=' || unicode.IsControl(r) }

// ParseMetadata reads entries of the form NAME=TEXT, and skips blank ones.
func ParseMetadata(entries []string) (Metadata, error) {
	parsed := Metadata{}
	for _, entry := range entries {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		name, text, found := strings.Cut(entry, "=")
		if !found {
			return nil, errBadMetadataEntry.New(entry).In("metadata")
		}
		name = strings.TrimSpace(name)
		if _, repeated := parsed[name]; repeated {
			return nil, errMetadataNameRepeated.New(name).In("metadata")
		}
		parsed[name] = text
	}
	return parsed.Clean()
}

// Entries is the reverse of ParseMetadata, in the order of the names.
func (m Metadata) Entries() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		entries = append(entries, name+"="+m[name])
	}
	return entries
}
