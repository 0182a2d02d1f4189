package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Name is what LLVM's debug output calls the unit.
func (u *Unit) Name() string { return fmt.Sprintf("SU(%d)", u.ID) }

// Opcode is that of the instruction, or of a bundle's first with their number.
func (u *Unit) Opcode() string {
	if len(u.Members) > 0 {
		return fmt.Sprintf("%s {%d}", syntax.Opcode(capture.KindMIR, u.Members[0].Text), len(u.Members))
	}
	return syntax.Opcode(capture.KindMIR, u.Text)
}

var (
	operandNoise  = regexp.MustCompile(`\b(killed|dead|undef|renamable|internal|early-clobber) |:\w+|\(tied-def \d+\)`)
	registerTuple = regexp.MustCompile(`([$.][a-z]+\d+)(?:_[a-z]+\d+)*_[a-z]+(\d+)\b`)
)

// Operands returns the explicit ones in short: without flags and classes, and with $vgpr0_vgpr1 as $vgpr0-1.
func (u *Unit) Operands() string {
	text := u.Text
	if len(u.Members) > 0 {
		text = u.Members[0].Text
	}
	_, operands := syntax.ExplicitOperands(text)
	return registerTuple.ReplaceAllString(operandNoise.ReplaceAllString(strings.Join(operands, ", "), ""), "$1-$2")
}

// WholeText has a bundle's members too, on one line.
func (u *Unit) WholeText() string {
	var members []string
	for _, member := range u.Members {
		members = append(members, member.Text)
	}
	if members == nil {
		return u.Text
	}
	return fmt.Sprintf("%s { %s }", u.Text, strings.Join(members, "; "))
}

// Describe names an edge's kind, cause and latency.
func Describe(e capture.Edge) string {
	text := string(e.Kind)
	if e.Cause != "" {
		text += " " + registerTuple.ReplaceAllString(e.Cause, "$1-$2")
	}
	return fmt.Sprintf("%s, latency %d", text, e.Latency)
}

// The reasons of a unit that no pick explains.
const (
	Reverted capture.Reason = "Reverted"
	Unknown  capture.Reason = "Unknown"
)

// Reason returns why a unit has its place.
func (g *Graph) Reason(u *Unit) capture.Reason {
	switch {
	case u.Pick > 0:
		return cmp.Or(g.Picks[u.Pick-1].Reason, Unknown)
	case g.isReverted():
		return Reverted
	}
	return Unknown
}

func (g *Graph) isReverted() bool {
	return !g.Rearranged && len(g.Picks) == 0 && slices.ContainsFunc(g.Attempts, func(a capture.Attempt) bool { return a.Outcome == capture.AttemptReverted })
}

var meanings = map[capture.Reason]string{
	"Only1":           "no other unit was ready",
	"PhysReg":         "this order keeps the copy or move of a physical register near its use or definition",
	"RegExcess":       "it does most to keep the pressure within the register limit",
	"RegCritical":     "it does most to keep a critical pressure from rising",
	"RegMax":          "it does most to keep the region's highest pressure from rising",
	"Stall":           "it stalls for fewer cycles",
	"Cluster":         "it continues a cluster",
	"Weak":            "it goes against fewer weak edges",
	"ResourceReduce":  "it uses less of the busiest resource",
	"ResourceDemand":  "it uses more of the resource that limits the rest of the region",
	"TopDepthReduce":  "less latency leads to it",
	"TopPathReduce":   "more latency follows it",
	"BotHeightReduce": "less latency follows it",
	"BotPathReduce":   "more latency leads to it",
	"NodeOrder":       "no heuristic decided, so the earlier order did",
	"FirstValid":      "it was first in the queue, and no heuristic set it apart from the others",
	"LatencyPriority": "the list scheduler takes the ready unit with the most latency after it, unless that has a hazard",
	Reverted:          "the schedule was reverted, so it kept its place",
	Unknown:           "this scheduler does not say why",
}

// Meaning puts a reason into words.
func Meaning(r capture.Reason) string { return meanings[r] }

// Pressure spells the counts of a pick, or is empty where LLVM tracked none.
func (g *Graph) Pressure(p capture.Pick) string {
	var counts []string
	for i, count := range p.Pressure[:min(len(p.Pressure), len(g.PressureSets))] {
		counts = append(counts, fmt.Sprintf("%s %d", g.PressureSets[i], count))
	}
	return strings.Join(counts, ", ")
}

// End names the end of the region at which a pick was made.
func End(p capture.Pick) string {
	if p.Top {
		return "top"
	}
	return "bottom"
}

// Outcome says which stage gave the order and what became of the others. It is empty for a scheduler that makes one attempt.
func (g *Graph) Outcome() string {
	var sentences, others []string
	if g.Rearranged {
		sentences = append(sentences, "The pass changed the order after its picks, so their reasons are not known.")
	} else if g.isReverted() && !slices.ContainsFunc(g.Attempts, func(a capture.Attempt) bool { return a.Outcome == capture.AttemptKept }) {
		sentences = append(sentences, "No schedule was kept.")
	}
	for _, attempt := range g.Attempts {
		switch attempt.Outcome {
		case capture.AttemptKept:
			sentences = append(sentences, "Kept from "+attempt.Stage+".")
		case capture.AttemptUnchanged:
			others = append(others, attempt.Stage+" changed nothing.")
		default:
			others = append(others, fmt.Sprintf("%s was %s.", attempt.Stage, attempt.Outcome))
		}
	}
	return strings.Join(append(sentences, others...), " ")
}

// Title names the region within its stage.
func (g *Graph) Title() string {
	return fmt.Sprintf("%s, region %d: %s", g.Block, g.Number, Count(len(g.Units), "unit"))
}

// Count spells a number of things.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// WhyUnrecorded says why a scheduler's stage has no Schedule.
func WhyUnrecorded(c *capture.Capture) string {
	if c.Origin != capture.FromProbe {
		return "only the probe sees a scheduler's graph, and this comes from a log or a plain llc"
	}
	return "this compile did not record it"
}
