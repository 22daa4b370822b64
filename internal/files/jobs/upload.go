package jobs

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"duan/internal/files/parse"
	"duan/internal/files/results"
	"duan/internal/files/shorten"
	"duan/internal/lib/durable"
	"duan/internal/lib/sheet"
	"duan/internal/service/accounts"
)

// An upload past a limit is refused. Only a count of clicks, which can be made again, makes room for another.
const (
	// MaxOfUser is how many files to shorten or import a user or a team can have. They can have as many counts of clicks.
	MaxOfUser = 5
	maxJobs   = 100
	// maxBytes bounds the uploads on disk. Results take about as much again.
	maxBytes       = 4 << 30
	maxBytesOfUser = 2 << 30
	maxNameBytes   = 200
)

// Upload is a file that a user has sent.
type Upload struct {
	Kind    Kind
	Name    string
	Content io.Reader
	// Token, if set, names the form that sent it. The same file from the same form makes one job.
	Token string
	// Zone is the time zone of a sheet's times.
	Zone string
	// Campaign and Owner are those of the page that a sheet of orders was dropped on.
	Campaign, Owner string
	// Channels are those of a campaign that is to be mended.
	Channels []string
}

// Add takes a file, starts to check it or to count its clicks, and returns the job's id.
func (m *Manager) Add(actor accounts.Actor, upload Upload) (string, error) {
	if err := mayRun(actor, upload.Kind); err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", upload.Token, upload.Kind, upload.Name)
	j, err := m.take(actor, upload.Kind, upload.Name, io.TeeReader(upload.Content, hash))
	if err != nil {
		return "", err
	}
	origin := ""
	if upload.Token != "" {
		origin = hex.EncodeToString(hash.Sum(nil))
	}
	id := m.publish(actor, j, origin)
	if id != j.id {
		return id, nil
	}
	if upload.Kind == Orders {
		return id, m.addOrders(actor, j, upload)
	}
	if upload.Kind == Clicks {
		return id, m.Count(actor, id, results.Options{Zone: upload.Zone})
	}
	return id, m.Check(actor, id, shorten.Options{Campaign: upload.Campaign, Channels: upload.Channels, DateOptions: parse.DateOptions{Zone: upload.Zone}})
}

// take stores a file as a job that is still hidden.
func (m *Manager) take(actor accounts.Actor, kind Kind, name string, content io.Reader) (*job, error) {
	if kind == Clicks {
		m.dropOldestCount(actor)
	}
	j, err := m.reserve(actor, kind, name)
	if err != nil {
		return nil, err
	}
	if err := m.receive(j, content); err != nil {
		m.drop(func(other *job) bool { return other == j })
		return nil, err
	}
	return j, nil
}

// dropOldestCount makes room for a count of clicks, if the actor has the most.
func (m *Manager) dropOldestCount(actor accounts.Actor) {
	counts := slices.DeleteFunc(m.List(actor), func(j Job) bool { return j.Kind != Clicks })
	if len(counts) < MaxOfUser {
		return
	}
	oldest := slices.MinFunc(counts, func(a, b Job) int { return a.KeptUntil.Compare(b.KeptUntil) })
	m.drop(func(j *job) bool { return j.id == oldest.ID && !j.Busy() })
}

// publish shows a hidden job, or drops it if it is a repeat. It returns the id of the one that stands.
func (m *Manager) publish(actor accounts.Actor, j *job, origin string) string {
	var first *job
	m.update(func() {
		first = m.withOrigin(actor, origin)
		j.Origin = origin
		j.uploading = first != nil
	})
	if first == nil {
		return j.id
	}
	m.drop(func(other *job) bool { return other == j })
	return first.id
}

// withOrigin needs the lock, and returns nil if the actor has no such job.
func (m *Manager) withOrigin(actor accounts.Actor, origin string) *job {
	for _, j := range m.jobs {
		if origin != "" && j.Origin == origin && m.isListed(j, actor) {
			return j
		}
	}
	return nil
}

func mayRun(actor accounts.Actor, kind Kind) error {
	if err := actor.May(accounts.Full); err != nil {
		return err
	}
	if err := actor.MayChange(actor.Place()); err != nil || kind != Import {
		return err
	}
	return actor.MayAdminister()
}

func (m *Manager) reserve(actor accounts.Actor, kind Kind, name string) (*job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	own := 0
	for _, j := range m.jobs {
		if j.owner == m.ownerOf(actor) && (j.Kind == Clicks) == (kind == Clicks) {
			own++
		}
	}
	if own >= MaxOfUser {
		return nil, errTooManyOwnFiles.New(MaxOfUser)
	}
	if len(m.jobs) >= maxJobs {
		return nil, errTooManyFiles.New()
	}
	j := newJob(Job{
		ID:        strings.ToLower(rand.Text()),
		Name:      strings.ToValidUTF8(name[max(0, len(name)-maxNameBytes):], ""),
		Kind:      kind,
		State:     Incomplete,
		CreatedAt: m.now(),
		KeptUntil: m.now().Add(lifetime),
	}, m.ownerOf(actor), 0)
	j.uploading = true
	j.erasuresSeen = m.erasuresEnd
	m.jobs = append(m.jobs, j)
	return j, nil
}

type usage struct {
	ownBytes, bytes int64
}

// usage needs the lock.
func (m *Manager) usage(of owner) (u usage) {
	for _, j := range m.jobs {
		u.bytes += j.size
		if j.owner == of {
			u.ownBytes += j.size
		}
	}
	return u
}

func (m *Manager) receive(j *job, content io.Reader) error {
	if err := os.MkdirAll(m.path(j.id, ""), 0o700); err != nil {
		return err
	}
	return durable.Write(m.path(j.id, inputFile), func(file io.Writer) error {
		_, err := io.Copy(counted{file, m, j}, content)
		return err
	})
}

// counted is a writer that charges a job for what passes through it.
type counted struct {
	file io.Writer
	m    *Manager
	j    *job
}

func (c counted) Write(data []byte) (int, error) {
	if err := c.m.charge(c.j, int64(len(data))); err != nil {
		return 0, err
	}
	return c.file.Write(data)
}

func (m *Manager) charge(j *job, bytes int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch used := m.usage(j.owner); {
	case j.size+bytes > sheet.MaxText:
		return sheet.TooLarge()
	case used.ownBytes+bytes > maxBytesOfUser:
		return errOwnFilesTooLarge.New(maxBytesOfUser >> 20)
	case used.bytes+bytes > maxBytes:
		return errTooManyFiles.New()
	}
	j.size += bytes
	return nil
}
