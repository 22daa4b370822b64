package mongostore

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"duan/internal/lib/fault"
)

// permanentCodes are the errors that the same command would get again. Whatever
// is not listed may pass.
var permanentCodes = []int{
	2,     // BadValue
	13,    // Unauthorized: the user lacks a privilege
	14,    // TypeMismatch
	121,   // DocumentValidationFailure
	10334, // BSONObjectTooLarge
}

// markPermanent marks MongoDB's error if a retry will not mend it.
func markPermanent(err error) error {
	cause, ok := errors.AsType[mongo.ServerError](err)
	if ok && slices.ContainsFunc(permanentCodes, cause.HasErrorCode) {
		return fault.Permanent(err)
	}
	return err
}
