package admin

import (
	"context"
	"io"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// Backup writes a consistent copy of a SQLite store.
func (s *Service) Backup(ctx context.Context, actor accounts.Actor, out io.Writer) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	if s.Copy == nil {
		return link.Errorf(link.Conflict, "duan backs up only SQLite; use this engine's own tool: pg_dump, mariadb-dump, mysqldump or mongodump")
	}
	// The copy holds every secret, so asking for it is logged even if it fails.
	s.note(ctx, actor, "backup", "store", "")
	return s.Copy(ctx, out)
}
