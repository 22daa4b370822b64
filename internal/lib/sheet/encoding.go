package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// charset is an encoding that files come in.
type charset struct {
	name string
	encoding.Encoding
	// mark is its byte-order mark.
	mark string
	// wide ones are turned into UTF-8 before they are split into cells. In paired
	// ones, a byte above 0x80 and the next make one character.
	wide, paired bool
}

var (
	utf8Set  = &charset{name: "utf-8", Encoding: encoding.Nop, mark: "\xef\xbb\xbf"}
	utf16LE  = &charset{name: "utf-16le", Encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), mark: "\xff\xfe", wide: true}
	utf16BE  = &charset{name: "utf-16be", Encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), mark: "\xfe\xff", wide: true}
	gbk      = &charset{name: "gbk", Encoding: simplifiedchinese.GB18030, paired: true}
	big5     = &charset{name: "big5", Encoding: traditionalchinese.Big5, paired: true}
	western  = &charset{name: "windows-1252", Encoding: charmap.Windows1252}
	charsets = []*charset{utf8Set, utf16LE, utf16BE, gbk, big5, western}

	otherNames = map[string]*charset{"utf16": utf16LE, "gb2312": gbk, "gb18030": gbk, "cp936": gbk, "cp950": big5, "cp1252": western, "latin1": western}
)

// Encodings returns the names that Options.Encoding takes.
func Encodings() (names []string) {
	for _, c := range charsets {
		names = append(names, c.name)
	}
	return names
}

const sampleSize = 256 << 10

// detect returns a file's encoding, and its byte-order mark if it has one.
func detect(f File, name string) (c *charset, mark string, err error) {
	if f.Size > MaxText {
		return nil, "", TooLarge()
	}
	head := make([]byte, min(f.Size, 4096))
	if _, err := io.ReadFull(f.reader(), head); err != nil {
		return nil, "", err
	}
	for _, marked := range charsets {
		if marked.mark != "" && bytes.HasPrefix(head, []byte(marked.mark)) {
			c, mark = marked, marked.mark
		}
	}
	if c == nil && name != "" {
		if c, err = named(name); err != nil {
			return nil, "", err
		}
	}
	if c == nil {
		c = wideWithoutMark(head)
	}
	if bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || (c == nil || !c.wide) && bytes.IndexByte(head, 0) >= 0 {
		return nil, "", errNotText.New()
	} else if c != nil && c != utf8Set {
		return c, mark, nil
	}
	s, err := surveyLines(f.reader())
	switch {
	case err != nil || s.bad == 0:
		return utf8Set, mark, err
	case c == utf8Set || s.good > s.bad:
		return nil, "", errLineNotUTF8.New(s.firstBad)
	}
	c, err = guess(s.sample)
	return c, "", err
}

func named(name string) (*charset, error) {
	plain := func(name string) string { return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) }
	if i := slices.IndexFunc(charsets, func(c *charset) bool { return plain(c.name) == plain(name) }); i >= 0 {
		return charsets[i], nil
	} else if c := otherNames[plain(name)]; c != nil {
		return c, nil
	}
	return nil, errUnknownEncoding.New(strings.Join(Encodings(), ", "))
}

// wideWithoutMark knows UTF-16 by the zero bytes of its ASCII characters.
func wideWithoutMark(head []byte) *charset {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > len(head)/8 && zeros[1] > 8*zeros[0]:
		return utf16LE
	case zeros[0] > len(head)/8 && zeros[0] > 8*zeros[1]:
		return utf16BE
	}
	return nil
}

// survey counts the lines beyond ASCII that are and are not valid UTF-8.
type survey struct {
	good, bad, firstBad int
	sample              []byte
}

func surveyLines(r io.Reader) (s survey, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxRow)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// Files with no line breaks, such as JSON, are cut at an ASCII byte.
		end := bytes.IndexByte(data, '\n')
		for i := len(data) - 1; end < 0 && i > 32<<10; i-- {
			if data[i] < '0' {
				end = i
			}
		}
		if end >= 0 {
			return end + 1, data[:end+1], nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	for number := 1; lines.Scan(); number += bytes.Count(lines.Bytes(), []byte("\n")) {
		line := lines.Bytes()
		if !slices.ContainsFunc(line, func(b byte) bool { return b >= utf8.RuneSelf }) {
			continue
		}
		if utf8.Valid(line) {
			s.good++
		} else if s.bad++; s.bad == 1 {
			s.firstBad = number
		}
		if len(s.sample) < sampleSize {
			s.sample = append(s.sample, line...)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return s, errRowTooLarge.New(maxRow >> 20)
	}
	return s, lines.Err()
}

// guess weighs how usual a sample's characters would be in each encoding. General detectors
// such as chardet are trained on prose, and misread lists of Chinese names.
func guess(sample []byte) (*charset, error) {
	type scored struct {
		*charset
		score float64
	}
	scores := []scored{
		// The first level of GB 2312, and the frequent characters of Big5.
		{gbk, pairScore(gbk, sample, func(lead, trail byte) bool {
			return trail >= 0xa1 && (lead >= 0xb0 && lead <= 0xd7 || lead == 0xa1 || lead == 0xa3)
		})},
		{big5, pairScore(big5, sample, func(lead, _ byte) bool { return lead == 0xa1 || lead >= 0xa4 && lead <= 0xc6 })},
		{western, westernScore(sample)},
	}
	slices.SortStableFunc(scores, func(a, b scored) int { return int(1000 * (b.score - a.score)) })
	if scores[0].score < 0.7 || scores[0].score-scores[1].score < 0.2 {
		return nil, errAmbiguousEncoding.New(scores[0].name, scores[1].name)
	}
	return scores[0].charset, nil
}

// headings are what a Chinese sheet is likely to call its URL column. One of
// them is hardly there by chance.
var headings = []string{"链接", "网址", "連結", "鏈接", "網址"}

func pairScore(c *charset, sample []byte, usual func(lead, trail byte) bool) float64 {
	decoded, err := c.NewDecoder().Bytes(sample)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return 0
	}
	var pairs, common float64
	for i := 0; i+1 < len(sample); i++ {
		if sample[i] > 0x80 {
			if pairs++; usual(sample[i], sample[i+1]) {
				common++
			}
			i++
		}
	}
	if slices.ContainsFunc(headings, func(h string) bool { return bytes.Contains(decoded, []byte(h)) }) {
		common += pairs
	}
	return common / max(pairs, 1)
}

// westernScore takes for usual an accented letter within a word, and a sign on
// its own. Chinese read this way is long runs of both.
func westernScore(sample []byte) float64 {
	var runs, usual float64
	isLetter := func(i int) bool { return i >= 0 && i < len(sample) && sample[i]|0x20 >= 'a' && sample[i]|0x20 <= 'z' }
	for i := 0; i < len(sample); i++ {
		start := i
		for i < len(sample) && sample[i] >= 0x80 {
			i++
		}
		run := sample[start:i]
		runs += float64(len(run))
		letters := !slices.ContainsFunc(run, func(b byte) bool { return b < 0xc0 })
		if len(run) == 1 || len(run) <= 3 && letters && (isLetter(start-1) || isLetter(i)) {
			usual += float64(len(run))
		}
	}
	return usual / max(runs, 1)
}

// Decode returns a text file as UTF-8, without its byte-order mark.
func Decode(f File, name string) (io.Reader, error) {
	c, mark, err := detect(f, name)
	if err != nil {
		return nil, err
	}
	return c.NewDecoder().Reader(io.NewSectionReader(f, int64(len(mark)), f.Size-int64(len(mark)))), nil
}
