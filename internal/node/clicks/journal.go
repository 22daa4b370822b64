package clicks

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// The journal is a folder of segments named SENDER-NUMBER.clicks1. The sender
// is random and new at each start, so that a copied or restored folder cannot
// pass its new clicks off as old ones. A segment is a run of frames: a length
// and a CRC-32C, 4 bytes each and little-endian, and then that many bytes of
// clicks. Only the newest segment grows. Once sealed, a segment is shipped
// whole, and then removed.
const (
	segmentSuffix = ".clicks1"
	frameHeader   = 8
	// maxFrame bounds the buffer, which is written as one frame.
	maxFrame = 32 << 20
)

var (
	castagnoli     = crc32.MakeTable(crc32.Castagnoli)
	errJournalFull = errors.New("the click journal is full")
)

type segment struct {
	sender string
	number int64
	size   int64
}

type journal struct {
	folder string
	limit  int64
	lock   *flock.Flock

	mu     sync.Mutex
	sealed []segment
	// open is being written to file, which is nil until there is a click for it.
	open segment
	file *os.File
	size int64
}

// openJournal takes the folder for this process. What earlier ones left there
// counts as sealed.
func openJournal(folder string, limit int64) (*journal, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	j := &journal{folder: folder, limit: limit, lock: flock.New(filepath.Join(folder, "lock"))}
	j.open = segment{sender: rand.Text(), number: 1}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another duan server is already using %s; give this one another --data folder", folder)
	}
	// The order of names is the order of each sender's numbers.
	files, err := os.ReadDir(folder)
	for _, file := range files {
		var s segment
		name, ours := strings.CutSuffix(file.Name(), segmentSuffix)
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
	return filepath.Join(j.folder, fmt.Sprintf("%s-%012d%s", s.sender, s.number, segmentSuffix))
}

// append writes a frame, whose first frameHeader bytes it fills in. If it says
// that the frame was not written, no reader will ever see those clicks.
func (j *journal) append(frame []byte) (written bool, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.size+int64(len(frame)) > j.limit {
		return false, errJournalFull
	}
	if j.file == nil {
		if j.file, err = os.OpenFile(j.path(j.open), os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
			return false, err
		}
		syncFolder(j.folder)
	}
	fillHeader(frame)
	// A frame that is cut short fails its checksum, and the next overwrites it.
	if _, err := j.file.WriteAt(frame, j.open.size); err != nil {
		return false, err
	}
	j.open.size += int64(len(frame))
	j.size += int64(len(frame))
	err = j.file.Sync()
	if j.open.size > j.limit/4 {
		j.sealOpen()
	}
	return true, err
}

func fillHeader(frame []byte) {
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
	binary.LittleEndian.PutUint32(frame[4:], crc32.Checksum(frame[frameHeader:], castagnoli))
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
	j.file, j.open = nil, segment{sender: j.open.sender, number: j.open.number + 1}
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

// readFrames passes each whole frame of a segment to visit, and stops quietly
// at the first that is torn.
func readFrames(r io.Reader, visit func(clicks []byte) error) error {
	var header [frameHeader]byte
	var clicks []byte
	for {
		_, err := io.ReadFull(r, header[:])
		if length := int(binary.LittleEndian.Uint32(header[:])); err == nil && length <= maxFrame {
			clicks = slices.Grow(clicks[:0], length)[:length]
			_, err = io.ReadFull(r, clicks)
		} else if err == nil {
			return nil
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case err != nil:
			return err
		case crc32.Checksum(clicks, castagnoli) != binary.LittleEndian.Uint32(header[4:]):
			return nil
		}
		if err := visit(clicks); err != nil {
			return err
		}
	}
}
