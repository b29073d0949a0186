package value

import "github.com/google/uuid"

// UUID reads a cell that holds a UUID as 16 bytes or in any usual spelling.
func (v Value) UUID() (uuid.UUID, bool) {
	if v.Class == ClassBlob && len(v.Text) == len(uuid.Nil) {
		return uuid.UUID([]byte(v.Text)), true
	}
	id, err := uuid.Parse(v.Text)
	return id, err == nil
}
