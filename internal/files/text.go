package files

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"duan/internal/lib/sheet"
)

var sqlStart = regexp.MustCompile(`(?i)^(--|/\*|# |(create|insert|replace|drop|set|lock|start|use) .*[;(\r\n])`)

// HeadOf returns a file's start without zero bytes and marks, so that it reads
// alike in every encoding.
func HeadOf(file sheet.File) []byte {
	raw := make([]byte, 64<<10)
	n, _ := file.ReadAt(raw, 0)
	return bytes.TrimLeft(bytes.ReplaceAll(raw[:n], []byte{0}, nil), "\xef\xbb\xbf\xff\xfe\ufeff \t\r\n")
}

var sqlTable = regexp.MustCompile(`(?i)CREATE TABLE|(INSERT|REPLACE)\b.* INTO `)

// IsDump reports whether the HeadOf a file is that of a SQL dump.
func IsDump(head []byte) bool { return sqlStart.Match(head) && sqlTable.Match(head) }

// PreviewLetters is how much of a cell is shown to its user.
const PreviewLetters = 100

// Abridged returns a copy of a text's start, which does not keep its row in memory.
func Abridged(text string, letters int) string {
	for at := range text {
		if letters == 0 {
			return text[:at] + "…"
		}
		letters--
	}
	return strings.Clone(text)
}

// NameList is the different names that a note is to list, up to a limit.
type NameList struct {
	Names []string
	// More is set if some were left out.
	More bool
}

// The most names in a list, and the bytes of one that is shown whole.
const (
	maxNames = 100
	MaxName  = 200
)

// Add lists a name, unless it is there already.
func (l *NameList) Add(name string) {
	if len(name) > MaxName {
		name = fmt.Sprintf("%.50s", name)
	}
	switch {
	case slices.Contains(l.Names, name):
	case len(l.Names) == maxNames:
		l.More = true
	default:
		l.Names = append(l.Names, strings.Clone(name))
	}
}

func (l *NameList) String() string {
	var quoted []string
	for _, name := range l.Names {
		quoted = append(quoted, strconv.Quote(name))
	}
	if l.More {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
