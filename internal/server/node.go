package server

import "context"

// base is the parts of a node that every service stands on.
type base struct {
	*process
	*storage
	*cluster
	site *site
}

// node is one running server.
type node struct {
	base
	access   *access
	admin    *admin
	visiting *visiting
	linking  *linking
	reading  *reading
	upkeep   *upkeep
}

// startNode starts the services. Each part is given those that it needs, which fixes the order.
func startNode(ctx context.Context, b base) (*node, error) {
	access, err := startAccess(ctx, b)
	if err != nil {
		return nil, err
	}
	// This comes before all that causes events, which must know from the start what webhooks want.
	events, err := startEvents(ctx, b)
	if err != nil {
		return nil, err
	}
	admin, err := startAdmin(ctx, b, access, events)
	if err != nil {
		return nil, err
	}
	visiting, err := startVisiting(ctx, b, access, admin, events)
	if err != nil {
		return nil, err
	}
	linking, err := startLinking(ctx, b, access, admin, events)
	if err != nil {
		return nil, err
	}
	reading, err := startReading(ctx, b, access, admin, events, visiting, linking)
	if err != nil {
		return nil, err
	}
	upkeep, err := startUpkeep(ctx, b, access)
	if err != nil {
		return nil, err
	}
	return &node{b, access, admin, visiting, linking, reading, upkeep}, nil
}
