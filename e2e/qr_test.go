package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"duan/internal/testlab/testenv"
)

// wantScanned fails unless zbarimg reads a PNG as the short URL.
func wantScanned(t testing.TB, what, picture, shortURL string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code.png")
	must(t, os.WriteFile(path, []byte(picture), 0o600))
	read, err := exec.CommandContext(t.Context(), testenv.Program(t, "zbarimg"), "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", path).Output()
	if got := strings.TrimSuffix(string(read), "\n"); err != nil || got != shortURL {
		t.Errorf("%s reads as %q, %v; want %s", what, got, err, shortURL)
	}
}

// picture returns a PNG of an element as it is drawn.
func (b *tab) picture(selector string) string {
	b.t.Helper()
	data, err := inTab(b, chromedp.Screenshot(chromedp.CSS(selector)))
	must(b.t, err)
	return string(data)
}

// drawBlocks returns a PNG of block characters, as a light terminal shows them.
func drawBlocks(t testing.TB, lines []string) string {
	const scale = 4
	picture := image.NewPaletted(image.Rect(0, 0, scale*len([]rune(lines[0])), 2*scale*len(lines)), color.Palette{color.White, color.Black})
	for y := range picture.Rect.Dy() {
		line, inked := []rune(lines[y/scale/2]), []string{"▀█", "▄█"}[y/scale%2]
		for x := range picture.Rect.Dx() {
			if strings.ContainsRune(inked, line[x/scale]) {
				picture.SetColorIndex(x, y, 1)
			}
		}
	}
	var out bytes.Buffer
	must(t, png.Encode(&out, picture))
	return out.String()
}

func TestEveryKindOfQRCodeReadsAsItsShortURL(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	b := signedInTab(t, s)
	b.follow("[name=theme][value=dark]")
	b.allow("file://" + s.shell.home)
	for _, l := range []link{s.create(newLink{LongURL: example(1)}), s.create(newLink{LongURL: example(2), Alias: "春季特卖"})} {
		fromAPI := func(query string) string { return s.mustCall(http.MethodGet, linkPath(l.Code)+"/qr?"+query, "").body }
		fromCommand := func(name string) string {
			s.shell.run(exitDone, "qr", l.Code, "-o", name)
			data, err := os.ReadFile(filepath.Join(s.shell.home, name))
			must(t, err)
			return string(data)
		}
		b.open("/-/qr?code=" + escape(l.Code))
		shown := b.picture(".qr")
		b.click(".menu summary")
		terminal := s.shell.run(exitDone, "qr", l.Code).lines()
		pictures := map[string]string{
			"the API's PNG": fromAPI(""), "the API's smallest PNG": fromAPI("size=64"),
			"the command's PNG": fromCommand(l.Code + ".png"), "the terminal's text": drawBlocks(t, terminal[:len(terminal)-1]),
			"the dark page's image": shown, "the dashboard's PNG": b.download("[href$='format=png']", l.Code+".png"),
		}
		for what, svg := range map[string]string{
			"the API's SVG": fromAPI("format=svg"), "the command's SVG": fromCommand(l.Code + ".svg"),
			"the dashboard's SVG": b.download("[href$='format=svg']", l.Code+".svg"),
		} {
			b.do(chromedp.Navigate("file://" + s.shell.file("drawn.html", "<!doctype html>"+svg)))
			pictures[what] = b.picture("svg")
		}
		for what, picture := range pictures {
			wantScanned(t, what, picture, l.ShortURL)
		}
	}
}
