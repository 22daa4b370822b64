package jobs

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"duan/internal/files"
	"duan/internal/files/filestest"
	"duan/internal/files/shorten"
	"duan/internal/link"
	"duan/internal/service/accounts"
)

// sheets runs package shorten as the command does, on the real services.
type sheets struct {
	*fixture
	backend files.Backend
}

func newSheets(t *testing.T) *sheets {
	f := newFixture(t)
	job := f.upload("url\nhttps://example.com/\n", Ready) // a backend notes its links in a job's folder
	return &sheets{fixture: f, backend: backend{f.Manager, admin, job.ID}}
}

func (s *sheets) as(actor accounts.Actor) *sheets {
	b := s.backend.(backend)
	b.actor = actor
	return &sheets{fixture: s.fixture, backend: b}
}

// try returns the output. replaced is the file that it would replace.
func (s *sheets) try(text, replaced string, o shorten.Options) (string, error) {
	plan, err := shorten.NewPlan(s.t.Context(), s.backend, filestest.FileOf("in.csv", text), o, s.now())
	if err != nil {
		return "", err
	}
	defer plan.Close()
	if err := plan.Protect(s.t.Context(), filestest.FileOf("out.csv", replaced)); err != nil {
		return "", err
	}
	var out strings.Builder
	_, err = plan.Run(s.t.Context(), &out, files.Watcher{})
	return out.String(), err
}

func (s *sheets) send(text string, o shorten.Options) string {
	s.t.Helper()
	out, err := s.try(text, "", o)
	must(s.t, err)
	return out
}

func (s *sheets) wantSent(text string, o shorten.Options, want string) {
	s.t.Helper()
	if got := s.send(text, o); got != want {
		s.t.Errorf("wrote\n%swant\n%s", got, want)
	}
}

// wantRefused also checks that the run has made and changed nothing.
func (s *sheets) wantRefused(text, replaced string, o shorten.Options, says string) {
	s.t.Helper()
	before := s.linksIn("")
	if _, err := s.try(text, replaced, o); err == nil || !strings.Contains(err.Error(), says) {
		s.t.Errorf("the error is %v, want %q", err, says)
	}
	if after := s.linksIn(""); !reflect.DeepEqual(before, after) {
		s.t.Errorf("a refused run turned %+v into %+v", before, after)
	}
}

// linksIn returns a campaign's links by their short URLs.
func (s *sheets) linksIn(campaign string) map[string]link.Record {
	found := make(map[string]link.Record)
	must(s.t, s.transfer.Export(s.t.Context(), admin, link.Filter{Campaign: campaign}, func(records []link.Record) error {
		for _, r := range records {
			found[r.ShortURL] = r
		}
		return nil
	}))
	return found
}

func (s *sheets) wantCount(campaign string, want int) {
	s.t.Helper()
	if got := len(s.linksIn(campaign)); got != want {
		s.t.Errorf("%s has %d links, want %d", campaign, got, want)
	}
}

// cellOf returns a cell of the first row that starts with some text.
func cellOf(text, start string, column int) string {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, start) {
			return strings.Split(strings.TrimSpace(line), ",")[column]
		}
	}
	return ""
}

func spring(template string, channels ...string) shorten.Options {
	return shorten.Options{Campaign: "spring", Template: "https://example.com/" + template, Channels: channels}
}

func updating(o shorten.Options) shorten.Options {
	o.Update = true
	return o
}

const customers = "id,name,city\n1,Ada,Paris\n2,Bo,Paris\n3,Cy,Rome\n"

func TestACorrectedTemplateChangesNothingUntilItMayUpdate(t *testing.T) {
	s := newSheets(t).withMember()
	sent := s.send(customers, spring("tpyo?c={id}", "sms", "email"))
	fixed := spring("offer?c={id}", "sms", "email")
	late := customers + "4,Di,Oslo\n"
	s.wantRefused(late, sent, fixed, "6 links of the campaign")
	if out := s.send(late, updating(fixed)); !strings.HasPrefix(out, sent) {
		t.Errorf("%s became\n%s", sent, out)
	}
	if got := s.linksIn("spring")[cellOf(sent, "2,", 4)]; got.LongURL != "https://example.com/offer?c=2" || got.Channel != "email" {
		t.Errorf("Bo's link is %+v", got)
	}
	fixed.Tags = []string{"sent"}
	s.wantRefused(late, sent, fixed, "--update")
	s.send(late, updating(fixed))
	s.send(late+"5,Ed,Oslo\n", fixed)
	s.wantCount("spring", 10)
}

func (s *sheets) withMember() *sheets { return s.as(s.world.AddUser("mei")) }

func TestAMendThatIsInvalidFailsItsRowAndNamesTheLink(t *testing.T) {
	s := newSheets(t)
	sent := s.send(customers, spring("a?c={id}"))
	out, err := s.try(customers, sent, updating(shorten.Options{Campaign: "spring", Template: "ftp://example.com/{id}"}))
	must(t, err)
	ada := cellOf(sent, "1,", 3)
	if !strings.Contains(out, "an earlier run gave it "+ada) || s.linksIn("spring")[ada].LongURL != "https://example.com/a?c=1" {
		t.Errorf("wrote\n%s", out)
	}
}

func TestRowsWithoutIDsNeverShareALink(t *testing.T) {
	s := newSheets(t)
	const sheet = "name,city\nAda,Paris\nBo,Paris\nBo,Paris\nCy,Rome\n"
	o := spring("shop/{city}")
	o.Header = true
	s.send(sheet, o)
	s.wantCount("spring", 4)
	s.send(strings.Replace(sheet, "Cy", "Di", 1), o)
	s.wantCount("spring", 5)
}

func TestASheetWithoutIDsThatGainsAColumnKeepsItsLinksOrStops(t *testing.T) {
	s := newSheets(t)
	const sheet, wider = "name,phone\nAda,551\nBo,552\n", "name,phone,tier\nAda,551,gold\nBo,552,\n"
	sent := s.send(sheet, spring("?p={phone}"))
	s.wantRefused(wider, "", spring("other?p={phone}"), "nothing shows whose is which")
	if got := cellOf(s.send(wider, spring("?p={phone}")), "Bo", 3); got != cellOf(sent, "Bo", 2) {
		t.Errorf("Bo got %s after\n%s", got, sent)
	}
	s.wantCount("spring", 2)
}

func TestAColumnOfURLsIsMendedWithoutIDs(t *testing.T) {
	s := newSheets(t)
	o := shorten.Options{Campaign: "spring"}
	const sheet = "name,url\nAda,https://example.com/tpyo\nBo,https://example.com/tpyo\n"
	fix := strings.NewReplacer("tpyo", "offer").Replace
	sent := s.send(sheet, o)
	s.wantRefused(fix(sheet), "", o, "2 links of the campaign")
	s.wantSent(fix(sheet), updating(o), fix(sent))
}

func TestACustomerWithSeveralOrdersKeepsALinkForEach(t *testing.T) {
	s := newSheets(t)
	first := s.send("id,order,note\n1,A7,\n", spring("o/{order}"))
	both := s.send("id,order,note\n1,B8,\n1,A7,\n", spring("o/{order}"))
	edited := s.send("id,order,note\n1,A7,x\n1,B8,y\n", spring("o/{order}"))
	mended := s.send("id,order,note\n1,B8,y\n1,A7,x\n", updating(spring("order/{order}")))
	for _, out := range []string{both, edited, mended} {
		if cellOf(out, "1,A7", 3) != cellOf(first, "1,A7", 3) || cellOf(out, "1,B8", 3) != cellOf(both, "1,B8", 3) {
			t.Errorf("%s became\n%s", both, out)
		}
	}
	const swapped = "id,order,note\n1,B8,y\n1,C9,\n"
	o := spring("order/{order}")
	s.wantRefused(swapped, "", o, "unclear whether row 3 is new")
	o.Add = true
	s.send(swapped, o)
	s.wantCount("spring", 3)
}

func TestAnOutputThatHoldsOtherLinksIsNotReplaced(t *testing.T) {
	s := newSheets(t)
	sent := s.send(customers, spring("offer"))
	s.wantRefused(strings.Replace(customers, "1,Ada,Paris\n", "", 1), sent, spring("offer"), "holds 1 link that")
	summer := spring("offer")
	summer.Campaign = "summer"
	s.wantRefused(sent, sent, summer, "--force")

	plain := s.send(customers, shorten.Options{Template: "https://example.com/a/{id}"})
	if out, err := s.try(customers, plain, shorten.Options{Template: "https://example.com/b/{id}"}); err == nil || out != "" {
		t.Errorf("without a campaign, it wrote %q", out)
	}
}

func TestASecondSendFillsTheColumnOfItsChannel(t *testing.T) {
	s := newSheets(t)
	sent := s.send(customers, spring("offer?c={id}", "sms", "email"))
	reminder := spring("last-day?c={id}", "email")
	reminder.Campaign = "reminder"
	out := s.send(sent, reminder)
	if !strings.HasPrefix(out, "id,name,city,short_url_sms,short_url_email\n") || cellOf(out, "1,", 3) != cellOf(sent, "1,", 3) {
		t.Errorf("%s became\n%s", sent, out)
	}
	if got := s.linksIn("reminder")[cellOf(out, "1,", 4)]; got.ExternalID != "1" {
		t.Errorf("Ada's second link is %+v", got)
	}
}

func TestKeptColumnsGoIntoMetadataAndIDsAreGuessed(t *testing.T) {
	s := newSheets(t)
	o := spring("offer")
	o.Keep = []string{"省份", "C"}
	out := s.send("客户编号,省份,文案\n007,广东,\"满 100\n减 20\"\n", o)
	for _, got := range s.linksIn("spring") {
		if got.ExternalID != "007" || !maps.Equal(got.Metadata, link.Metadata{"省份": "广东", "文案": "满 100 减 20"}) {
			t.Errorf("the link is %+v, in %s", got, out)
		}
	}
	s.wantCount("spring", 1)
	o.Campaign = strings.Repeat("长", link.MaxLabel+1)
	s.wantRefused(customers, "", o, "campaign")
}

func TestAKeyThatOnlyCreatesKeepsItsLinksAndLearnsNothingOfThoseThatDiffer(t *testing.T) {
	s := newSheets(t)
	creator := admin
	creator.Scope = accounts.Create
	sent := s.as(creator).send(customers, spring("a?c={id}"))
	s.as(creator).wantSent(customers, spring("a?c={id}"), sent)
	s.as(creator).wantRefused(customers, "", spring("b?c={id}"), "3 links")
	probe := link.Sync{Campaign: "spring", DryRun: true, Links: []link.SyncLink{{ShortURL: cellOf(sent, "1,", 3)}}}
	answer, err := s.batch.Sync(t.Context(), creator, probe)
	if err != nil || answer.Links[0].Differences != nil || answer.Links[0].Err == nil {
		t.Errorf("the key is told %+v, %v", answer, err)
	}
}

func TestAnHeirGetsALeaversFilesAndRunsTheirCampaign(t *testing.T) {
	s := newSheets(t)
	leaver, heir := s.world.AddUser("li"), s.world.AddUser("mei")
	id, err := s.Add(leaver, Upload{Kind: Bulk, Name: "a.csv", Content: strings.NewReader(customers)})
	must(t, err)
	const sheet = "name,phone\nAda,551\nBo,552\n"
	sent := s.as(leaver).send(sheet, spring("offer"))
	must(t, s.accounts.RemoveUser(t.Context(), admin, "li", "mei"))
	if got := s.List(heir); len(got) != 1 || got[0].ID != id {
		t.Errorf("the heir's files are %+v", got)
	}
	s.as(heir).wantSent(sheet, updating(spring("other")), sent)
}

func TestCountsOfClicksTakeNoPlaceOfAFile(t *testing.T) {
	f := newFixture(t)
	for range MaxOfUser {
		made := f.run(f.upload("url\nhttps://example.com/a\n", Ready), Done)
		for range 2 {
			id, err := f.CountResult(admin, made.ID)
			must(t, err)
			f.await(id, Done)
			f.elapsed.Add(1)
			made = f.run(made, Done)
		}
	}
	if got := len(f.List(admin)); got != 2*MaxOfUser {
		t.Errorf("there are %d jobs", got)
	}
}

func TestAJobMendsOnlyWhatItsUserHasSeenAndConfirmed(t *testing.T) {
	f := newFixture(t)
	job := f.upload(customers, Incomplete)
	job.Options.Campaign, job.Options.Template = "spring", "https://example.com/tpyo/{id}"
	job = f.run(f.check(job, Ready), Done)
	job.Options.Template = "https://example.com/offer/{id}"
	for _, consent := range []Consent{{Update: true}, {}} {
		must(t, f.Run(admin, job.ID, job.Options, consent, nil))
		if seen := f.await(job.ID, Ready); seen.Review.Changes.Links != 3 || !strings.Contains(f.destinations(seen)[0], "tpyo") {
			t.Fatalf("with %+v the review is %+v", consent, seen.Review)
		}
	}
	must(t, f.Run(admin, job.ID, job.Options, Consent{Update: true}, nil))
	if done := f.await(job.ID, Done); done.Result.Changed != 3 || f.destinations(done)[0] != "https://example.com/offer/1" {
		t.Errorf("the result is %+v", done.Result)
	}
}

// sendAsFormat2 makes the links of customers as that release did, and returns its output.
func (s *sheets) sendAsFormat2(template string, withIDs bool) string {
	out := "id,name,city,short_url\n"
	for number, line := range strings.Fields(customers)[1:] {
		cells := strings.Split(line, ",")
		r := link.Request{Campaign: "spring"}
		r.LongURL = "https://example.com/" + strings.NewReplacer("{id}", cells[0], "{city}", cells[2]).Replace(template)
		hashed := fmt.Sprintf(`"spring" %q "" "" "" "" [] %d 0 0 false`, r.LongURL, time.Time{}.Unix())
		if withIDs {
			r.ExternalID = cells[0]
			hashed += fmt.Sprintf(" id %q", r.ExternalID)
		}
		if !strings.Contains(template, "{") {
			r.Reuse = new(false)
			hashed += fmt.Sprintf(" %d %q %q %q", number+2, cells[0], cells[1], cells[2])
		}
		sum := sha256.Sum256([]byte(hashed))
		r.IdempotencyKey = "bulk " + base64.RawURLEncoding.EncodeToString(sum[:18])
		out += line + "," + s.world.Create(admin, r).ShortURL + "\n"
	}
	return out
}

func TestACampaignOfFormat2KeepsItsLinksAndCanBeMended(t *testing.T) {
	for _, template := range []string{"offer", "?c={id}", "shop/{city}"} {
		for _, withIDs := range []bool{true, false} {
			s := newSheets(t)
			sent := s.sendAsFormat2(template, withIDs)
			count := len(s.linksIn("spring"))
			fixed := updating(spring("new/" + template))
			if withIDs {
				s.wantSent(customers, fixed, sent)
			} else {
				s.wantRefused(customers, "", fixed, "nothing shows whose is which")
				s.wantSent(customers, spring(template), sent)
				s.wantSent(customers, fixed, sent)
			}
			s.wantCount("spring", count)
		}
	}
	s := newSheets(t)
	sent := s.sendAsFormat2("offer", false)
	s.wantRefused(strings.Replace(customers, "1,Ada,Paris\n", "", 1), "", spring("offer"), "Run the file that holds the links")
	s.wantSent(sent, updating(spring("other")), sent)
}
