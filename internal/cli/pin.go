package cli

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
)

var errOtherCertificate = errors.New("its certificate is not the one in")

// pinned accepts only the certificate in a file. A local server's certificate
// names its public host and not 127.0.0.1, so the usual checks cannot pass, and
// having that very certificate's key proves more than they would.
func pinned(certFile string) (*tls.Config, error) {
	data, err := os.ReadFile(certFile)
	if err != nil {
		return nil, fmt.Errorf("reading the local server's certificate: %w", err)
	}
	return &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection takes its place
		VerifyConnection: func(state tls.ConnectionState) error {
			for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
				if bytes.Equal(block.Bytes, state.PeerCertificates[0].Raw) {
					return nil
				}
			}
			return fmt.Errorf("%w %s; does that file match the key?", errOtherCertificate, certFile)
		},
	}, nil
}
