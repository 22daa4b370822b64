// Package cli is duan's commands. All but serve, demo, restore, version and a copy
// that is not live are clients of the API. Results go to standard output, and the rest to standard error.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

type commands struct {
	Serve      serveCommand      `cmd:"" group:"Running" help:"Run the service."`
	Demo       demoCommand       `cmd:"" group:"Running" help:"Run the service on made-up data, to look around."`
	Doctor     doctorCommand     `cmd:"" group:"Running" help:"Check a running service, and say how to mend what is wrong."`
	Health     healthCommand     `cmd:"" group:"Running" help:"Exit with 0 if the service answers, for a container's health check."`
	Copy       copyCommand       `cmd:"" group:"Running" help:"Copy everything from one store to an empty one, or move a running service there."`
	Backup     backupCommand     `cmd:"" group:"Running" help:"Save a consistent copy of a running SQLite store."`
	Restore    restoreCommand    `cmd:"" group:"Running" help:"Put a backup in place of a stopped server's SQLite store."`
	Completion completionCommand `cmd:"" group:"Running" help:"Print a script that completes commands in bash, zsh or fish."`
	Complete   completeCommand   `cmd:"" hidden:""`
	Version    versionCommand    `cmd:"" group:"Running" help:"Print the release and commit."`

	Shorten  shortenCommand   `cmd:"" group:"Links" help:"Print a short URL for each URL given, or for each line of standard input."`
	Expand   expandCommand    `cmd:"" group:"Links" help:"Print a link's destination."`
	List     listCommand      `cmd:"" group:"Links" help:"List links, newest first."`
	Tags     tagsCommand      `cmd:"" group:"Links" help:"List the tags that links have."`
	Channels channelsCommand  `cmd:"" group:"Links" help:"List the channels that links have."`
	Stats    statsCommand     `cmd:"" group:"Links" help:"Show the clicks of a link, a group of links, or all."`
	Clicks   clicksCommand    `cmd:"" group:"Links" help:"List single clicks, oldest first. The server needs --keep-clicks."`
	Campaign campaignCommands `cmd:"" group:"Links" help:"List campaigns, and show how each channel has done."`
	Share    shareCommands    `cmd:"" group:"Links" help:"Add, list and remove public pages of sums."`
	QR       qrCommand        `cmd:"" name:"qr" group:"Links" help:"Draw a link's QR code, save it as PNG or SVG, or save those of many links as a ZIP file."`
	Edit     editCommand      `cmd:"" group:"Links" help:"Change a link, or all that match filters."`
	Disable  disableCommand   `cmd:"" group:"Links" help:"Stop a link, or all that match filters, from redirecting."`
	Enable   enableCommand    `cmd:"" group:"Links" help:"Let a disabled link, or all that match filters, redirect again."`
	Delete   deleteCommand    `cmd:"" group:"Links" help:"Delete a link for good. The server needs --mutable-links."`
	Erase    eraseCommand     `cmd:"" group:"Links" help:"Erase what is known of a link, or of all that match filters, for good. For admins."`

	Bulk        bulkCommand        `cmd:"" group:"Files" help:"Shorten a spreadsheet's column of URLs."`
	Results     resultsCommand     `cmd:"" group:"Files" help:"Add the clicks of its short links to a spreadsheet."`
	Conversions conversionsCommand `cmd:"" group:"Files" help:"Credit a shop's export of orders to the links that led to them."`
	Import      importCommand      `cmd:"" group:"Files" help:"Import links from another shortener or an export, keeping their codes."`
	Export      exportCommand      `cmd:"" group:"Files" help:"Export links as JSON Lines or CSV."`

	Login   loginCommand    `cmd:"" group:"Administration" help:"Print a link that signs in to the dashboard, once."`
	Ban     banCommands     `cmd:"" group:"Administration" help:"Add, list and remove bans."`
	User    userCommands    `cmd:"" group:"Administration" help:"Add, list, change and remove users."`
	Team    teamCommands    `cmd:"" group:"Administration" help:"Add, list and remove teams and their members."`
	Key     keyCommands     `cmd:"" group:"Administration" help:"Add, list and remove API keys."`
	Domain  domainCommands  `cmd:"" group:"Administration" help:"Add, list and remove short domains."`
	Report  reportCommands  `cmd:"" group:"Administration" help:"List reports of abuse, and ban from them."`
	Webhook webhookCommands `cmd:"" group:"Administration" help:"Add, list, test and remove webhooks."`
	Zone    zoneCommand     `cmd:"" group:"Administration" help:"Show or change the time zone of the statistics and the dashboard."`
	Audit   auditCommand    `cmd:"" group:"Administration" help:"Show the audit log."`
}

// Console is a command's standard streams.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

func (c Console) printJSON(value any) error {
	encoder := json.NewEncoder(c.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// interruptible returns in as a reader that gives up when ctx ends.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(errInterrupted) })
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	return reader
}

var errInterrupted = errors.New("interrupted")

// printable keeps text that came from users from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// usageError is a mistake in how a command was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// helped unwinds the parser once it has printed help.
type helped struct{}

func newParser(console Console, root *commands) (*kong.Kong, error) {
	return kong.New(root,
		kong.Name("duan"),
		kong.Description("A self-hosted URL shortener. Start with `duan serve`."),
		kong.Writers(console.Out, console.Err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.PostBuild(nameVariables),
		kong.Exit(func(int) { panic(helped{}) }),
	)
}

// Run runs a command, and returns its exit status.
func Run(ctx context.Context, args []string, console Console) (status int) {
	defer func() {
		if cause := recover(); cause != nil && cause != (helped{}) {
			panic(cause)
		}
	}()
	parser, err := newParser(console, new(commands))
	if err != nil {
		panic(err)
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(console.Err, "duan: %v\nRun `duan --help` to see how it is used.\n", err)
		return exitUsage
	}
	command.BindTo(ctx, (*context.Context)(nil))
	if err = command.Run(console); err == nil {
		return exitDone
	}
	fmt.Fprintln(console.Err, "duan:", err)
	if _, wrong := errors.AsType[usageError](err); wrong {
		return exitUsage
	}
	return exitFailed
}
