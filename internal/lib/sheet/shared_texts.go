package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sharedTexts are the texts that a workbook's cells refer to by number. They lie end to end in a file.
type sharedTexts struct {
	file *scratchFile
	ends []int64
}

// span returns where in the file a text is.
func (t *sharedTexts) span(index int) (start, end int64) {
	if index > 0 {
		start = t.ends[index-1]
	}
	return start, t.ends[index]
}

func (w *workbook) readSharedTexts() error {
	texts := &w.texts
	var start, size int64
	err := walk(w.find(textsPart), func(n *node) error {
		if element, isStart := n.token.(xml.StartElement); isStart && element.Name.Local == "si" {
			if !n.at("si") {
				return errors.New("a shared text is out of place")
			}
			start = n.offset
			texts.ends = append(texts.ends, size)
			return w.memory.take(sharedTextCost)
		}
		if len(n.path) < 2 || n.path[1] != "si" {
			return nil
		}
		if n.offset-start > maxToken {
			return errCellTooLarge.New(maxToken >> 20)
		}
		if text, isText := n.token.(xml.CharData); isText && isShown(n.path[2:]) {
			_, _ = texts.file.Write(text) // Flush returns any error
			size += int64(len(text))
			texts.ends[len(texts.ends)-1] = size
		}
		return nil
	})
	return errors.Join(err, texts.file.Flush())
}

// isShown reports whether a path within a text leads to its characters, and not to a hint on how to say them.
func isShown(path []string) bool {
	return slices.Equal(path, []string{"t"}) || slices.Equal(path, []string{"r", "t"})
}

const (
	textPageSize = 4 << 10
	textPages    = 64
)

// textReader keeps the pages that it has lately read. A sheet's texts mostly
// come in the file's order, or are repeated.
type textReader struct {
	*sharedTexts
	pages [textPages]textPage
}

type textPage struct {
	start int64
	data  []byte
}

func (r *textReader) text(index int) (string, error) {
	at, end := r.span(index)
	var text strings.Builder
	text.Grow(int(end - at))
	for at < end {
		data, err := r.from(at)
		if err != nil {
			return "", err
		}
		data = data[:min(int64(len(data)), end-at)]
		text.Write(data)
		at += int64(len(data))
	}
	return text.String(), nil
}

// from returns the bytes from an offset to the end of its page.
func (r *textReader) from(offset int64) ([]byte, error) {
	page := &r.pages[offset/textPageSize%textPages]
	start := offset - offset%textPageSize
	if page.data == nil || page.start != start {
		data := slices.Grow(page.data[:0], textPageSize)[:textPageSize]
		n, err := r.file.file.ReadAt(data, start)
		if err != nil && (!errors.Is(err, io.EOF) || start+int64(n) <= offset) {
			return nil, err
		}
		*page = textPage{start: start, data: data[:n]}
	}
	return page.data[offset-start:], nil
}

// characterCode is how a workbook writes a character that XML cannot hold.
var characterCode = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return characterCode.ReplaceAllStringFunc(text, func(code string) string {
		character, _ := strconv.Unquote(`"\u` + code[2:6] + `"`) // half of a pair gives nothing
		return character
	})
}
