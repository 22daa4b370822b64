package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

const slowClients = 10_000

// unfinished is what slow clients send: nothing, most of a long head, or most of a form.
var unfinished = []string{
	"",
	"GET /slow HTTP/1.1\r\nHost: a\r\nPadding: " + strings.Repeat("a", 60_000),
	"POST /slow HTTP/1.1\r\nHost: a\r\nContent-Length: 8000\r\n\r\npassword=",
}

// slowClientsTarget gives the server's peak memory once it has cut them all off.
func slowClientsTarget(ctx context.Context, r rig) (found report, err error) {
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	conns := make([]net.Conn, slowClients)
	for i := range conns {
		if conns[i], err = new(net.Dialer).DialContext(ctx, "tcp", d.addresses[i%len(d.addresses)]); err != nil {
			return found, err
		}
		defer conns[i].Close()
		if err := conns[i].SetDeadline(time.Now().Add(2 * patience)); err != nil {
			return found, err
		}
		if _, err := io.WriteString(conns[i], unfinished[i%len(unfinished)]); err != nil {
			return found, err
		}
	}
	for _, conn := range conns {
		if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
			return found, errors.New("a slow client was not cut off")
		}
	}
	peak, err := d.PeakMemory()
	found.headline = fmt.Sprintf("%.0f MB", megabytes(peak))
	found.note("Peak memory: %s.", found.headline)
	return found, err
}
