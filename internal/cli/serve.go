package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"

	"duan/internal/server"
)

type serveCommand struct {
	Config string `placeholder:"FILE" help:"A TOML file of settings, named like the flags. Flags and variables come before it."`
	server.Settings
}

func (c *serveCommand) Run(ctx context.Context, console Console, parse *kong.Context) error {
	c.OpenPublicPorts(isGiven(parse, "listen"))
	if err := c.Check(); err != nil {
		return usageError{err}
	}
	build := thisVersion()
	c.Release, c.Commit = build.Release, build.Commit
	return server.Run(ctx, c.Settings, console.Out, console.Err)
}

// isGiven reports whether a setting comes from a flag, a variable or the file.
func isGiven(parse *kong.Context, name string) bool {
	for _, step := range parse.Path {
		if step.Flag != nil && step.Flag.Name == name {
			return true
		}
	}
	return os.Getenv(variableOf(name)) != ""
}

func variableOf(flag string) string {
	return "DUAN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// nameVariables gives each setting of serve its variable. Other commands' flags
// have one only where they say so.
func nameVariables(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		if command.Name != "serve" {
			continue
		}
		for _, flag := range command.Flags {
			flag.Envs = []string{variableOf(flag.Name)}
			// An empty variable is an unset one, as in a Compose file.
			if value, set := os.LookupEnv(flag.Envs[0]); value != "" || !set {
				flag.Tag.Envs = flag.Envs
			}
		}
	}
	return nil
}

// BeforeResolve is kong's hook for reading the settings file.
func (c *serveCommand) BeforeResolve(parse *kong.Context) error {
	flags := parse.Selected().Flags
	path, _ := parse.FlagValue(flags[slices.IndexFunc(flags, func(f *kong.Flag) bool { return f.Name == "config" })]).(string)
	if path == "" {
		return nil
	}
	file, err := readSettings(path, flags)
	if err != nil {
		return fmt.Errorf("--config %s: %w", path, err)
	}
	parse.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		// Left alone, kong would put the file before the variables.
		value, set := file[flag.Name]
		if !set || slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
			return nil, nil
		}
		return string(value), nil
	}))
	return nil
}

// flagText is a value of the settings file, as it would be written in a flag.
type flagText string

func readSettings(path string, flags []*kong.Flag) (map[string]flagText, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &document); err != nil {
		if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := wrong.Position()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	settings := make(map[string]flagText, len(document))
	for _, key := range slices.Sorted(maps.Keys(document)) {
		name := strings.ReplaceAll(key, "_", "-")
		if name == "config" || !slices.ContainsFunc(flags, func(f *kong.Flag) bool { return f.Name == name }) {
			return nil, fmt.Errorf("unknown setting %q; `duan serve --help` lists them", key)
		}
		if _, twice := settings[name]; twice {
			return nil, fmt.Errorf("the setting %q is given twice", name)
		}
		switch value := document[key].(type) {
		case map[string]any:
			return nil, fmt.Errorf("the setting %q must be a value, not a table", key)
		case []any:
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			settings[name] = flagText(strings.Join(items, ","))
		default:
			settings[name] = flagText(fmt.Sprint(value))
		}
	}
	return settings, nil
}
