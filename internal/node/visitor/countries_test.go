package visitor

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

// openWith opens a database that has one text field for 192.0.2.0/24.
func openWith(t *testing.T, field, value mmdbtype.String) (*Classifier, error) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test", IncludeReservedNetworks: true})
	check(err)
	_, network, _ := net.ParseCIDR("192.0.2.0/24")
	check(tree.Insert(network, mmdbtype.Map{field: value}))
	var data bytes.Buffer
	_, err = tree.WriteTo(&data)
	check(err)
	path := filepath.Join(t.TempDir(), "test.mmdb")
	check(os.WriteFile(path, data.Bytes(), 0o600))
	return NewClassifier(path)
}

func TestACountryCodeMayBeTextAndAFileWithNoneIsRefused(t *testing.T) {
	c, err := openWith(t, "country", "TW")
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Country(&Clues{Address: netip.MustParseAddr("192.0.2.1")}); got != "TW" {
		t.Errorf("the country is %s", got)
	}
	if _, err := openWith(t, "asn", "AS64496"); err == nil {
		t.Error("a file with no countries was taken")
	}
}
