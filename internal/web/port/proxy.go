package port

import (
	"bufio"
	"errors"
	"net"

	"github.com/pires/go-proxyproto"
)

// readProxyHeader takes the client's address from a header of the PROXY protocol, if the peer
// may send one. The header is optional, so that health checks and local commands work too.
func (c *conn) readProxyHeader() error {
	if c.server.isProxy == nil || !c.server.isProxy(c.exchange.Peer) {
		return nil
	}
	in := bufio.NewReaderSize(c.socket, inputSize)
	header, err := proxyproto.Read(in)
	if err != nil && !errors.Is(err, proxyproto.ErrNoProxyProtocol) {
		return err
	}
	if err == nil && header.Command.IsProxy() {
		if client, _, isTCP := header.TCPAddrs(); isTCP {
			c.remote = client
			c.exchange.Peer = client.AddrPort().Addr().Unmap()
		}
	}

	c.early, _ = in.Peek(in.Buffered())
	if c.server.tls == nil {
		// Plain requests are read from the socket itself, and not through c.Read.
		c.in.add(copy(c.in.room(), c.early))
		c.early = nil
	}
	return nil
}

// RemoteAddr tells net/http of the client, in place of the proxy.
func (c *conn) RemoteAddr() net.Addr {
	if c.remote != nil {
		return c.remote
	}
	return c.socket.RemoteAddr()
}
