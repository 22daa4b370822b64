package qrcodes

import (
	"strings"
	"testing"

	"duan/internal/lib/qr"
	"duan/internal/store"
)

func TestEachCodeGetsASafeNameOfItsOwn(t *testing.T) {
	set := Set{style: Style{Format: qr.PNG}}
	for _, l := range [][3]string{
		{"k1", "1001", "sms"}, {"k2", "1002", "sms"}, {"k3", "1002", "mail"}, {"k4", "7", ""}, {"k5", "7", ""},
		{"k6", "../a", ""}, {"k7", "CON", ""}, {"ab", "", ""}, {"AB", "row:x", ""},
	} {
		row := new(store.Row)
		row.Code, row.ExternalID, row.Channel = l[0], l[1], l[2]
		set.codes = append(set.codes, code{names: namesOf(row)})
	}
	const want = "1001.png 1002-sms.png 1002-mail.png 7-k4.png 7-k5.png _.._a.png _CON.png ab.png AB (2).png"
	if got := strings.Join(set.fileNames(), " "); got != want {
		t.Errorf("the names are %s", got)
	}
}
