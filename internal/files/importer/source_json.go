package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"duan/internal/files/layout"
	"duan/internal/lib/sheet"
)

const (
	// maxJSONLine is far above what one link can take.
	maxJSONLine = 1 << 20
	maxDepth    = 8
)

// containers are the keys under which YOURLS, Kutt and Shlink put their links.
var containers = regexp.MustCompile(`^(links|data|shortUrls|link_\d+)$`)

var errStop = errors.New("the caller has had enough")

// jsonReader finds the links in JSON of any of the known shapes.
type jsonReader struct {
	*source
	row int
	// rowsOnPages is the row at which the last page ended.
	rowsOnPages int
	// known is set once something has been seen that has a destination.
	known bool
	yield func(*sourceLink, error) bool
}

// readJSON takes JSON Lines a line at a time, so that a bad line fails alone.
func (s *source) readJSON(in *bufio.Reader, yield func(*sourceLink, error) bool) {
	r := &jsonReader{source: s, yield: yield}
	head, _ := in.Peek(maxJSONLine)
	first, rest, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	var err error
	if json.Valid(first) && len(rest) > 0 && isOneLink(first) {
		err = r.lines(in)
	} else {
		bounded := &valueLimit{in: in}
		bounded.decoder = json.NewDecoder(bounded)
		err = r.values(bounded.decoder)
	}
	if err == nil && !r.known && r.row > 0 {
		yield(nil, errUnknownJSON.New())
	} else if err != nil && !errors.Is(err, errStop) {
		yield(nil, errJSONDamaged.New(r.row, err.Error()))
	}
}

// isOneLink tells a line that is a link from one that may be a page of links.
func isOneLink(line []byte) bool {
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	isFlat := !has(`":[{`) && !has(`":{`)
	isOwnExport := bytes.HasPrefix(line, []byte(`{"code":`)) && has(`"exactCase":`)
	return isFlat || isOwnExport
}

// valueLimit keeps a decoder from holding a whole file that is one value.
type valueLimit struct {
	in      io.Reader
	decoder *json.Decoder
	read    int64
}

func (l *valueLimit) Read(data []byte) (int, error) {
	if l.read-l.decoder.InputOffset() > maxJSONLine {
		return 0, errors.New("one value is longer than 1 MiB")
	}
	n, err := l.in.Read(data)
	l.read += int64(n)
	return n, err
}

func (r *jsonReader) lines(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxJSONLine)
	for number := 1; lines.Scan(); number++ {
		var err error
		if r.row = number - 1; json.Valid(lines.Bytes()) {
			err = r.values(json.NewDecoder(bytes.NewReader(lines.Bytes())))
		} else if len(bytes.TrimSpace(lines.Bytes())) > 0 {
			err = r.emit(&sourceLink{err: errLineNotJSON.New()})
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func (r *jsonReader) values(d *json.Decoder) error {
	for d.More() {
		if err := r.value(d, 0, true); err != nil {
			return err
		}
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return errors.Join(err, errors.New("there is more after its end"))
	}
	return nil
}

// value reads a link, or something that holds links. An item stands where a link
// should, so it is reported if it is neither.
func (r *jsonReader) value(d *json.Decoder, depth int, item bool) error {
	open, err := d.Token()
	if depth > maxDepth {
		return errors.New("it is nested too deeply")
	} else if _, compound := open.(json.Delim); err != nil || !compound && !item {
		return err
	} else if !compound {
		return r.emit(&sourceLink{err: errJSONNotALink.New()})
	}
	e, holder := &sourceLink{cells: make(map[layout.Field]sheet.Cell)}, open == json.Delim('[')
	var object jsonObject
	for d.More() && err == nil {
		var key string
		if open == json.Delim('{') {
			token, err := d.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if open == json.Delim('[') || containers.MatchString(key) {
			holder, err = true, r.value(d, depth+1, open == json.Delim('['))
		} else {
			err = r.member(d, key, e, &object)
		}
	}
	if err == nil {
		_, err = d.Token()
	}
	_, isLink := e.cells[layout.URL]
	r.known = r.known || isLink
	if err != nil {
		return err
	}
	if !isLink && (holder || !item && len(e.cells) == 0) {
		r.countPage(&object)
		return nil
	}
	for _, name := range object.ignored.Names {
		r.ignored.Add(name)
	}
	e.fromShlink = object.fromShlink
	return r.emit(e)
}

func (r *jsonReader) emit(e *sourceLink) error {
	r.row++
	if e.row = r.row; !r.yield(e, nil) {
		return errStop
	}
	return nil
}
