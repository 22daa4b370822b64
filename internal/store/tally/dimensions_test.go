package tally_test

import (
	"slices"
	"testing"

	"duan/internal/store/tally"
)

func TestUnknownDimensionsSurviveARewrite(t *testing.T) {
	newer := []tally.Share{{tally.Source, "a", 3}, {tally.Dimensions, "x", 3}, {255, "y", 3}}
	stored, err := tally.Decode(tally.Encode(newer))
	if err != nil {
		t.Fatal(err)
	}
	added := tally.Tally{Shares: []tally.Share{{tally.Source, "b", 1}}}
	got := tally.Sum(tally.Tally{Shares: stored}, added).Trim(1).Shares
	want := []tally.Share{{tally.Source, "a", 3}, {tally.Source, tally.Other, 1}, newer[1], newer[2]}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
