package pressure

// PeakDuring returns a register's kind, the most registers of that kind that are live while it is,
// and the id of the first instruction with so many. The kind is nil if the register is never live.
func (p *Profile) PeakDuring(register string) (k *Kind, peak, id int) {
	for _, r := range p.ranges.Registers {
		if r.Name != register {
			continue
		}
		for _, s := range r.Segments {
			for slot := s[0]; slot <= s[1]; slot++ {
				if count := p.Kinds[r.Kind].slots[slot]; count > peak {
					k, peak, id = p.Kinds[r.Kind], count, p.ids[slot/2]
				}
			}
		}
	}
	return k, peak, id
}
