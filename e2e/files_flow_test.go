package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/simplifiedchinese"
)

const customerPhones = "姓名,手机号,标题\n张三,13800138000,先生\n李四,13900139000,女士\n王五,,先生\n"

func (s *server) wantDestinations(want ...string) {
	s.t.Helper()
	var got []string
	for _, l := range s.list("") {
		got = append(got, l.LongURL)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.t.Errorf("the links lead to %q, want %q", got, want)
	}
}

// uploadAfterBack finds the field by a script, since chromedp loses track of a
// page that the browser has restored.
func (b *tab) uploadAfterBack(path string) {
	b.t.Helper()
	field, err := chromedp.Call(b.ctx, runtime.Evaluate,
		runtime.EvaluateParams{Expression: `document.querySelector("[name=bulk]")`})
	must(b.t, err)
	_, err = chromedp.Call(b.ctx, dom.SetFileInputFiles,
		dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: field.Result.ObjectID})
	must(b.t, err)
}

func TestAChineseMarketerIsGuidedFromPhoneNumbersToLinks(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	b.open("/-/files")
	b.follow("[value=zh-Hans]")
	saved, err := simplifiedchinese.GBK.NewEncoder().String(customerPhones)
	must(t, err)
	b.upload("bulk", s.shell.file("客户.csv", saved))
	b.await(".sheet", "13900139000")
	b.wantValue(`document.querySelectorAll(".bad, .error, .failed, [value=run]").length`, "0")

	b.fill("template", example("?p={电话}"))
	b.enter(http.StatusOK)
	b.await("#about-template", "没有名为“电话”的列")
	b.wantValue(`document.querySelector("[value=run]")`, "null")

	b.fill("template", example("?p=&from=sms"))
	b.eval(`(f => f.setSelectionRange(f.value.indexOf("&"), f.value.indexOf("&")))(document.activeElement)`)
	b.click(`[name=insert][value="{手机号}"]`)
	b.fill("use-2", "ignore")
	b.fill("use-0", "title")
	b.fill("channels", "短信")
	b.fill("expires", "2020-01-31")
	b.follow("#check")
	b.await("#about-expires", "已")
	b.wantValue(`document.querySelector("[value=run]")`, "null")

	b.fill("expires", "7d")
	b.enter(http.StatusOK)
	b.await(".samples", example("?p=13800138000&from=sms"))
	wantText(t, "the options in force", b.text(".facts"), "{手机号}", "短信", "7d", "姓名")
	b.wantValue(textScript("#links, #bad"), "2\n1")
	wantText(t, "the bad rows", b.text("#remarks"), "4", "手机号")
	wantNoText(t, "the page", b.text("#job"), "empty", "Read as", "text with", "--")
	s.wantDestinations()

	b.follow("[value=run]")
	b.await("#result", "下载")
	s.wantDestinations(example("?p=13800138000&from=sms"), example("?p=13900139000&from=sms"))
	result := b.download("#result", "客户-short.csv")
	decoded, err := simplifiedchinese.GBK.NewDecoder().String(result)
	must(t, err)
	wantText(t, "the error column", decoded, "手机号 是空的，而模板需要它")
	for _, l := range s.list("") {
		wantText(t, "the result", result, l.ShortURL)
		wantText(t, "the sheet's names", "张三 李四", l.Title)
	}
}

func TestATemplateCorrectedBeforeOrAfterARunIsTheOneApplied(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	file := s.shell.file("customers.csv", customerPhones)
	b.open("/-/files")
	b.upload("bulk", file)
	b.eval("history.back()")
	b.await(".drop", "Drop a file")
	b.await("main", "Export links")
	b.wantValue(`document.querySelector("[name=bulk]").files.length`, "0")
	b.uploadAfterBack(file)
	b.await(".sheet", "张三")

	b.fill("template", example("tpyo/{B}"))
	b.enter(http.StatusOK)
	b.await(".samples", "tpyo/13800138000")
	b.fill("template", example("right/{B}"))
	b.do(chromedp.KeyEvent("x"))
	b.wantValue(`document.querySelector(".if-stale").checkVisibility()`, "true")
	b.follow("[value=run]")
	b.await("#outcome", "New links")
	made := []string{example("right/13800138000x"), example("right/13900139000x")}
	s.wantDestinations(made...)

	b.click(".correct > summary")
	b.fill("template", example("second/{B}"))
	b.click("[name=replace]")
	b.follow("[value=run]")
	b.await("#outcome", "New links")
	s.wantDestinations(append(made, example("second/13800138000"), example("second/13900139000"))...)
}

func TestJobsAndResultsSurviveACrashAndSayWhatBecameOfThem(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--create-rate", "1/h")
	s.addUser("mei", "member")
	b := openTab(t, s)
	b.open("/-/welcome?token=" + s.loginToken("mei"))
	b.follow("main .primary")
	start := func(name string, rows int) (path string) {
		b.open("/-/files")
		b.upload("bulk", s.shell.file(name, numberedSheet(rows)))
		b.await("#review", "Rows found")
		b.follow("[value=run]")
		return b.eval("location.pathname")
	}
	finished := start("small.csv", 1)
	b.await("#result", "Download")
	running := start("large.csv", 2000)
	b.await("#progress", "Waiting for the limit")
	b.follow("[value=stop]")
	b.await("#ending", "You stopped this")
	b.follow("[value=run]")
	b.await("#progress", "Waiting for the limit")
	b.open("/-/files")

	s.kill()
	s.flags = nil
	s.start()
	b.root = s.main.address
	b.allow(b.root)
	b.open(finished)
	wantText(t, "the page", b.text("#job"), "Kept until")
	wantText(t, "the result", b.download("#result", "small-short.csv"), s.list("")[0].Code)
	b.open(running)
	wantText(t, "the ending", b.text("#ending"), "The server stopped", "of 2000 rows", "links that were made work")
	b.follow("[value=run]")
	b.await("#outcome", "1,999")
}

func TestWithoutScriptsAColumnIsAddedToTheTemplateAndASixthFileIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.signIn("admin")
	job := admin.uploadSheet(customerPhones)
	admin.awaitPage(job, "张三")
	admin.post(job, "template=https://example.com/&insert={手机号}", http.StatusSeeOther)
	admin.awaitPage(job, "https://example.com/13800138000")
	for range 4 {
		admin.uploadSheet("url\n" + example(1))
	}
	refusal := admin.upload("bulk", customerPhones, http.StatusConflict).body
	wantText(t, "the refusal", refusal, "You have 5 files here", job)
	if kept := strings.Count(refusal, `class="short"`); kept != 5 {
		t.Errorf("%d files are listed", kept)
	}
}
