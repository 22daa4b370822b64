package page

import (
	"testing"

	"duan/internal/lib/fault"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

func TestAFailingTemplateIsNotBlamedOnTheStore(t *testing.T) {
	rq := &View{State: new(form.State)}
	rq.Language = i18n.English
	if err := show(rq, "campaign", "campaigns", "not a campaign"); !fault.Is(err, fault.Internal) {
		t.Errorf("got %v, shown as %v", err, fault.Explain(err))
	}
}
