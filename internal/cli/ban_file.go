package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"duan/internal/service/abuse"
	"duan/internal/web/api"
)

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
