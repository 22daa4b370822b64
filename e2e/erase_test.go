package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestAnErasureReachesEveryOwnerAndEveryFileOfTheDataFolder(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createJSON(`{"longURL":"https://example.com/secret-phone","externalID":"secret-id"}`)
	s.addUser("mei", "member").createJSON(`{"longURL":"https://example.com/secret-phone","externalID":"secret-id"}`)
	mei := s.signIn("mei")
	job := mei.upload("bulk", "id,url\nsecret-id,https://example.com/secret-phone\n", http.StatusSeeOther).header.Get("Location")
	job = "files/" + filepath.Base(job)
	mei.awaitText(job, "secret-phone")

	wantText(t, "with no owner", s.shell.run(exitFailed, "erase", "--external-id=secret-id").stderr, "mei", "--all-owners")
	wantText(t, "with one", s.shell.run(exitDone, "erase", "--external-id=secret-id", "--owner=admin", "--dry-run").stderr, "mei")
	const review = "links/edit?externalID=secret-id&do=erase"
	admin := s.signIn("admin")
	wantText(t, "the review", admin.get(review, http.StatusConflict).body, "mei", "Erase for all owners", "Erase only for admin")
	wantText(t, "the review for all", admin.get(review+"&owner=*", http.StatusOK).body, "Links to erase: 2")
	wantText(t, "with all", s.shell.run(exitDone, "erase", "--external-id=secret-id", "--all-owners").stdout, "2 erased")

	mei.get(job, http.StatusNotFound)
	must(t, filepath.WalkDir(s.data, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		wantNoText(t, path, string(content), "secret-")
		return err
	}))
}

func TestADoubleClickOnEraseDoesNotConfirm(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(aliased("kept"))
	b := signedInTab(t, s)
	b.open("/-/link?code=kept")
	b.followInMenu("a.danger")
	b.doubleClick("#sure")
	b.wantValue(`document.querySelector("[name='form.sure']").validity.valueMissing`, "true")
	s.wantRedirect(made.Code, made.LongURL)

	// The server asks too, and not only the browser.
	admin := s.signIn("admin")
	const erase = "links/edit?code=kept&do=erase"
	wantText(t, "the answer without a tick", admin.post(erase, admin.token(erase), http.StatusOK).body, "Erase these links?")
	s.wantRedirect(made.Code, made.LongURL)

	b.agree()
	s.wantStatus(made.Code, http.StatusGone)
}

func anErasureReachesTheOtherNodesUploads(t *testing.T, p nodePair) {
	made := p[0].api.create(newLink{LongURL: example("uploaded"), Tags: []string{"uploaded"}})
	admin := p[1].api.signInAt(p[1].visits, "admin")
	job := admin.upload("bulk", "url\n"+made.LongURL+"\n", http.StatusSeeOther).header.Get("Location")
	job = "files/" + filepath.Base(job)
	admin.awaitText(job, "example.com/uploaded")
	p[0].api.mustCall(http.MethodPost, "/links/erase", `{"where":{"tag":"uploaded"}}`)
	eventually(t, func() error {
		resp, err := admin.port.send(admin.request(http.MethodGet, job, ""))
		if err == nil && resp.status != http.StatusNotFound {
			return fmt.Errorf("the file's page gives %d", resp.status)
		}
		return err
	})
}
