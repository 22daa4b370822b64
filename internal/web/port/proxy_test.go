package port

import (
	"net/netip"
	"testing"
)

const (
	proxyV1 = "PROXY TCP4 203.0.113.7 192.0.2.1 4711 443\r\n"
	proxyV2 = "\r\n\r\n\x00\r\nQUIT\n\x21\x11\x00\x0c\xcb\x00\x71\x07\xc0\x00\x02\x01\x12\x67\x01\xbb"
	// healthCheck is what a balancer sends when it speaks for itself.
	healthCheck = "\r\n\r\n\x00\r\nQUIT\n\x20\x00\x00\x00"
)

func TestATrustedProxyNamesTheClient(t *testing.T) {
	trustLoopback := func(s *Server) { s.isProxy = netip.Addr.IsLoopback }
	eachWay(t, trustLoopback, func(r rig) {
		for header, client := range map[string]string{
			proxyV1: "203.0.113.7", proxyV2: "203.0.113.7", healthCheck: "127.0.0.1", "": "127.0.0.1",
		} {
			c := r.dialAfter(header)
			c.send(get("/quick/peer") + get("/peer"))
			c.want(client, client+":")
		}
	})
}

func TestAStrangerCannotNameAClient(t *testing.T) {
	trustOthers := func(s *Server) { s.isProxy = netip.Addr.IsPrivate }
	eachWay(t, trustOthers, func(r rig) {
		r.trust = nil
		c := r.dialAfter(proxyV1)
		c.send(get("/quick/peer"))
		if answer, _ := c.answers.ReadString('\n'); answer == "HTTP/1.1 200 OK\r\n" {
			r.t.Error("the request was answered")
		}
	})
}
