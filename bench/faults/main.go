// Command faults puts a cluster of the built binary under a mixed load, breaks it in
// the ways that a seed chooses, and checks the invariants against a ledger of every
// answer. It exits with 1 if one was violated. See docs/faults.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	o := options{progress: os.Stderr}
	flag.StringVar((*string)(&o.engine), "engine", string(sqlite), fmt.Sprint("the store: one of ", engines))
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the faults and the requests")
	flag.IntVar(&o.faults, "faults", 250, "how many faults to cause")
	flag.StringVar(&o.sabotage, "break", "", fmt.Sprint("build duan with a defect: one of ", sabotageNames()))
	flag.StringVar(&o.logs, "logs", "", "a folder to copy the servers' logs to")
	flag.Parse()
	if err := runAndPrint(o); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	}
}

func runAndPrint(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := run(ctx, o)
	if err != nil {
		return err
	}
	result.print(os.Stdout)
	if len(result.findings.violations) > 0 {
		return errors.New("an invariant was violated")
	}
	if all, excused := result.book.redirects(); o.engine.isEmbedded() && excused > all/10 {
		return errors.New("crashes excuse over a tenth of the clicks, so the run shows too little: run it longer, or on a quieter machine")
	}
	return nil
}
