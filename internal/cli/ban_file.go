package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"duan/internal/service/abuse"
	"duan/internal/web/api"
)

var (
	// comment starts a line or follows a space, since host##selector is a rule that
	// hides part of a page. Adblock lists also have [a title] and ! comments.
	comment = regexp.MustCompile(`(^|\s)#.*|^\s*(!|\[(?i:adblock|adguard|ublock)).*`)
	webURL  = regexp.MustCompile(`^(?i)https?://\S+$`)
	// wholeHostRule is the one rule of an Adblock list that blocks a host and no less.
	wholeHostRule = regexp.MustCompile(`^\|\|([^#|^$*/@]+)\^\|?$`)
)

// hostsOf returns the hosts on one line of a list. A hosts file puts an address
// first, and begins with names for the machine itself, which are no bans.
func hostsOf(line string) []string {
	fields := strings.Fields(comment.ReplaceAllString(line, ""))
	if len(fields) == 1 {
		return []string{wholeHostRule.ReplaceAllString(fields[0], "$1")}
	}
	if len(fields) == 0 {
		return nil
	}
	if _, err := netip.ParseAddr(fields[0]); err != nil {
		// The server refuses this, where each word would ban a top-level domain.
		return []string{strings.Join(fields, " ")}
	}
	return slices.DeleteFunc(fields[1:], func(host string) bool {
		return !strings.Contains(host, ".") || host == "localhost.localdomain" || host == "0.0.0.0"
	})
}

// checkListedHost refuses what would ban more than the list meant.
func checkListedHost(host string) error {
	if strings.ContainsAny(host, "#|^$@") {
		return fmt.Errorf("%.80q is a rule that does not block a whole host; only ||host^ does", host)
	}
	if !strings.ContainsAny(strings.Trim(host, "*."), ".:") {
		return fmt.Errorf("%.80q has no dot; to ban a whole top-level domain, use --host", host)
	}
	return nil
}

// banOf returns the ban for one word of a list: a URL, as in a list of phishing pages, or else a host.
func banOf(word string) (abuse.NewBan, error) {
	if webURL.MatchString(word) {
		return abuse.NewBan{URL: word}, nil
	}
	return abuse.NewBan{Host: word}, checkListedHost(word)
}

// banCount is what became of a list.
type banCount struct {
	Banned  int `json:"banned"`
	Refused int `json:"refused"`
}

// banLoader sends the hosts and URLs of a list in batches.
type banLoader struct {
	client  *client
	console Console
	note    string

	batch api.BanBatch
	// lines has the line's number for each ban of the batch.
	lines []int
	// banned is by the ban's id, which is the same however a host is spelled.
	banned  map[string]bool
	refused int
	hasURLs bool
}

func (l *banLoader) refuse(line int, why string) {
	l.refused++
	fmt.Fprintf(l.console.Err, "line %d: %s\n", line, printable(why))
}

func (l *banLoader) add(ctx context.Context, line int, word string) error {
	ban, err := banOf(word)
	if err != nil {
		l.refuse(line, err.Error())
		return nil
	}
	ban.Note = l.note
	l.hasURLs = l.hasURLs || ban.URL != ""
	l.batch.Bans = append(l.batch.Bans, ban)
	l.lines = append(l.lines, line)
	if len(l.lines) < abuse.MaxBanBatch {
		return nil
	}
	return l.flush(ctx)
}

func (l *banLoader) flush(ctx context.Context) error {
	if len(l.lines) == 0 {
		return nil
	}
	answer, err := fetch[api.BanResults](ctx, l.client, call{method: "POST", path: "/bans/batch", body: l.batch})
	if err := l.client.oneEach(len(l.lines), len(answer.Results), err); err != nil {
		return err
	}
	for i, result := range answer.Results {
		if result.Error != nil {
			l.refuse(l.lines[i], result.Error.Detail)
		} else if result.Ban != nil {
			l.banned[result.Ban.ID] = true
		}
	}
	l.batch.Bans = l.batch.Bans[:0]
	l.lines = l.lines[:0]
	return nil
}

func (c *banAdd) addFile(ctx context.Context, console Console) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	loader := &banLoader{client: client, console: console, note: c.Note, banned: make(map[string]bool)}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Split(scanAnyLines)
	for number := 1; lines.Scan(); number++ {
		if strings.Contains(lines.Text(), "\x00") {
			return fmt.Errorf("%s is not a text file; save the hosts as text in UTF-8, one a line", c.File)
		}
		for _, host := range hostsOf(lines.Text()) {
			if err := loader.add(ctx, number, host); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(loader.flush(ctx), lines.Err()); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	count := banCount{Banned: len(loader.banned), Refused: loader.refused}
	if count == (banCount{}) {
		return fmt.Errorf("%s names no host", c.File)
	}
	one, many := "host", "hosts"
	if loader.hasURLs {
		one, many = "address", "addresses"
	}
	if c.JSON {
		err = console.printJSON(count)
	} else {
		_, err = fmt.Fprintf(console.Out, "Banned %s.\n", english.Plural(count.Banned, one, many))
	}
	if count.Refused > 0 {
		return fmt.Errorf("%s could not be banned", english.Plural(count.Refused, one, many))
	}
	return err
}

// scanAnyLines is bufio.ScanLines that also ends a line at a lone carriage return.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := slices.IndexFunc(data, func(b byte) bool { return b == '\r' || b == '\n' })
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
