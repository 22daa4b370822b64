package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"duan/internal/service/abuse"
	"duan/internal/web/api"
)

type banCommands struct {
	Add    banAdd    `cmd:"" help:"Ban a host, a URL prefix, a code, a user, or a list of hosts."`
	List   banList   `cmd:"" help:"List the bans."`
	Remove banRemove `cmd:"" help:"Lift a ban, by its id or by what it names."`
}

// Banned is the flags that name what a ban applies to.
type Banned struct {
	Host   string `help:"A host, with its subdomains."`
	URL    string `name:"url" help:"The start of destinations."`
	Code   string `help:"A code, or a whole short URL."`
	Domain string `placeholder:"HOST" help:"The code's domain, if it is not the default."`
	User   string `help:"A user's name."`
}

func (b *Banned) query() url.Values {
	return url.Values{"host": {b.Host}, "url": {b.URL}, "code": {b.Code}, "domain": {b.Domain}, "user": {b.User}}
}

func countGiven(values ...string) int {
	return len(slices.DeleteFunc(values, func(v string) bool { return v == "" }))
}

var banTable = table[abuse.Ban]{[]string{"KIND", "BANNED", "CREATED", "ID", "NOTE"}, func(b abuse.Ban) []string {
	kind, value := b.Subject()
	return []string{kind, value, when(b.CreatedAt), b.ID, b.Note}
}}

type banAdd struct {
	Banned
	File string `placeholder:"FILE" help:"A list of hosts: one a line, or in hosts-file form."`
	Note string `help:"Why, for other admins."`
	Remote
}

func (c *banAdd) Run(ctx context.Context, console Console) error {
	if countGiven(c.Host, c.URL, c.Code, c.User, c.File) != 1 {
		return usagef("give exactly one of --host, --url, --code, --user and --file")
	}
	if c.File != "" {
		return c.addFile(ctx, console)
	}
	request := abuse.NewBan{Host: c.Host, URL: c.URL, Code: c.Code, Domain: c.Domain, User: c.User, Note: c.Note}
	ban, err := ask[abuse.Ban](ctx, &c.Remote, call{method: "POST", path: "/bans", body: request})
	if err != nil {
		return err
	}
	return banTable.show(console, &c.Remote, ban)
}

// hostsOf returns the hosts on one line of a list. A hosts file puts an address
// first, and begins with names for the machine itself, which are no bans.
func hostsOf(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return fields
	}
	if _, err := netip.ParseAddr(fields[0]); err != nil {
		// The server refuses this, where each word would ban a top-level domain.
		return []string{strings.Join(fields, " ")}
	}
	return slices.DeleteFunc(fields[1:], func(host string) bool {
		return !strings.Contains(host, ".") || host == "localhost.localdomain" || host == "0.0.0.0"
	})
}

// banCount is what became of a list.
type banCount struct {
	Banned  int `json:"banned"`
	Refused int `json:"refused"`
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
	var count banCount
	var batch api.BanBatch
	var numbers []int
	refuse := func(number int, why string) {
		count.Refused++
		fmt.Fprintf(console.Err, "line %d: %s\n", number, printable(why))
	}
	flush := func() error {
		answer, err := fetch[api.BanResults](ctx, client, call{method: "POST", path: "/bans/batch", body: batch})
		for i, result := range answer.Results[:min(len(answer.Results), len(numbers))] {
			if result.Error != nil {
				refuse(numbers[i], result.Error.Detail)
			} else {
				count.Banned++
			}
		}
		batch.Bans, numbers = batch.Bans[:0], numbers[:0]
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Split(scanAnyLines)
	for number := 1; lines.Scan(); number++ {
		for _, host := range hostsOf(lines.Text()) {
			if !strings.ContainsAny(strings.Trim(host, "."), ".:") {
				refuse(number, fmt.Sprintf("%.80q has no dot; to ban a whole top-level domain, use --host", host))
				continue
			}
			batch.Bans, numbers = append(batch.Bans, abuse.NewBan{Host: host, Note: c.Note}), append(numbers, number)
			if len(numbers) == abuse.MaxBanBatch {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if err := errors.Join(flush(), lines.Err()); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if count == (banCount{}) {
		return fmt.Errorf("%s names no host", c.File)
	}
	if c.JSON {
		err = console.printJSON(count)
	} else {
		_, err = fmt.Fprintf(console.Out, "Banned %s.\n", english.Plural(count.Banned, "host", ""))
	}
	if count.Refused > 0 {
		return fmt.Errorf("%s could not be banned", english.Plural(count.Refused, "host", ""))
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

type banList struct {
	Banned
	Paged
}

func (c *banList) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/bans", query: c.query()}, banTable,
		func(p abuse.BanPage) ([]abuse.Ban, string) { return p.Bans, p.Next })
}

type banRemove struct {
	ID string `arg:"" optional:"" help:"The ban's id, from duan ban list."`
	Banned
	Remote
}

func (c *banRemove) Run(ctx context.Context) error {
	if countGiven(c.ID, c.Host, c.URL, c.Code, c.User) != 1 {
		return usagef("give an id, or exactly one of --host, --url, --code and --user")
	}
	if c.ID == "" {
		page, err := ask[abuse.BanPage](ctx, &c.Remote, call{method: "GET", path: "/bans", query: c.query()})
		if err != nil {
			return err
		} else if len(page.Bans) == 0 {
			return errors.New("no ban names exactly that; `duan ban list` shows them")
		}
		c.ID = page.Bans[0].ID
	}
	return c.remove(ctx, "/bans", c.ID)
}
