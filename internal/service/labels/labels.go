// Package labels knows which tags and channels each owner's links have, so that
// they can be listed and offered without reading the links. It also renames and removes tags.
//
// Each label has a record, which is written before the first link that has it.
// A list leaves out those that no link has any more, and an erasure removes them.
package labels

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/backfill"
)

// Kind is a sort of label. The letters are stored.
type Kind string

// The kinds of label.
const (
	Tag     Kind = "t"
	Channel Kind = "c"
)

// everyone is the owner under which all owners' labels are listed, for admins.
const everyone link.Owner = 0

// label is one owner's tag or channel.
type label struct {
	kind  Kind
	owner link.Owner
	name  string
}

type record struct {
	Name string `json:"name"`
}

// prefix returns how the record of every label that starts like l is named.
func (l label) prefix() string {
	return fmt.Sprintf("%s/%d/%s", l.kind, l.owner, link.Fold(l.name))
}

// recordName sorts labels regardless of case. The hash tells apart those that
// differ only in case, and no label holds a tab.
func (l label) recordName() string {
	sum := sha256.Sum256([]byte(l.name))
	return fmt.Sprintf("%s\t%x", l.prefix(), sum[:8])
}

// labelsOf returns the labels of rows, once each.
func labelsOf(rows []*store.Row) (all []label) {
	seen := make(map[label]bool)
	add := func(l label) {
		if l.name != "" && !seen[l] {
			seen[l] = true
			all = append(all, l)
		}
	}
	for _, row := range rows {
		for _, owner := range [...]link.Owner{row.Owner, everyone} {
			add(label{kind: Channel, owner: owner, name: row.Channel})
			for _, tag := range row.Tags {
				add(label{kind: Tag, owner: owner, name: tag})
			}
		}
	}
	return all
}

func save(ctx context.Context, records store.Records, labels []label) error {
	bodies := make(map[string]record, len(labels))
	for _, l := range labels {
		bodies[l.recordName()] = record{Name: l.name}
	}
	return add(ctx, records, bodies)
}

// add stores records, which it gets by their names.
func add(ctx context.Context, records store.Records, bodies map[string]record) error {
	if len(bodies) == 0 {
		return nil
	}
	var added []store.Record
	// In one order, so that two nodes cannot each wait for the other's rows.
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		r, err := store.Encode(store.KindLabel, name, bodies[name])
		if err != nil {
			return err
		}
		added = append(added, r)
	}
	return records.AddRecords(ctx, added)
}

// Backfill records the labels of the links that format 1 made.
var Backfill = backfill.Backfill{
	Name: "labels",
	Step: backfill.OverLinks(func(ctx context.Context, s store.Store, rows []*store.Row) error {
		return save(ctx, s, labelsOf(rows))
	}),
}
