package store

import "context"

// CopiedRecord is the system record which says that a store is a backup or a copy, whose
// original may still be in use. The first node to start on it pauses the webhooks, and removes it.
const CopiedRecord = "copied"

// MarkCopied gives a store its CopiedRecord.
func MarkCopied(ctx context.Context, records Records) error {
	_, err := Modify(ctx, records, KindSystem, CopiedRecord, func(*struct{}) error { return nil })
	return err
}
