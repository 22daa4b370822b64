package clicks

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"duan/internal/lib/diskspace"
	"duan/internal/lib/durable"
)

// The journal is a folder of segments named SENDER-NUMBER.clicksF, where F is
// the format. The sender is random and new at each start, so that a copied
// or restored folder cannot pass its new clicks off as old ones. A segment is a
// run of frames: see frames.go. Only the newest segment grows. Once sealed, a
// segment is shipped whole, and then removed.
const (
	firstSuffix   = ".clicks1"
	secondSuffix  = ".clicks2"
	segmentSuffix = ".clicks3"
	// noteRoom is kept beyond the journal's limit, for saying how many clicks it had no room for.
	noteRoom = 1 << 20
)

var (
	errJournalFull = errors.New("the click journal is full")
	errDiskLow     = errors.New("the disk is nearly full")
)

type segment struct {
	sender string
	number int64
	// suffix says which format it has.
	suffix string
	size   int64
	// clicks is known only of the open segment.
	clicks int64
	// inherited is set if an earlier run left it.
	inherited bool
	// data is set for a segment of the overflow, which has no file.
	data []byte
}

func firstSegment() segment { return segment{sender: rand.Text(), number: 1, suffix: segmentSuffix} }

func (s segment) next() segment {
	return segment{sender: s.sender, number: s.number + 1, suffix: segmentSuffix}
}

type journal struct {
	folder string
	limit  int64
	// reserve is how much of the disk is left free for others.
	reserve int64
	lock    *flock.Flock

	mu     sync.Mutex
	sealed []segment
	// open is being written to file, which is nil until there is a click for it.
	open segment
	file *os.File
	size int64
	// newest is the frame that was appended last.
	newest placedFrame
}

// placedFrame is where in the journal a frame's clicks lie.
type placedFrame struct {
	segment segment
	span    span
}

// openJournal takes the folder for this process. What earlier ones left there
// counts as sealed.
func openJournal(folder string, limit int64) (*journal, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	j := &journal{folder: folder, limit: limit, lock: flock.New(filepath.Join(folder, "lock"))}
	j.open = firstSegment()
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another duan server is already using %s; give this one another --data folder", folder)
	}
	// The order of names is the order of each sender's numbers.
	files, err := os.ReadDir(folder)
	for _, file := range files {
		s := segment{suffix: filepath.Ext(file.Name()), inherited: true}
		name := strings.TrimSuffix(file.Name(), s.suffix)
		ours := slices.Contains([]string{firstSuffix, secondSuffix, segmentSuffix}, s.suffix)
		if _, err := fmt.Sscanf(strings.Replace(name, "-", " ", 1), "%s %d", &s.sender, &s.number); !ours || err != nil {
			continue
		}
		if info, err := file.Info(); err == nil {
			s.size = info.Size()
		}
		j.sealed, j.size = append(j.sealed, s), j.size+s.size
	}
	if err != nil {
		return nil, errors.Join(err, j.lock.Close())
	}
	return j, nil
}

func (j *journal) path(s segment) string {
	return filepath.Join(j.folder, fmt.Sprintf("%s-%012d%s", s.sender, s.number, s.suffix))
}

// checkRoom returns an error unless the journal may grow by size. The caller holds the lock.
func (j *journal) checkRoom(size int64) error {
	if j.size+size > j.limit {
		return errJournalFull
	}
	if j.reserve > 0 && diskspace.Free(j.folder)-size < j.reserve {
		return errDiskLow
	}
	return nil
}

// append writes a frame, whose header it fills in. If it says that the frame was
// not written, no reader will ever see those clicks.
func (j *journal) append(f *frame) (written bool, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.checkRoom(int64(len(f.data))); err != nil {
		return false, err
	}
	return j.write(f)
}

// appendNote is append for a small frame that may take the journal a little past its limit.
func (j *journal) appendNote(f *frame) (written bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.size < j.limit+noteRoom {
		written, _ = j.write(f) // The next clicks meet the same error, and report it.
	}
	return written
}

func (j *journal) write(f *frame) (written bool, err error) {
	if j.file == nil {
		if j.file, err = os.OpenFile(j.path(j.open), os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
			return false, err
		}
		syncFolder(j.folder)
	}
	f.fillHeader(j.open.clicks)
	if _, err := j.file.WriteAt(f.data, j.open.size); err != nil {
		// Readers skip a frame that is cut short, and the next overwrites it. Were
		// the next shorter, they would take what is left for damage.
		return false, errors.Join(err, j.file.Truncate(j.open.size))
	}
	start, end := j.open.size+frameHeader, j.open.size+int64(len(f.data))
	j.newest = placedFrame{segment: j.open, span: span{start: start, end: end, clicks: f.clicks}}
	j.open.clicks += f.clicks
	j.open.size += int64(len(f.data))
	j.size += int64(len(f.data))
	err = j.file.Sync()
	if j.open.size > j.limit/4 {
		j.sealOpen()
	}
	return true, err
}

// adopt writes out a segment of the overflow. Under the same name it gives the same
// shipments, so it does not matter whether some of those are in the store already.
func (j *journal) adopt(s segment) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.checkRoom(s.size); err != nil {
		return err
	}
	err := durable.Write(j.path(s), func(out io.Writer) error {
		_, err := out.Write(s.data)
		return err
	})
	if err != nil {
		return err
	}
	s.data = nil
	j.sealed, j.size = append(j.sealed, s), j.size+s.size
	return nil
}

func (j *journal) newestFrame() placedFrame {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.newest
}

// syncFolder makes a new file's name durable, on systems that allow it.
func syncFolder(folder string) {
	if f, err := os.Open(folder); err == nil {
		_ = f.Sync()
		f.Close()
	}
}

func (j *journal) sealOpen() {
	if j.open.size == 0 {
		return
	}
	j.file.Close()
	j.sealed = append(j.sealed, j.open)
	j.file, j.open = nil, j.open.next()
}

// oldest returns the next segment to ship. The open one is sealed only when no
// other waits, so while the store is slow or away it grows, and more is merged.
func (j *journal) oldest() (s segment, last, found bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.sealed) == 0 {
		j.sealOpen()
		last = true
	}
	if len(j.sealed) == 0 {
		return segment{}, true, false
	}
	return j.sealed[0], last, true
}

// remove deletes the segment that oldest returned.
func (j *journal) remove(s segment) error {
	if err := os.Remove(j.path(s)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sealed, j.size = slices.Delete(j.sealed, 0, 1), j.size-s.size
	return nil
}

func (j *journal) bytes() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}

func (j *journal) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		j.file.Close()
	}
	return j.lock.Close()
}
