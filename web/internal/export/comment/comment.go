// Package comment writes a scene as a review comment in Markdown. It uses no
// HTML and pads its table, so that it also reads well as plain text.
package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Options shape a comment.
type Options struct {
	Link    string // a permalink, or an address that holds the whole state
	Mermaid bool   // add a graph of the changed nodes, for hosts that draw it

	// FirstStep is of the function FirstStepFunc. Without it, the scene may know that of the function in view.
	FirstStep     *lineage.Parting
	FirstStepFunc string
	Notes         []string // on how the sides were compiled, where the scene does not say
}

// Scope is the Kind of the note which says that a Capture was cut down to the note's Function.
const Scope = "scope"

// Sizes, in bytes. The shares apply only to a comment that does not fit whole.
const (
	maxSize     = 16 << 10 // Gerrit's limit, the lowest of the hosts'
	linkShare   = 6 << 10
	shortLink   = 500 // as a permalink is
	graphShare  = 4 << 10
	tableShare  = 3 << 10
	leftOutRoom = 1 << 10
	minExcerpt  = 400 // less of a listing says nothing

	maxFlags, maxMessage, maxName, maxLine = 1200, 600, 100, 400
)

// A draft is all that there is to say, before any of it is cut.
type draft struct {
	head     string // never cut: each piece of it is clipped
	link     string
	table    []string // lines; the first two are its header
	peaks    string   // never cut: it has a few short lines, and those of the first step
	graph    string
	listings []listing
	leftOut  []string
}

// Markdown returns the comment, which is at most 16 KiB.
func Markdown(s *scene.Scene, o Options) string {
	d := draft{head: verdict(s) + "\n\n" + settings(s) + notes(s, o) + "\n" + failures(s), table: functionTable(s), listings: listings(s)}
	d.peaks = livePeaks(s) + firstStep(s, o)
	if o.Link != "" {
		d.link = "[Open in ISel Explorer](" + destination(o.Link) + ")\n\n"
	}
	if i := slices.IndexFunc(d.listings, func(l listing) bool { return l.dags != nil }); o.Mermaid && i >= 0 {
		graph, hidden := mermaid(d.listings[i].dags)
		d.graph = d.listings[i].title + ", as a graph:\n\n" + fenced("mermaid", graph)
		if hidden > 0 {
			d.leftOut = append(d.leftOut, count(hidden, "node")+" of the graph")
		}
	}
	if text := d.String(); len(text) <= maxSize {
		return text
	}
	d.shorten()
	return d.String()
}

func (d *draft) String() string {
	var b strings.Builder
	b.WriteString(d.head + d.link)
	if len(d.table) > 0 {
		b.WriteString(strings.Join(d.table, "") + "\n")
	}
	assembly := d.assembly()
	for _, l := range d.listings[:assembly] {
		b.WriteString(l.String())
	}
	b.WriteString(d.peaks + d.graph)
	for _, l := range d.listings[assembly:] {
		b.WriteString(l.String())
	}
	if len(d.leftOut) > 0 {
		b.WriteString("Left out for size: " + strings.Join(d.leftOut, "; ") + ".\n")
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

// assembly counts the listings of llc's output, which come first.
func (d *draft) assembly() int {
	return slices.IndexFunc(append(slices.Clip(d.listings), listing{}), func(l listing) bool { return !l.isOutput })
}

// shorten cuts the assembly last: a long link and the graph stay only if it has room beside them.
func (d *draft) shorten() {
	room := maxSize - leftOutRoom - len(d.head) - len(d.peaks)
	reserved := min(len(strings.Join(d.table, "")), tableShare)
	for _, l := range d.listings[:d.assembly()] {
		reserved += len(l.String())
	}
	if len(d.link) > max(shortLink, min(linkShare, room-reserved)) {
		d.leftOut = append(d.leftOut, "the link, which holds all the IR (a permalink is short)")
		d.link = ""
	}
	room -= len(d.link)
	if d.graph != "" && len(d.graph) > min(graphShare, room/2, room-reserved) {
		d.graph, d.leftOut = "", slices.DeleteFunc(d.leftOut, func(s string) bool { return strings.HasSuffix(s, " of the graph") })
		d.leftOut = append(d.leftOut, "the graph")
	}
	room -= len(d.graph)
	if kept := max(fitting(d.table, min(tableShare, room/2)), 2); kept < len(d.table) {
		d.leftOut = append(d.leftOut, fmt.Sprintf("%d of the table's %d functions", len(d.table)-kept, len(d.table)-2))
		d.table = d.table[:kept]
	}
	room -= len(strings.Join(d.table, "")) + 1

	// Listings are kept in order. Only one is cut short, and it ends the comment.
	for i, l := range d.listings {
		if size := len(l.String()); size <= room {
			room -= size
			continue
		}
		if room >= minExcerpt {
			// Fewer lines never need a longer fence.
			kept := fitting(l.lines, room-(len(l.String())-len(strings.Join(l.lines, ""))))
			if kept > 0 {
				d.leftOut = append(d.leftOut, fmt.Sprintf("the last %d of the %d lines of %s", len(l.lines)-kept, len(l.lines), l.title))
				d.listings[i].lines = l.lines[:kept]
				i++
			}
		}
		if rest := d.listings[i:]; len(rest) > 0 {
			lines := 0
			for _, l := range rest {
				lines += len(l.lines)
			}
			d.leftOut = append(d.leftOut, fmt.Sprintf("%s (%s)", count(len(rest), "more listing"), count(lines, "line")))
		}
		d.listings = d.listings[:i]
		return
	}
}

// fitting returns how many of the first lines fit.
func fitting(lines []string, room int) int {
	for i, line := range lines {
		if room -= len(line); room < 0 {
			return i
		}
	}
	return len(lines)
}

// compared reports whether the scene has a second compile, even one that LLVM refused.
func compared(s *scene.Scene) bool {
	return len(s.State.Inputs()) > 1 && (s.Base != nil || s.BaseRefusal != "")
}

func settings(s *scene.Scene) string {
	line := func(label string, in state.Input, c *capture.Capture) string {
		request, _ := s.State.Request(in) // flags that cannot be read are reported as the failure
		text := "- " + label
		if c != nil {
			text += "LLVM " + plain(c.LLVM) + ", "
		}
		if c != nil && c.Clang != nil {
			return text + code(clip(scene.CommandOf(c.Clang), maxFlags))
		}
		return text + code(clip(llcflags.Command(request.Flags), maxFlags))
	}
	inputs := s.State.Inputs()
	text := line("", inputs[0], s.Latest) + "\n"
	if compared(s) {
		text = line("Before: ", inputs[1], s.Base) + "\n" + line("After: ", inputs[0], s.Latest)
		if inputs[0].Source != inputs[1].Source {
			text += ", on other " + s.TextName()
		}
		text += "\n"
	}
	for _, d := range cmp.Or(s.Latest, &capture.Capture{}).Diagnostics {
		if d.Kind == Scope {
			text += "- Only " + functionName(d.Function) + " is included"
			if compared(s) && s.Base != nil && len(s.Base.Functions) > len(s.Latest.Functions) && s.Latest.Failure == nil {
				text += ", which only the side before has"
			}
			text += "\n"
		}
	}
	if s.Diff != nil && s.State.Compare.OpcodesOnly {
		text += "- IR, MIR and assembly are compared by opcode alone\n"
	}
	if s.Diff != nil && s.Diff.Report != nil && s.Diff.Report.AssemblyOnly > 0 {
		text += "- " + s.Diff.Report.Caveat() + "\n"
	}
	return text
}

func failures(s *scene.Scene) string {
	text := ""
	add := func(label, refusal string, c *capture.Capture) {
		text += warnings(label, c)

		if c == nil || c.Failure == nil {
			if refusal != "" {
				text += label + "LLVM was not run:\n\n" + fenced("text", clip(refusal, maxMessage))
			}
			return
		}
		f := c.Failure
		text += label + cmp.Or(failureWords[c.Status], "LLVM failed")
		text += placeOf(c)
		if f.Line > 0 {
			text += fmt.Sprintf(" at line %d", f.Line)
		}
		text += ":\n\n" + fenced("text", clip(f.Message, maxMessage))
	}
	if !compared(s) {
		add("", s.Refusal, s.Latest)
		return text
	}
	add("Before, ", s.BaseRefusal, s.Base)
	add("After, ", s.Refusal, s.Latest)
	return text
}

// warnings returns LLVM's first few, such as that it does not know the processor.
func warnings(label string, c *capture.Capture) string {
	var messages []string
	for _, d := range cmp.Or(c, &capture.Capture{}).Diagnostics {
		if d.Severity == capture.Warning && !slices.Contains(messages, d.Message) {
			messages = append(messages, d.Message)
		}
	}
	if messages == nil {
		return ""
	}
	return label + "LLVM warned:\n\n" + fenced("text", clip(strings.Join(messages, "\n"), maxMessage))
}

var failureWords = map[capture.Status]string{
	capture.InvalidInput: "LLVM refused the input", capture.Crashed: "LLVM crashed",
	capture.Timeout: "LLVM ran out of time", capture.TooLarge: "the compile grew too large",
}
