package e2e

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
	"duan/internal/testlab/testenv"
)

// dump backs a store up without duan, and returns a function that puts it back.
func dump(t *testing.T, store string) (restore func()) {
	address, err := url.Parse(store)
	must(t, err)
	switch address.Scheme {
	case "postgres":
		script := runTool(t, nil, "pg_dump", "--clean", "--if-exists", store)
		return func() { runTool(t, script, "psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", store) }
	case "mysql":
		server := []string{"--no-defaults", "-h", address.Hostname(), "-P", address.Port(), "-u", "root", cluster.Database(store)}
		script := runTool(t, nil, "mariadb-dump", append(server, "--single-transaction", "--hex-blob")...)
		return func() { runTool(t, script, "mariadb", server...) }
	}
	return dumpMongo(t, store)
}

func runTool(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		testenv.Missing(t, name+", from Debian's client of the engine, on PATH")
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &stderr)
	}
	return output
}

// dumpMongo copies every document, as mongodump does, which the server's package lacks.
func dumpMongo(t *testing.T, store string) (restore func()) {
	client, err := mongo.Connect(options.Client().ApplyURI(store))
	must(t, err)
	t.Cleanup(func() { must(t, client.Disconnect(context.Background())) })
	db := client.Database(cluster.Database(store))
	names, err := db.ListCollectionNames(t.Context(), bson.D{{Key: "type", Value: "collection"}})
	must(t, err)
	saved := make(map[string][]bson.Raw)
	for _, name := range names {
		if !strings.HasPrefix(name, "duan_") {
			continue
		}
		cursor, err := db.Collection(name).Find(t.Context(), bson.D{})
		must(t, err)
		var documents []bson.Raw
		must(t, cursor.All(t.Context(), &documents))
		saved[name] = documents
	}
	return func() {
		for name, documents := range saved {
			_, err := db.Collection(name).DeleteMany(t.Context(), bson.D{})
			if err == nil && len(documents) > 0 {
				_, err = db.Collection(name).InsertMany(t.Context(), documents)
			}
			must(t, err)
		}
	}
}

func aRestoreByTheEnginesOwnToolsRepeatsNoCode(t *testing.T, store string) {
	valkey, err := clustertest.Lab(t).Valkey(t.Context())
	clustertest.Check(t, err)
	inStore := nodeFlags(store, "--redis", valkey.URL())
	inRedis := nodeFlags(store, "--redis", valkey.URL(), "--counter", "redis")
	book, idle := newCodeBook(t), startServer(t, inStore...)
	kept := book.fill(idle)
	restore := dump(t, store)

	busy := startServer(t, inRedis...)
	lost := book.fill(busy)
	busy.create(newLink{LongURL: example("lost"), Alias: "sale"})
	busy.wantRedirect("sale", example("lost")) // which puts it in Redis
	busy.kill()
	idle.stop()

	restore()
	for _, s := range []*server{idle, busy} {
		s.start()
		book.fill(s)
		s.wantRedirect(kept.Code, kept.LongURL)
		s.wantStatus(lost.Code, http.StatusNotFound)
		s.wantStatus("sale", http.StatusNotFound)
	}
	busy.stop()
	idle.stop()

	// The same backup again, on a new machine that has no Redis.
	restore()
	if made := book.fill(startServer(t, nodeFlags(store)...)); len(made.Code) != len(kept.Code) {
		t.Errorf("codes grew from %s to %s", kept.Code, made.Code)
	}
}
