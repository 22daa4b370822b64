package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"duan/internal/link"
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
	Name, Destination field
	// Used are the conditions that the rule has, and Unused the others.
	Used, Unused []condition
	Error        string
}

// condition is a field, or a list of boxes to tick if it has Choices.
type condition struct {
	field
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
	option
	Ticked bool
}

func describeForms(forms []ruleForm) string { return fmt.Sprintf("%q", forms) }

// rulesEntry is the editor as one field, so that edits and conflicts are told as for any other.
func (rq *request) rulesEntry() entry {
	return entry{
		sent:  rq.PostForm.Has(ruleCountField),
		typed: describeForms(rq.typedRules()),
		was:   rq.PostForm.Get(wasPrefix + "rules"),
	}
}

func (rq *request) newRuleEditor(stored link.Rules) ruleEditor {
	forms := rq.ruleForms(stored)
	current := describeForms(forms)
	editor := ruleEditor{Was: fingerprint(current)}
	step, entry := rq.PostForm.Get(stepField), rq.rulesEntry()
	// A step names a rule by its place in what was shown, whatever is stored by now.
	if entry.changes(current) || entry.sent && step != "" {
		forms = afterStep(rq.typedRules(), step)
	}
	if entry.was != "" && entry.was != editor.Was && describeForms(forms) != current {
		editor.Error = rq.say(i18n.Message("The rules were changed meanwhile. Save again to replace them with yours."))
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

func (rq *request) newRuleBox(index int, form ruleForm) ruleBox {
	input := func(name, kind, value string, label i18n.Message, hint string) condition {
		return condition{field: field{Name: ruleField(index, name), Type: kind, Value: value, Label: rq.say(label), Hint: hint}}
	}
	boxes := func(name string, label i18n.Message, choices, chosen []string) condition {
		c := input(name, "", strings.Join(chosen, ","), label, "")
		for _, value := range choices {
			c.Choices = append(c.Choices, choice{option{value, word(rq.Language, value)}, slices.Contains(chosen, value)})
		}
		return c
	}
	example := func(text string) string { return rq.say(i18n.Message("For example: %s"), text) }
	countries := example("CN, SG")
	if !rq.d.Links.Describe().Countries {
		countries = rq.say(i18n.Message("This service has not been set up to tell countries."))
	}
	zone := rq.say(i18n.Message("Time zone: %s."), rq.Zone.String())
	box := ruleBox{
		Index: index, Number: index + 1,
		Name:        input("name", "text", form.Name, i18n.Message("Name"), "").field,
		Destination: input("longURL", "text", form.LongURL, i18n.Message("Destination"), "").field,
	}
	for _, c := range []condition{
		boxes("systems", i18n.Message("Systems"), link.Systems, form.Systems),
		boxes("devices", i18n.Message("Devices"), link.Devices, form.Devices),
		input("browsers", "text", form.Browsers, i18n.Message("Browsers"), example("Safari, WeChat")),
		input("countries", "text", form.Countries, i18n.Message("Countries"), countries),
		input("languages", "text", form.Languages, i18n.Message("Languages"), example("ja, zh-TW")),
		input("query", "text", form.Query, i18n.Message("Query of the short URL"), example("from=poster&size=a4")),
		input("from", "datetime-local", form.From, i18n.Message("From"), zone),
		input("until", "datetime-local", form.Until, i18n.Message("Until"), zone),
		input("percent", "text", form.Percent, i18n.Message("Percent of visitors"), example("50")),
	} {
		if c.Value != "" {
			box.Used = append(box.Used, c)
		} else {
			box.Unused = append(box.Unused, c)
		}
	}
	return box
}
