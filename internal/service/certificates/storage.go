package certificates

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/caddyserver/certmagic"

	"duan/internal/store"
)

// storeTimeout bounds work on the store that has no caller to wait for it.
const storeTimeout = 10 * time.Second

// storage is a certmagic.Storage in records. The library's keys are like paths of files.
type storage struct {
	*locks
	records store.Records
	now     func() time.Time
}

func newStorage(records store.Records, now func() time.Time) *storage {
	return &storage{locks: newLocks(records, now), records: records, now: now}
}

type file struct {
	Key      string    `json:"key"`
	Data     []byte    `json:"data"`
	Modified time.Time `json:"modified"`
}

// keptOfKey is how much of a key its record's name shows. A key can hold a long host twice.
const keptOfKey = 400

func fileName(key string) string {
	if len(key) <= keptOfKey {
		return "file/" + key
	}
	return fmt.Sprintf("file/%s#%x", key[:keptOfKey], sha256.Sum256([]byte(key)))
}

func (s *storage) Store(ctx context.Context, key string, value []byte) error {
	_, err := store.Modify(ctx, s.records, store.KindCertificate, fileName(key), func(f *file) error {
		*f = file{Key: key, Data: value, Modified: s.now().UTC()}
		return nil
	})
	return err
}

func (s *storage) load(ctx context.Context, key string) (file, error) {
	f, err := store.Load[file](ctx, s.records, store.KindCertificate, fileName(key))
	if errors.Is(err, store.ErrNotFound) {
		return f, fs.ErrNotExist
	}
	return f, err
}

func (s *storage) Load(ctx context.Context, key string) ([]byte, error) {
	f, err := s.load(ctx, key)
	return f.Data, err
}

// below returns the keys of all files under a folder.
func (s *storage) below(ctx context.Context, folder string) (keys []string, err error) {
	folder = strings.TrimSuffix(folder, "/") + "/"
	prefix := "file/" + folder[:min(len(folder), keptOfKey)]
	query := store.RecordQuery{Kind: store.KindCertificate, Limit: 20}
	for {
		records, err := store.ListWithPrefix(ctx, s.records, prefix, query)
		if err != nil {
			return keys, err
		}
		for _, r := range records {
			f, err := store.Decode[file](r)
			if err != nil {
				return nil, err
			}
			if strings.HasPrefix(f.Key, folder) {
				keys = append(keys, f.Key)
			}
			query.After = r.Name
		}
		if len(records) < query.Limit {
			return keys, nil
		}
	}
}

func (s *storage) Delete(ctx context.Context, key string) error {
	keys, err := s.below(ctx, key)
	if err != nil {
		return err
	}
	names := []string{fileName(key)}
	for _, inner := range keys {
		names = append(names, fileName(inner))
	}
	return s.records.DeleteRecords(ctx, store.KindCertificate, names...)
}

func (s *storage) Exists(ctx context.Context, key string) bool {
	_, err := s.Stat(ctx, key)
	return err == nil
}

func (s *storage) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	keys, err := s.below(ctx, folder)
	if err == nil && len(keys) == 0 {
		return nil, fs.ErrNotExist
	}
	if recursive {
		return keys, err
	}
	folder = strings.TrimSuffix(folder, "/") + "/"
	for i, key := range keys {
		child, _, _ := strings.Cut(strings.TrimPrefix(key, folder), "/")
		keys[i] = folder + child
	}
	slices.Sort(keys)
	return slices.Compact(keys), err
}

func (s *storage) Stat(ctx context.Context, key string) (certmagic.KeyInfo, error) {
	f, err := s.load(ctx, key)
	if !errors.Is(err, fs.ErrNotExist) {
		return certmagic.KeyInfo{Key: key, Modified: f.Modified, Size: int64(len(f.Data)), IsTerminal: true}, err
	}
	_, err = s.List(ctx, key, true)
	return certmagic.KeyInfo{Key: key}, err
}
