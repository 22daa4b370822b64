package labels

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errBlankTag  = fault.Define("blank-tag", fault.InvalidField, "a tag needs a name")
	errNoSuchTag = fault.Define1[string]("no-such-tag", fault.NotFound, "none of your links has the tag {tag:q}")
	errTagExists = fault.Define1[string]("tag-exists", fault.Conflict,
		"some of your links have the tag {tag:q} already; to merge two tags, "+
			"use `duan edit --tag OLD --add-tags NEW --remove-tags OLD`")
	errTagTooLarge = fault.Define1[string]("tag-too-large", fault.TooLarge,
		"the tag {tag:q} is on too many links to change in one call; use `duan edit --tag`")
	errTooManyAtOnce = fault.Define1[int]("too-many-tags-at-once", fault.TooLarge,
		"one call removes at most {max} tags")
	errTagStays = fault.Define3[int, string, *fault.Error]("tag-stays", fault.Conflict,
		"{count} links still have the tag {tag:q}: {why}")
)
