package form

// The fields that the dashboard adds to forms. A form's own fields may have any
// name that does not start with "form.", except "language" and "theme".
const (
	TokenField = "form.token"
	// ZoneField is the time zone in which the form showed its times.
	ZoneField = "form.zone"
	// TeamField is the team in which the form was shown, or 0 for none.
	TeamField = "form.team"
	// DraftField holds another form, to be shown again.
	DraftField = "form.draft"
	// SureField is the box that confirms what cannot be undone.
	SureField = "form.sure"
	// passwordsField names the form's password fields, againField those of them
	// that must be typed again, and withoutField those that the user has given up.
	passwordsField = "form.passwords"
	againField     = "form.again"
	withoutField   = "form.without"
	// WasPrefix starts the name of a field that tells what another held at first.
	WasPrefix = "form.was."
)
