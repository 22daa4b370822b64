package importer

import (
	"testing"
)

func TestAStatusIsReadUnderItsChineseHeadings(t *testing.T) {
	for _, heading := range []string{"状态", "狀態"} {
		for status, disabled := range map[string]bool{"正常": false, "已禁用": true} {
			r := load(t, "code,url,"+heading+"\na,"+target+","+status).only(t)
			if r.Disabled != disabled {
				t.Errorf("with %s under %s, the record is %+v", status, heading, r)
			}
		}
	}
}

func TestAStateStopsALinkOnlyIfItSaysSo(t *testing.T) {
	for state, disabled := range map[string]bool{"Ohio": false, "active": false, "Disabled": true, "expired": true} {
		if r := load(t, "code,url,state\na,"+target+","+state).only(t); r.Disabled != disabled {
			t.Errorf("with the state %s, the record is %+v", state, r)
		}
	}
}
