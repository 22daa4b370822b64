package fault

var errInternal = Define("internal", Internal,
	"the server failed, and trying again will not help; its log says why")

// permanent has the text of the error that it marks, for the log. Users get errInternal.
type permanent struct{ cause error }

func (p permanent) Error() string { return p.cause.Error() }

func (p permanent) Unwrap() []error { return []error{errInternal.New(), p.cause} }

// Permanent marks an error of the store or the machine as one that a retry will
// not mend, so that its reason is Internal. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

// IsServerSide reports whether err is the server's failure rather than the caller's
// mistake, and so belongs in the log.
func IsServerSide(err error) bool { return Is(err, Unavailable) || Is(err, Internal) }
