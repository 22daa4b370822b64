package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// The scripts ask the program itself, so they never go out of date. Where it has
// nothing to offer, the shell offers files.
var completionScripts = map[string]string{
	"bash": `_duan() { mapfile -t COMPREPLY < <(duan complete -- "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _duan duan
`,
	"zsh": `#compdef duan
_duan() {
  local -a found=(${(f)"$(duan complete -- "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _duan ]]; then _duan; else compdef _duan duan; fi
`,
	"fish": `complete -c duan -a '(duan complete -- (commandline -opc)[2..-1] (commandline -ct | string collect -a))'
`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(console Console) error {
	_, err := fmt.Fprint(console.Out, completionScripts[c.Shell])
	return err
}

// completeCommand prints what the last of some words could become.
type completeCommand struct {
	Words []string `arg:"" optional:"" sep:"none"`
}

func (c *completeCommand) Run(parse *kong.Context, console Console) error {
	for _, word := range complete(parse.Model.Node, c.Words) {
		fmt.Fprintln(console.Out, word)
	}
	return nil
}

func complete(command *kong.Node, words []string) (found []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	last, before := words[len(words)-1], ""
	for _, before = range words[:len(words)-1] {
		if i := slices.IndexFunc(command.Children, func(n *kong.Node) bool { return n.Name == before }); i >= 0 {
			command = command.Children[i]
		}
	}
	for _, child := range command.Children {
		if !child.Hidden {
			found = append(found, child.Name)
		}
	}
	for _, argument := range command.Positional {
		found = append(found, argument.EnumSlice()...)
	}
	for _, flag := range command.Flags {
		if before == "--"+flag.Name && !flag.IsBool() {
			found = flag.EnumSlice()
			break
		} else if strings.HasPrefix(last, "-") {
			found = append(found, "--"+flag.Name)
		}
	}
	return slices.DeleteFunc(found, func(word string) bool { return word == "" || !strings.HasPrefix(word, last) })
}
