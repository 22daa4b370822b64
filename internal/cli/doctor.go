package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"duan/internal/service/checks"
)

type doctorCommand struct{ Remote }

var checkTable = table[checks.Check]{[]string{"CHECK", "RESULT", "DETAIL"}, func(c checks.Check) []string {
	if c.OK {
		return []string{c.Name, "ok", c.Detail}
	}
	return []string{c.Name, "FAILED", c.Detail}
}}

func (c *doctorCommand) Run(ctx context.Context, console Console) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	list, err := runChecks(ctx, client)
	if err != nil {
		return err
	}
	if c.JSON {
		err = console.printJSON(list)
	} else {
		err = printTable(console, checkTable.header, list.Checks, checkTable.row)
	}
	var failed []string
	for _, check := range list.Checks {
		if !check.OK {
			failed = append(failed, printable(check.Name))
		}
	}
	if err != nil || len(failed) == 0 {
		return err
	}
	return fmt.Errorf("these checks failed: %s", strings.Join(failed, ", "))
}

// runChecks gives a server that does not answer as a check that has failed.
func runChecks(ctx context.Context, client *client) (checks.Checklist, error) {
	if err := client.checkHealth(ctx); err != nil && ctx.Err() == nil {
		detail := err.Error() + ". Start it, or correct --server or --data. If it stops by itself, " +
			"the end of its log says why: try `journalctl -u duan` or `docker compose logs`."
		return checks.Checklist{Checks: []checks.Check{{Name: "server", Detail: detail}}}, nil
	}
	return fetch[checks.Checklist](ctx, client, call{method: "GET", path: "/checks"})
}

type healthCommand struct {
	Server string `env:"DUAN_SERVER" placeholder:"URL" help:"The service. By default, the one that last ran on this machine."`
	Data   string `env:"DUAN_DATA" placeholder:"FOLDER" help:"The local service's data folder, if it is not the default."`
}

func (c *healthCommand) Run(ctx context.Context) error {
	remote := Remote{Server: c.Server, Data: c.Data}
	client, err := remote.connect()
	if err != nil {
		return err
	}
	return client.checkHealth(ctx)
}

// checkHealth needs neither a key nor the store.
func (c *client) checkHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server+"/-/healthz", nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("%s does not answer (%w)", c.server, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered its health check with %d", c.server, response.StatusCode)
	}
	return nil
}
