// Package sitefiles holds the small files that phones and apps ask a domain for, such
// as .well-known/assetlinks.json. They are read once, so no request reaches the disk.
package sitefiles

import (
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"duan/internal/link"
)

// File is served as it is. Do not change its Body.
type File struct {
	ContentType string
	Body        []byte
}

// Files never changes once it is loaded. Its zero value has no files.
type Files struct {
	byName map[string]*File
	// folded has each name as link.Fold gives it.
	folded map[string]bool
}

// Find returns the file at a decoded path, less its first slash, or nil.
func (f Files) Find(name string) *File {
	if len(f.byName) == 0 {
		return nil
	}
	return f.byName[norm.NFC.String(name)]
}

// Takes reports whether a file has a code as its name, in any case. A new link with it would hide the file.
func (f Files) Takes(code string) bool { return len(f.folded) > 0 && f.folded[link.Fold(code)] }

// Names returns the files' paths, in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f.byName)) }

const (
	jsonType = "application/json"
	// appleFile is JSON, though its name does not say so.
	appleFile = "apple-app-site-association"
)

// contentTypes stands in for package mime, whose answers differ from one machine to the next.
var contentTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".htm":         "text/html; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".ico":         "image/x-icon",
	".json":        jsonType,
	".svg":         "image/svg+xml",
	".txt":         "text/plain; charset=utf-8",
	".webmanifest": "application/manifest+json",
	".xml":         "application/xml",
}

func contentType(name string, body []byte) string {
	if path.Base(name) == appleFile {
		return jsonType
	}
	if known, found := contentTypes[strings.ToLower(path.Ext(name))]; found {
		return known
	}
	return http.DetectContentType(body)
}
