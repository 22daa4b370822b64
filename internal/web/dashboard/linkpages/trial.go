package linkpages

import (
	"cmp"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/links"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// TrialChoices returns the lists from which a trial's visitor is chosen.
func (rq *request) TrialChoices() []form.Field {
	return []form.Field{
		rq.Choice("try.device", i18n.Message("Device"), link.Devices...),
		rq.Choice("try.system", i18n.Message("System"), link.Systems...),
		rq.Choice("try.browser", i18n.Message("Browser"), link.Browsers...),
	}
}

// runTrial tries the visit that the form describes. If that fails, it returns nil and the page shows why.
func (rq *request) runTrial(try func(link.Facts) (links.Trial, error)) *links.Trial {
	facts, err := rq.readFacts()
	if err != nil {
		rq.Fail(err)
		return nil
	}
	trial, err := try(facts)
	if err != nil {
		rq.Fail(err)
		return nil
	}
	return &trial
}

func (rq *request) readFacts() (facts link.Facts, err error) {
	facts = link.Facts{
		Device: rq.Text("try.device"), System: rq.Text("try.system"), Browser: rq.Text("try.browser"),
		Query: strings.TrimPrefix(rq.Text("try.query"), "?"),
	}
	if facts.Country, err = link.CleanCountry(cmp.Or(rq.Text("try.country"), link.Unknown)); err != nil {
		return facts, fault.Explain(err).In("try.country")
	}
	if tag := rq.Text("try.language"); tag != "" {
		if facts.Language, err = link.CleanLanguage(tag); err != nil {
			return facts, fault.Explain(err).In("try.language")
		}
	}
	if facts.Time, err = link.ParseStart(rq.Text("try.time"), rq.Now()); err != nil {
		return facts, fault.Explain(err).In("try.time")
	}
	if facts.Time.IsZero() {
		facts.Time = rq.Now()
	}
	return facts, nil
}
