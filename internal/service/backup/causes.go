package backup

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	// ErrNeedsSQLite is the answer to a backup of any other store.
	ErrNeedsSQLite = fault.Define("backup-needs-sqlite", fault.Conflict,
		"duan backs up only SQLite; use this engine's own tool: pg_dump, mariadb-dump, mysqldump or mongodump")

	errNotOnSQLite = fault.Define("move-needs-sqlite", fault.Conflict,
		"only a service on SQLite can move while it runs; stop every node, and use `duan copy --from`")
	errBadTarget = fault.Define("bad-move-target", fault.InvalidField,
		"a running service moves to a postgres://, mysql:// or mongodb:// URL")
	errUnderWay = fault.Define("move-under-way", fault.Conflict,
		"another move is under way; interrupt its command to abandon it")
	errFailed = fault.Define1[string]("move-failed", fault.Conflict,
		"the move has stopped, and the service stays on SQLite: {why}")
	errUnmarked = fault.Define1[string]("move-unmarked", fault.Unavailable,
		"{why}; run the same command again once it answers, and before this node is restarted")
)
