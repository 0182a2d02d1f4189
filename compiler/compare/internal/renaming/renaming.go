// Package renaming keeps track of which register, block or value of one side
// stands for which of the other.
package renaming

// A Map is a one-to-one correspondence between the names of sides 0 and 1.
type Map [2]map[string]string

// New returns a Map in which every name is free.
func New() Map { return Map{{}, {}} }

// Bind makes a and b partners if both are free, and reports whether they are partners.
func (m Map) Bind(a, b string) bool {
	if partner, bound := m[0][a]; bound {
		return partner == b
	}
	if _, bound := m[1][b]; bound {
		return false
	}
	m[0][a], m[1][b] = b, a
	return true
}

// Unbind frees a name of side 0, and its partner.
func (m Map) Unbind(a string) {
	delete(m[1], m[0][a])
	delete(m[0], a)
}

// Shared spells a name the same as its partner, and returns "" for a free one.
func (m Map) Shared(side int, name string) string {
	partner, bound := m[side][name]
	switch {
	case !bound:
		return ""
	case side == 0:
		return name + "=" + partner
	default:
		return partner + "=" + name
	}
}

// Mirror returns a view of the same Map with the sides swapped.
func (m Map) Mirror() Map { return Map{m[1], m[0]} }
