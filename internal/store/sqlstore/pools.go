package sqlstore

import (
	"database/sql"
	"fmt"
	"strconv"
	"time"
)

const (
	// maxConnsOption is the parameter of a store's URL that caps a node's connections.
	maxConnsOption = "pool_max_conns"
	// defaultMaxConns is the size of PgBouncer's default pool.
	defaultMaxConns = 20
	leastMaxConns   = 6
)

func parseMaxConns(text string) (int, error) {
	if text == "" {
		return defaultMaxConns, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < leastMaxConns {
		return 0, fmt.Errorf("%s in the store's URL must be a number, and at least %d", maxConnsOption, leastMaxConns)
	}
	return count, nil
}

// pools shares the node's connections out: by default 12, 3 and 5.
func (e *engine) pools() (lookups, scans, writes *sql.DB) {
	forScans := max(1, e.maxConns/6)
	forWrites := max(2, e.maxConns/4)
	return e.pool(e.maxConns - forScans - forWrites), e.pool(forScans), e.pool(forWrites)
}

func (e *engine) pool(size int) *sql.DB {
	db := sql.OpenDB(e)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(10 * time.Second)
	// Even busy connections then follow a changed address or setting.
	db.SetConnMaxLifetime(time.Minute)
	return db
}
