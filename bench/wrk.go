package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"
)

var (
	//go:embed lua/summary.lua
	summaryScript string
	//go:embed lua/plan.lua
	planScript string
	//go:embed lua/visits.lua
	visitsScript string
	//go:embed lua/spread.lua
	spreadScript string
	//go:embed lua/creates.lua
	createsScript string
)

// load is what wrk sends, and where.
type load struct {
	origin string
	script string
	args   []string
}

// summary is what summary.lua prints.
type summary struct {
	Requests, Micros, P99Micros int64
	ClientSeconds               float64
	SocketErrors, WrongAnswers  int64
}

// round is one run of wrk against one server.
type round struct {
	requests   int64
	elapsed    time.Duration
	p99        time.Duration
	serverCPU  time.Duration
	clientCPU  time.Duration
	peakMemory int64
}

// measure runs one round against an idle server, and leaves it idle. Any failed
// request is an error.
func measure(ctx context.Context, r rig, server *process, l load) (round, error) {
	before, err := server.CPUTime()
	if err != nil {
		return round{}, err
	}
	s, err := runWrk(ctx, r, l)
	if err != nil {
		return round{}, err
	}
	if s.Requests == 0 || s.SocketErrors > 0 || s.WrongAnswers > 0 {
		return round{}, server.Failure(fmt.Sprintf("gave %d answers, of which %d were wrong, with %d socket errors or timeouts",
			s.Requests, s.WrongAnswers, s.SocketErrors))
	}
	after, err := server.settle(ctx)
	if err != nil {
		return round{}, err
	}
	result := round{
		requests:  s.Requests,
		elapsed:   time.Duration(s.Micros) * time.Microsecond,
		p99:       time.Duration(s.P99Micros) * time.Microsecond,
		serverCPU: after - before,
		clientCPU: time.Duration(s.ClientSeconds * float64(time.Second)),
	}
	log.Printf("  %-6s %7.0f a second, p99 %v, %.1f µs of CPU each",
		server.Name(), result.rate(), result.p99, result.microsEach())
	result.peakMemory, err = server.PeakMemory()
	return result, err
}

func runWrk(ctx context.Context, r rig, l load) (s summary, err error) {
	script := r.path("load.lua")
	if err := os.WriteFile(script, []byte(summaryScript+planScript+l.script), 0o600); err != nil {
		return s, err
	}
	args := append([]string{
		"--threads", "1", "--connections", strconv.Itoa(r.connections), "--duration", strconv.Itoa(r.seconds),
		"--timeout", "10", "--script", script, l.origin, "--",
	}, l.args...)
	output, err := pinned(ctx, r.clientCore, "wrk", args...).CombinedOutput()
	if err == nil {
		err = json.Unmarshal(output[bytes.LastIndex(output, []byte("\n{"))+1:], &s)
	}
	if err != nil {
		return s, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	return s, nil
}

// accountsFor reports whether a server's count fits the answers received. wrk
// ends each round with up to one answer unread on every connection.
func (r rig) accountsFor(received, served int64) bool {
	return received <= served && served <= received+int64(r.rounds*r.connections)
}
