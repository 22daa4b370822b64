package httpx

import "duan/internal/service/accounts"

// NeedExtension is the member of an OpenAPI operation that holds its Need.
const NeedExtension = "x-needs"

// Need is the key that a route of the API needs. The zero Need is any key.
type Need struct {
	// Scope is the narrowest scope that will do. A full key covers every scope.
	Scope accounts.Scope `json:"scope,omitempty"`
	// Role is set if the key's user must be an admin.
	Role accounts.Role `json:"role,omitempty"`
}
