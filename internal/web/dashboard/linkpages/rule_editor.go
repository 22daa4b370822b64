package linkpages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// ruleEditor is the list of rules in a form. It works without scripts: each of its
// buttons posts the form, which comes back with the step applied.
type ruleEditor struct {
	Rules []ruleBox
	// Was is the fingerprint of the stored rules.
	Was string
	// Error is a problem that is with no single rule.
	Error string
	Full  bool
}

// NextNumber returns the number that a further rule would have.
func (e ruleEditor) NextNumber() int { return len(e.Rules) + 1 }

// ruleBox is the controls of one rule.
type ruleBox struct {
	Index, Number     int
	Name, Destination form.Field
	// Used are the conditions that the rule has, and Unused the others.
	Used, Unused []condition
	Error        string
}

// condition is a field, or a list of boxes to tick if it has Choices.
type condition struct {
	form.Field
	Choices []choice
}

// shown returns the condition's value as a reader would put it.
func (c condition) shown() string {
	if c.Type == "datetime-local" {
		return strings.Replace(c.Value, "T", " ", 1)
	}
	var labels []string
	for _, choice := range c.Choices {
		if choice.Ticked {
			labels = append(labels, choice.Label)
		}
	}
	return cmp.Or(strings.Join(labels, ", "), c.Value)
}

type choice struct {
	form.Option
	Ticked bool
}

func describeForms(forms []ruleForm) string { return fmt.Sprintf("%q", forms) }

// rulesInput is the editor as one field, so that edits and conflicts are told as for any other.
func (rq *request) rulesInput() form.Input {
	return form.Input{
		Sent:  rq.PostForm.Has(ruleCountField),
		Typed: describeForms(rq.typedRules()),
		Was:   rq.PostForm.Get(form.WasPrefix + "rules"),
	}
}

func (rq *request) newRuleEditor(stored link.Rules) ruleEditor {
	forms := rq.ruleForms(stored)
	current := describeForms(forms)
	editor := ruleEditor{Was: form.Fingerprint(current)}
	step, input := rq.PostForm.Get(page.StepField), rq.rulesInput()
	// A step names a rule by its place in what was shown, whatever is stored by now.
	if input.Changes(current) || input.Sent && step != "" && step != "try" {
		forms = afterStep(rq.typedRules(), step)
	}
	if input.Was != "" && input.Was != editor.Was && describeForms(forms) != current {
		if rq.WasRefusedForConflict() {
			editor.Error = rq.Say(i18n.Message("The rules were changed meanwhile. Save again to replace them with yours."))
		} else {
			editor.Was = input.Was // Nobody has been told yet, so the next save must still be refused.
		}
	}
	for i, form := range forms {
		editor.Rules = append(editor.Rules, rq.newRuleBox(i, form))
	}
	editor.Full = len(forms) >= link.MaxRules
	editor.placeProblem(rq)
	return editor
}

// placeProblem shows a problem with the rules beside the one that it names.
func (e *ruleEditor) placeProblem(rq *request) {
	if rq.Problem == nil || rq.Problem.Field() != "rules" {
		return
	}
	for _, value := range rq.Problem.Values() {
		number, _ := strconv.Atoi(value.Text) // 0 if it is none
		if value.Name == "number" && number >= 1 && number <= len(e.Rules) {
			e.Rules[number-1].Error = rq.Place()
			return
		}
	}
	e.Error = rq.Place()
}

func (rq *request) newRuleBox(index int, typed ruleForm) ruleBox {
	input := func(name, kind, value string, label i18n.Message, hint string) condition {
		return condition{Field: form.Field{Name: ruleField(index, name), Type: kind, Value: value, Label: rq.Say(label), Hint: hint}}
	}
	boxes := func(name string, label i18n.Message, choices, chosen []string) condition {
		c := input(name, "", strings.Join(chosen, ","), label, "")
		for _, value := range choices {
			c.Choices = append(c.Choices, choice{form.Option{Value: value, Label: page.Word(rq.Language, value)}, slices.Contains(chosen, value)})
		}
		return c
	}
	example := func(text string) string { return rq.Say(i18n.Message("For example: %s"), text) }
	zone := rq.Say(i18n.Message("Time zone: %s."), rq.Zone.String())
	box := ruleBox{
		Index: index, Number: index + 1,
		Name:        input("name", "text", typed.Name, i18n.Message("Name"), "").Field,
		Destination: input("longURL", "text", typed.LongURL, i18n.Message("Destination"), "").Field,
	}
	for _, c := range []condition{
		boxes("systems", i18n.Message("Systems"), link.Systems, typed.Systems),
		boxes("devices", i18n.Message("Devices"), link.Devices, typed.Devices),
		input("browsers", "text", typed.Browsers, i18n.Message("Browsers"), example("Safari, WeChat")),
		input("countries", "text", typed.Countries, i18n.Message("Countries"), example("CN, SG")),
		input("languages", "text", typed.Languages, i18n.Message("Languages"), example("ja, zh-TW")),
		input("query", "text", typed.Query, i18n.Message("Query of the short URL"), example("from=poster&size=a4")),
		input("from", "datetime-local", typed.From, i18n.Message("From"), zone),
		input("until", "datetime-local", typed.Until, i18n.Message("Until"), zone),
		input("percent", "text", typed.Percent, i18n.Message("Percent of visitors"), example("50")),
	} {
		if c.Value != "" {
			box.Used = append(box.Used, c)
		} else {
			box.Unused = append(box.Unused, c)
		}
	}
	return box
}
