package logs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const (
	firstPass      = "pre-isel-intrinsic-lowering"
	firstPassClass = "PreISelIntrinsicLoweringPass"
	// selector names the pass that selects instructions where the log does not.
	selector = "isel"
	// fewestPasses tells -print-before-all from -print-before with a few names.
	fewestPasses = 20
)

// A passHeader is a line like "*** IR Dump After Early CSE (early-cse) ***".
type passHeader struct {
	name, title string
	function    string // where the header names one
	isClass     bool   // the title is a class of the new pass manager
	before      bool
	omitted     bool // -print-changed saw no change
	ignored     bool
	endOfISel   bool
}

// passes is what holds for every function's dumps.
type passes struct {
	names        map[string]string // by title
	namesByClass map[string]string
	beforeAll    bool
	seen         int
}

// A history is how far one function has come.
type history struct {
	text       string
	inModule   bool // the text is from a dump of the whole module
	instances  map[string]int
	running    *passHeader // dumped before, and not yet after
	loops      map[string]*capture.Stage
	awaiting   *capture.Stage // a loop pass that changed the function
	awaitingAt int            // the line of its dump
	lines      map[string]bool
	linesOf    string
	unclaimed  *capture.Stage // the MIR at the end of ISel, until a pass's dump repeats it
}

func parsePassHeader(line string) (h passHeader, ok bool) {
	text, found := strings.CutPrefix(strings.TrimLeft(line, "#; "), "*** ")
	end := strings.Index(text, " ***")
	if !found || end < 0 {
		return h, false
	}
	switch text = strings.TrimSpace(text[:end]); {
	case text == "MachineFunction at end of ISel":
		return passHeader{name: selector, title: "Instruction Selection", endOfISel: true}, true
	case strings.HasPrefix(text, "IR Dump At Start"):
		return passHeader{name: firstPass, before: true}, true
	case hasAnyPrefix(text, "IR Pass ", "IR Deleted After "):
		return passHeader{ignored: true}, true
	}
	if text, h.before = strings.CutPrefix(text, "IR Dump Before "); !h.before {
		if text, found = strings.CutPrefix(text, "IR Dump After "); !found {
			return h, false
		}
	}
	text, h.omitted = strings.CutSuffix(text, " omitted because no change")
	h.ignored = strings.HasSuffix(text, " filtered out") || strings.HasSuffix(text, " (invalidated)")
	// The new pass manager prints a class, and the old one a description and an argument.
	if at := strings.Index(text, ") on "); at >= 0 {
		text, h.function = text[:at+1], text[at+5:]
	} else if class, function, found := strings.Cut(text, " on "); found && (!strings.Contains(class, " ") || strings.HasSuffix(class, ">")) {
		text, h.function, h.isClass = class, function, true
	}
	if at := strings.LastIndex(text, " ("); at >= 0 && strings.HasSuffix(text, ")") && !strings.Contains(text[at+2:], " ") {
		text, h.name = text[:at], text[at+2:len(text)-1]
	}
	// In older LLVMs all targets' selectors share one identity, which AMDGPU's has named.
	if h.name == "amdgpu-isel" && !strings.HasPrefix(text, "AMDGPU") {
		h.name = selector
	}
	if text == firstPassClass {
		h.name = firstPass
	}
	h.title, h.name = text, cmp.Or(h.name, nameFromTitle(text))
	h.ignored = h.ignored || hasAnyPrefix(text, "RequireAnalysisPass", "InvalidateAnalysisPass", "PassManager<", "FreeMachineFunction")
	return h, true
}

func nameFromTitle(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return c > 'z' || !isLower(byte(c)) && !isDigit(byte(c)) })
	return cmp.Or(strings.Join(words, "-"), "pass")
}

// isStage leaves out analyses and printers, as the probe does.
func (h *passHeader) isStage() bool {
	switch h.name {
	case "slotindexes", "liveintervals", "livestacks", "virtregmap", "liveregmatrix", "livedebugvars", "edge-bundles", "spill-code-placement",
		"machine-loops", "machine-cycles", "machine-trace-metrics", "machine-opt-remark-emitter", "machineverifier", "lcssa-verification",
		"stack-frame-layout", "machinedomtree", "machinepostdomtree", "machine-domfrontier":
		return false
	}
	return !strings.HasSuffix(h.title, "Analysis") && !strings.HasSuffix(h.title, "Assembly Printer")
}

// passLine reads the dump that a line begins, and reports whether it began one.
func (r *reader) passLine(margin, line string) bool {
	if line[0] != '*' && line[0] != '#' && line[0] != ';' {
		return false
	}
	h, isHeader := parsePassHeader(line)
	if !isHeader && !strings.HasPrefix(line, machineBegins) {
		return false
	}
	r.margin = margin
	if !isHeader {
		// The verifier and some passes print a function for reasons of their own.
		if r.passes.seen > 0 || r.capture.Origin == capture.FromLLC {
			return false
		}
		r.endBlock()
		if r.verdict.after == nil {
			r.note(headless, r.number)
		}
		r.record(cmp.Or(r.verdict.after, &passHeader{name: "mir", title: "Machine code"}), r.readMachineFunction(line), false)
		return true
	}
	r.endBlock()
	r.passes.seen++
	h.name = cmp.Or(r.passes.namesByClass[h.title], h.name)
	r.passes.names[h.title] = h.name
	if h.omitted {
		r.recordOmitted(&h)
		return true
	}
	at := r.number
	if _, glued, found := strings.Cut(line, " ***"); found && hasAnyPrefix(glued, "define ", "; ") {
		r.putBack(margin + glued) // as call graph passes print it
	}
	bodies, isModule, loop := r.readBodies()
	if h.ignored {
		return true
	}
	for _, body := range bodies {
		r.record(&h, body, isModule)
	}
	if f := r.function; len(loop) > 0 && f != nil {
		if h.before && r.passes.beforeAll {
			f.endRunning()
		}
		if (!h.before || r.passes.beforeAll) && f.recordLoop(&h, loop) {
			f.awaitingAt = at
		}
	}
	return true
}

func (r *reader) recordOmitted(h *passHeader) {
	functions := []*function{r.byName[strings.Trim(h.function, "()")]}
	if h.function == "[module]" && len(r.functions) <= 64 { // One short line must not make a stage for thousands.
		functions = r.functions
	}
	for _, f := range functions {
		if f != nil && f.text != "" && !h.ignored {
			f.add(h, f.text, f.inModule)
		}
	}
}

func (r *reader) record(h *passHeader, b body, isModule bool) {
	f := r.enter(b.function)
	if f.text != "" && kindOf(f.text) == capture.KindMIR && kindOf(b.text) == capture.KindIR {
		return // A module pass prints the IR, which no longer says what the function is.
	}
	if h.before && kindOf(b.text) == capture.KindMIR && !strings.Contains(b.text, "\nbb.") && !strings.Contains(b.text, "\nBB#") {
		f.endRunning()
		f.running = h
		return // The machine function is still empty.
	}
	if f.awaiting != nil {
		if kindOf(b.text) == capture.KindIR && b.text != f.text {
			f.awaiting.Unchanged, f.awaiting.Text = false, b.text
			f.text, f.inModule = b.text, isModule
			if !h.before {
				r.note(loopOnly, f.awaitingAt)
			}
		}
		f.awaiting = nil
	}
	f.loops = nil
	if h.endOfISel {
		f.selectedMIR = b.text
	}
	running := f.running
	f.running = nil
	switch {
	case !h.before:
		f.add(h, b.text, isModule)
		if h.endOfISel && running != nil {
			f.running = running
		}
		return
	case len(f.Stages) == 0 && (h.name == firstPass || r.passes.beforeAll && r.passes.seen == 1):
		f.add(&passHeader{name: capture.Input, title: "Input"}, b.text, isModule)
	case running != nil && r.passes.beforeAll:
		f.add(running, b.text, isModule)
	case len(f.Stages) == 0 || !r.passes.beforeAll && !f.holds(b.text, isModule):
		f.add(&passHeader{name: "before-" + h.name, title: "Before " + h.title}, b.text, isModule)
	}
	f.running = h
}

// endRunning lists the pass that was running, whose result the log does not show.
func (f *function) endRunning() {
	if f.running != nil && f.text != "" {
		f.add(f.running, f.text, f.inModule)
	}
}

func kindOf(text string) capture.Kind {
	if strings.HasPrefix(text, machineBegins) {
		return capture.KindMIR
	}
	return capture.KindIR
}

// holds reports whether the function already has that text. Alone and in its
// module, a function is printed with different numbers for its metadata.
func (f *function) holds(text string, isModule bool) bool {
	return text == f.text || isModule != f.inModule && equalButForMetadata(text, f.text)
}

func equalButForMetadata(a, b string) bool {
	for {
		x, restA, moreA := strings.Cut(a, "!")
		y, restB, moreB := strings.Cut(b, "!")
		if x != y || !moreA || !moreB {
			return x == y && moreA == moreB
		}
		a, b = restA[span(restA, isDigit):], restB[span(restB, isDigit):]
	}
}

func (f *function) nextName(name string) string {
	if f.instances == nil {
		f.instances = map[string]int{}
	}
	earlier := f.instances[name]
	if phaseNumber(name) >= 0 || name == capture.Asm {
		earlier++
	}
	if f.instances[name]++; earlier > 0 {
		return name + "," + strconv.Itoa(earlier)
	}
	return name
}

func (f *function) add(h *passHeader, text string, isModule bool) {
	if s := f.unclaimed; s != nil && strings.Contains(h.title+h.name, "Sel") {
		f.unclaimed, f.text = nil, text
		s.Name, s.Title, s.Text = f.nextName(h.name), h.title, text
		return
	}
	marksLiveness := h.name == "livevars" || h.name == "liveintervals"
	if !h.isStage() && f.text != "" && (!marksLiveness || text == f.text) {
		return
	}
	stage := &capture.Stage{Name: f.nextName(h.name), Title: h.title, Kind: kindOf(text), Unchanged: f.holds(text, isModule)}
	if !stage.Unchanged {
		stage.Text, f.text, f.inModule = text, text, isModule
	}
	f.unclaimed = nil
	if h.endOfISel {
		f.unclaimed = stage
	}
	f.Stages = append(f.Stages, stage)
}

// recordLoop notes a loop pass, which is one stage however many loops it
// visits, and reports whether it is the first to change the function.
func (f *function) recordLoop(h *passHeader, lines []string) bool {
	if f.text == "" || kindOf(f.text) != capture.KindIR {
		return false
	}
	if f.loops == nil {
		f.loops = map[string]*capture.Stage{}
	}
	if f.linesOf != f.text {
		f.linesOf, f.lines = f.text, map[string]bool{}
		for line := range strings.Lines(f.text) {
			f.lines[strings.TrimSpace(line)] = true
		}
	}
	stage := f.loops[h.name]
	f.running = nil
	if stage == nil {
		stage = &capture.Stage{Name: f.nextName(h.name), Title: h.title, Kind: capture.KindIR, Unchanged: true}
		f.loops[h.name], f.Stages = stage, append(f.Stages, stage)
	}
	for _, line := range lines {
		if f.awaiting == nil && !f.lines[line] {
			f.awaiting = stage
			return true
		}
	}
	return false
}
