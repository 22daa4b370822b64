package linkpages

import (
	"duan/internal/link"
	"duan/internal/service/links"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// routingForm is the part of a form that sets a link's routing, new or not.
type routingForm struct {
	// The first fields are what is stored, as the form's fields hold it.
	FallbackURL, StartsAt, OpenInBrowser, ClickIDParam string
	Card                                               link.Card

	Editor ruleEditor
	// Fixed is set if the link's destinations cannot be changed.
	Fixed bool
	// Trial is set if the form was sent to be tried.
	Trial *links.Trial
	// TrialError is why that failed. It stands beside the button, as well as beside its field.
	TrialError string
}

func (rq *request) storedRouting(stored link.Settings) routingForm {
	return routingForm{
		FallbackURL:   link.Display(stored.FallbackURL),
		StartsAt:      rq.localField(stored.StartsAt),
		OpenInBrowser: form.Tick(stored.OpenInBrowser),
		ClickIDParam:  stored.ClickIDParam,
		Card:          stored.Card,
	}
}

// newRoutingForm first runs a trial if the form asks for one, since that may find a problem to show.
func (rq *request) newRoutingForm(stored link.Settings, try func(link.Facts) (links.Trial, error)) routingForm {
	form := rq.storedRouting(stored)
	if rq.PostForm.Get(page.StepField) == "try" {
		form.Trial = rq.runTrial(try)
	}
	if form.Trial == nil && rq.PostForm.Get(page.StepField) == "try" {
		form.TrialError = rq.Place()
	}
	if rq.PostForm.Get(page.StepField) == "stores" {
		rq.PostForm.Set("openInBrowser", "on") // WeChat does not open the stores.
	}
	form.Editor = rq.newRuleEditor(stored.Rules)
	return form
}

// ShowsRouting reports whether the page must have its routing unfolded.
func (rq *request) ShowsRouting() bool {
	return rq.PostForm.Has(page.StepField) || len(rq.typedRules()) > 0 || rq.Typed(
		"rules", "editable", "fallbackURL", "startsAt", "openInBrowser", "card.title", "card.description", "card.image",
		"clickIDParam")
}

// readRouting returns what the user changed in a routingForm.
func (rq *request) readRouting(current link.Settings, form *form.Edits) (edit link.Edit, err error) {
	stored := rq.storedRouting(current)
	if form.InputChanged(rq.rulesInput(), describeForms(rq.ruleForms(current.Rules))) {
		rules, err := rq.readRules(rq.typedRules())
		if err != nil {
			return edit, err
		}
		edit.Rules = link.Some(rules)
	}
	if form.Changed("fallbackURL", stored.FallbackURL) {
		edit.FallbackURL = link.Some(rq.Text("fallbackURL"))
	}
	if form.Changed("startsAt", stored.StartsAt) {
		start, err := link.ParseStart(rq.Text("startsAt"), rq.Now())
		if err != nil {
			return edit, err
		}
		edit.StartsAt = link.Some(start)
	}
	if form.Changed("openInBrowser", stored.OpenInBrowser) {
		edit.OpenInBrowser = new(rq.Checked("openInBrowser"))
	}
	if form.Changed("clickIDParam", stored.ClickIDParam) {
		edit.ClickIDParam = link.Some(rq.Text("clickIDParam"))
	}
	card := current.Card
	for name, text := range map[string]*string{
		"card.title": &card.Title, "card.description": &card.Description, "card.image": &card.Image,
	} {
		if form.Changed(name, *text) {
			*text = rq.Text(name)
		}
	}
	if card != current.Card {
		edit.Card = link.Some(card)
	}
	return edit, nil
}

// readNewRouting adds a new link's routing and UTM parameters to its request.
func (rq *request) readNewRouting(r *link.Request) error {
	edit, err := rq.readRouting(link.Settings{}, rq.Edits())
	if err != nil {
		return err
	}
	r.SetRouting(&edit)
	r.Editable = rq.Checked("editable")
	return rq.addUTM(&r.LongURL, &r.Rules, &r.FallbackURL)
}

// readRoutingEdit returns the edit that the routing page asks for.
func (rq *request) readRoutingEdit(current link.View, form *form.Edits) (link.Edit, error) {
	edit, err := rq.readRouting(current.Settings, form)
	if err != nil || rq.utmQuery() == "" {
		return edit, err
	}
	edit.LongURL = &current.LongURL
	if !edit.Rules.Set {
		edit.Rules = link.Some(current.Rules)
	}
	if !edit.FallbackURL.Set {
		edit.FallbackURL = link.Some(current.FallbackURL)
	}
	err = rq.addUTM(edit.LongURL, &edit.Rules.Value, &edit.FallbackURL.Value)
	return edit, err
}

type routingData struct {
	Link    link.View
	Routing routingForm
}

func routingPage(rq *request) error {
	view, err := rq.App.Links.Get(rq.Context(), rq.Actor(), rq.Ref())
	if err != nil {
		return err
	}
	if !rq.MayEdit(view) && rq.Problem != nil {
		return rq.Problem // A redirect would hide that the save was refused.
	}
	if !rq.MayEdit(view) {
		return rq.GoTo("link", page.RefQuery(view.Ref()))
	}
	form := rq.newRoutingForm(view.Settings, func(facts link.Facts) (links.Trial, error) {
		edit, err := rq.readRoutingEdit(view, rq.Edits())
		if err != nil {
			return links.Trial{}, err
		}
		return rq.App.Links.TryEdit(rq.Context(), rq.Actor(), view.Ref(), edit, facts)
	})
	form.Fixed = !view.Editable && !rq.IsMutable()
	return show(rq, "routing", "links", routingData{Link: view, Routing: form})
}

func changeRouting(rq *request) error {
	changed, err := rq.App.Links.Revise(rq.Context(), rq.Actor(), rq.Ref(), func(current link.View) (link.Edit, error) {
		form := rq.Edits()
		edit, err := rq.readRoutingEdit(current, form)
		if err != nil {
			return edit, err
		}
		return edit, form.Err()
	})
	if err != nil {
		return err
	}
	did := i18n.Message("Saved your changes to %s.")
	if !changed {
		did = i18n.Message("Nothing changed: %s was like that already.")
	}
	return rq.Done(did, rq.ReadableRef(rq.Ref()))
}

// Conditions returns a rule's conditions in words, one for each.
func (rq *request) Conditions(rule link.Rule) []string {
	var said []string
	for _, c := range rq.newRuleBox(0, rq.ruleForms(link.Rules{rule})[0]).Used {
		said = append(said, c.Label+": "+c.shown())
	}
	return said
}
