package httpx

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

// connect returns the two ends of a new connection through g.
func connect(t *testing.T, g *Gate) (client, accepted net.Conn) {
	t.Helper()
	client, err := net.Dial("tcp", g.Addr().String())
	if err == nil {
		accepted, err = g.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), accepted.Close() })
	return client, accepted
}

func openGate(t *testing.T, limit int) *Gate {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := NewGate(listener, limit)
	t.Cleanup(g.Stop)
	return g
}

func TestAFullPortDropsItsQuietestConnection(t *testing.T) {
	g := openGate(t, 2)
	_, busy := connect(t, g)
	idle, _ := connect(t, g)
	g.sweep(time.Now())
	if _, err := busy.Write([]byte("x")); err != nil {
		t.Fatal(err)
	}
	connect(t, g)
	_ = idle.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := idle.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the idle client read %v, want the end of its connection", err)
	}
	if _, err := busy.Write([]byte("x")); err != nil {
		t.Errorf("the busy connection was dropped: %v", err)
	}
}

func TestADeadlineEndsAReadAndCanBeLifted(t *testing.T) {
	client, accepted := connect(t, openGate(t, 2))
	for _, deadline := range []time.Time{time.Now().Add(time.Millisecond), time.Unix(1, 0)} {
		_ = accepted.SetReadDeadline(deadline)
		if _, err := accepted.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("with the deadline %v, a read gave %v", deadline, err)
		}
		_ = accepted.SetReadDeadline(time.Time{})
		_, _ = client.Write([]byte("x"))
		if _, err := accepted.Read(make([]byte, 1)); err != nil {
			t.Fatalf("with the deadline lifted, a read gave %v", err)
		}
	}
}
