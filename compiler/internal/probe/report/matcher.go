package report

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// matcherEvent reads a [capture.MatcherTable], a [capture.Match] or a [capture.NodeFacts], which
// only a detailed compile has. It returns nil for the tag of another event.
func (r *Reader) matcherEvent(tag byte) Event {
	switch tag {
	case 0xb0:
		return capture.MatcherTable{Size: r.number(), CRC: uint32(r.number()), Attributes: uint32(r.number())}
	case 0xb1:
		return capture.Match{Node: r.number(), Unknown: r.flag(), Candidates: list(r, func() capture.Candidate {
			return capture.Candidate{Offset: r.number(), Instructions: list(r, r.word), Failed: r.falseCheck(), Needs: r.word(), Also: r.falseCheck()}
		})}
	case 0xb2:
		return capture.NodeFacts{
			Node: r.number(), KnownBits: r.word(), SignBits: r.number(),
			Action: r.word(), ActionFor: r.word(), TypeAction: r.word(),
			IsSourceOfDivergence: r.flag(), DivergentFrom: r.word(),
		}
	}
	return nil
}

func (r *Reader) falseCheck() *capture.Check {
	offset := r.number()
	if offset == 0 {
		return nil
	}
	r.Charge(EventSize)
	check := &capture.Check{Offset: offset, Kind: checkKinds[r.number()], Number: r.number()}
	if node := r.number(); check.Kind != capture.SubtargetPredicate {
		check.Node = new(node)
	}
	return check
}
