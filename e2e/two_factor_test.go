package e2e

import (
	"errors"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/testenv"
)

// codeAt asks oathtool, a second implementation, for the code of some time from now.
func codeAt(t testing.TB, key string, ahead time.Duration) string {
	t.Helper()
	at := time.Now().Add(ahead).UTC().Format(time.DateTime) + " UTC"
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "oathtool"), "--totp", "--base32", "--now", at, key).Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}

func TestARequiredSecondFactorIsSetUpUsedOnceLimitedAndReset(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--require-2fa", "admins")
	b := signedInTab(t, s)
	b.fill("password", ownPassword)
	b.enter(http.StatusOK)
	b.open("/-/links")
	b.wantValue("location.pathname", "/-/two-factor")
	key := b.text("#key")
	b.fill("code", codeAt(t, key, time.Hour))
	b.enter(http.StatusUnauthorized)
	b.wantValue(textScript("#key"), key)
	b.fill("code", codeAt(t, key, 0))
	b.enter(http.StatusOK)
	recovery := strings.Fields(b.text(".secret code"))

	b.open("/-/account")
	b.follow("[action$=sign-out] button")
	b.open("/-/overview")
	b.fill("name", "admin")
	b.fill("password", ownPassword)
	b.enter(http.StatusOK)
	used := codeAt(t, key, 30*time.Second)
	b.fill("code", used)
	b.enter(http.StatusOK)
	b.wantValue("location.pathname", "/-/overview")

	stranger := viewer{port: s.main}
	password := "name=admin&password=" + url.QueryEscape(ownPassword)
	asked := stranger.post("sign-in", password, http.StatusOK)
	wantNoText(t, "the cookies after a password alone", asked.header.Get("Set-Cookie"), "duan_session")
	withCode := "challenge=" + regexp.MustCompile(`name="challenge" value="([^"]+)"`).FindStringSubmatch(asked.body)[1] + "&code="
	stranger.post("sign-in", "challenge=forged&code="+recovery[0], http.StatusUnauthorized)
	stranger.post("sign-in", withCode+strings.ToUpper(recovery[0]), http.StatusSeeOther)
	for _, wrong := range []string{used, recovery[0], "", "000000", "x"} {
		stranger.post("sign-in", withCode+wrong, http.StatusUnauthorized)
	}
	wantText(t, "the sixth try", stranger.post("sign-in", withCode+recovery[1], http.StatusTooManyRequests).body, "try again in")

	s.signIn("admin").get("links", http.StatusOK)
	s.shell.run(exitDone, "user", "reset-2fa", "admin")
	again := stranger.after(stranger.post("sign-in", password, http.StatusSeeOther))
	wantText(t, "the way on", again.get("links", http.StatusSeeOther).header.Get("Location"), "/-/two-factor")
}

func TestAKeyThatHasExpiredTakesWhatItMadeWithIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	expiry := time.Now().Add(5 * time.Second).UTC().Format(time.RFC3339)
	brief := s.withKey(s.shell.run(exitDone, "key", "add", "--expires", expiry).lines()[0])
	wantText(t, "a key that it makes", brief.mustCall(http.MethodPost, "/keys", "{}").body, `"expiresAt":"`+expiry)
	signedIn := brief.signInAt(s.main, "admin")
	eventually(t, func() error {
		if time.Now().UTC().Format(time.RFC3339) < expiry {
			return errors.New("the key has not expired")
		}
		return nil
	})
	brief.wantCallRefused(http.MethodGet, "/links", "", http.StatusUnauthorized, "unauthorized")
	signedIn.wantSignedOut()
	wantText(t, "a key for the past", s.shell.run(exitFailed, "key", "add", "--expires", "2001-01-01").stderr, "expired already")
}
