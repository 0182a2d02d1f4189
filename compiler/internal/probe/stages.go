package probe

import (
	"bytes"
	"cmp"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A decoder turns a compile's report into a Capture.
type decoder struct {
	report
	capture *capture.Capture

	functions []*function
	passes    []*pass
	instances map[string]int      // how many passes have each name
	types     map[string][]string // the lists of result types so far, which nodes share
	assembly  []assembly
	script    []byte // of the latest text, for its room
	verdicts  []Verdict
	damage    error

	packer
	stdout io.ReaderAt // as far as the child has come

	// What is running now.
	pass     *pass
	function *function
	phase    string
	block    *block

	latestPass *pass
	finished   bool
	refusal    Refusal
	firstError *capture.Failure
	fatal      *capture.Failure
	addresses  map[int]int // of nodes, to their ids
}

type pass struct {
	number      int
	name, title string
	scheduled   bool                            // by the target, and not just required by another pass
	idle        map[capture.Kind]*capture.Stage // shared by the functions in which it changed nothing
}

type function struct {
	*capture.Function
	text     string           // the latest
	printed  []byte           // the same before it was tidied, which the next is a change of
	packed   *packedText      // in their place
	irIDs    []int            // of the lines of the latest IR
	staged   big.Int          // has a bit for each pass with a stage: a loop pass runs many times, and is one stage
	changers big.Int          // the same for those that changed it
	shelved  []*capture.Stage // what Stages lacks after its first, while it is in the backlog
	phases   []*capture.Stage // of the pass that is running, as in phaseNames; nil until one runs

	machine *machine // only in a detailed compile
}

// An assembly is a function's last stage, which waits for the child's stdout.
type assembly struct {
	stage      *capture.Stage
	begin, end int
	machine    *machine
}

func assemblyStage(text string) *capture.Stage {
	return &capture.Stage{Name: capture.Asm, Title: "Assembly", Kind: capture.KindAsm, Text: text}
}

func newDecoder(r report) *decoder {
	return &decoder{
		report:    r,
		capture:   &capture.Capture{Version: capture.Version, Functions: []*capture.Function{}},
		instances: map[string]int{},
		types:     map[string][]string{},
		addresses: map[int]int{},
	}
}

// decodeCapture decodes the report of a child that has ended.
func decodeCapture(out *outcome, limits Limits) (*capture.Capture, error) {
	d := newDecoder(newReport(bytes.NewReader(out.report), limits.room()))
	d.readAll()
	return d.finish(out, limits)
}

func (d *decoder) readAll() {
	d.damage = d.each(func(tag byte) bool {
		d.event(tag)
		return true
	})
	if d.archive != nil {
		d.endPackedBlock()
		d.archive.close()
		d.capture.Diagnostics = d.allDiagnostics()
	}
}

// fillAssembly gives the functions their parts of stdout.
func (d *decoder) fillAssembly(stdout string) {
	for _, a := range d.assembly {
		if 0 <= a.begin && a.begin <= a.end && a.end <= len(stdout) { // or else the report is damaged
			a.stage.Text = stdout[a.begin:a.end]
			a.machine.numberAssembly(a.stage, a.begin)
		}
	}
}

// finish adds what the child left besides its report.
func (d *decoder) finish(out *outcome, limits Limits) (*capture.Capture, error) {
	// The last words of a child that died may be nonsense, and the rest is still good.
	if d.damage != nil && out.signal == 0 {
		return nil, d.damage
	}
	out.verdicts = d.verdicts
	d.fillAssembly(out.stdout)
	if d.refusal != "" {
		return nil, d.refusal
	}
	d.conclude(out, limits)
	d.keepInterruptedPhase()
	d.keepInterruptedSteps()
	for _, f := range d.functions {
		f.unshelve()
		d.placePhases(f)
	}
	d.placePackings(nil)
	return d.capture, nil
}

func (d *decoder) event(tag byte) {
	switch tag {
	case tagTriple:
		d.capture.Triple = d.text()
	case tagDiagnostic:
		d.readDiagnostic()
	case tagFatal:
		d.fatal = d.failureHere(d.text())
		d.packFatal()
	case tagAddress:
		address, id := d.number(), d.number()
		d.addresses[address] = id
	case tagVerdict:
		d.verdicts = append(d.verdicts, Verdict{d.text(), d.text()})
	case tagRefused:
		d.refusal = Refusal(d.text())
	case tagFinished:
		d.finished = true
	case tagFunction:
		f := &capture.Function{Name: d.text(), TargetCPU: d.text(), TargetFeatures: d.text(), Stages: []*capture.Stage{}}
		d.capture.Functions = append(d.capture.Functions, f)
		d.functions = append(d.functions, &function{Function: f})
	case tagPass:
		d.readPass()
	case tagPrinter:
		d.passes[d.number()].name = capture.Asm
	case tagEnter:
		pass, numberPlusOne := d.passes[d.number()], d.number()
		d.pass, d.latestPass = pass, pass
		if numberPlusOne > 0 {
			d.function = d.functions[numberPlusOne-1]
		}
	case tagLeave:
		if d.archive != nil {
			d.endPackedBlock()
			d.putAsideDiagnostics()
		}
		d.pass, d.function, d.phase, d.block = nil, nil, "", nil
	case tagText:
		d.readText()
	case tagAssembly:
		f, begin, end := d.functions[d.number()], d.number(), d.number()
		f.unshelve()
		d.previewFunction(f, begin, end)
		stage := assemblyStage("")
		d.assembly = append(d.assembly, assembly{stage, begin, end, f.machine})
		f.Stages, f.machine = append(f.Stages, stage), nil
		if d.archive != nil {
			d.shelve(f)
		}
	case tagInstruction:
		d.readInstruction()
	case tagInstructionLines:
		d.readInstructionLines()
	case tagMachineIDs, tagOrigin, tagRegisterRead, tagMachineStep, tagEmitted:
		d.machineEvent(tag)
	case tagRemoved:
		d.removed(d.functions[d.number()])
	case tagBlock:
		d.readBlock()
	default:
		if d.packing != nil {
			d.packEvent(tag)
		} else {
			d.dagEvent(tag)
		}
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (d *decoder) readPass() {
	name, title, scheduled := d.text(), d.text(), d.flag()
	if name == "" { // llc has no name for a pass that is not registered.
		name = cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(title), "-"), "-"), "pass")
	}
	earlier := d.instances[name]
	d.instances[name]++
	if earlier > 0 {
		name += "," + strconv.Itoa(earlier)
	}
	d.passes = append(d.passes, &pass{len(d.passes), name, title, scheduled, map[capture.Kind]*capture.Stage{}})
}

func (d *decoder) readText() {
	f, kind := d.functions[d.number()], capture.KindIR
	if d.flag() {
		kind = capture.KindMIR
	}
	changed := d.updateText(f, kind)
	f.unshelve()
	if d.pass == nil {
		f.Stages = append(f.Stages, &capture.Stage{Name: capture.Input, Title: "Input", Kind: kind, Text: f.text, Packed: f.packing(), IDs: f.idsOf(kind)})
		return
	}
	if f.Removed = nil; f.phases != nil {
		d.placePhases(f)
		d.previewPhases(f)
	}
	at := f.placeOf(d.pass)
	if at < 0 {
		if !changed && !d.pass.scheduled {
			return
		}
		at = len(f.Stages)
		f.Stages = append(f.Stages, d.pass.idleStage(kind))
		f.staged.SetBit(&f.staged, d.pass.number, 1)
	}
	// Loop passes take turns, so one that has changed anything must end up current.
	if !changed && f.changers.Bit(d.pass.number) == 0 {
		return
	}
	f.changers.SetBit(&f.changers, d.pass.number, 1)
	if stage := f.Stages[at]; d.archive != nil {
		d.addPacking(stagedPacking{f, f.packing(), at})
	} else {
		f.Stages[at] = &capture.Stage{Name: stage.Name, Title: stage.Title, Kind: stage.Kind, Text: f.text, IDs: f.idsOf(kind), Rewrites: stage.Rewrites}
	}
}

// placeOf returns -1 for a pass that has left the function no stage.
func (f *function) placeOf(p *pass) int {
	if p == nil || f.staged.Bit(p.number) == 0 {
		return -1
	}
	at := len(f.Stages) - 1
	for at >= 0 && f.Stages[at].Name != p.name {
		at--
	}
	return at
}

// stageOf returns nil for such a pass.
func (f *function) stageOf(p *pass) *capture.Stage {
	if at := f.placeOf(p); at >= 0 {
		return f.Stages[at]
	}
	return nil
}

func (p *pass) idleStage(kind capture.Kind) *capture.Stage {
	if p.idle[kind] == nil {
		p.idle[kind] = &capture.Stage{Name: p.name, Title: p.title, Kind: kind, Unchanged: true}
	}
	return p.idle[kind]
}

// placePhases lists the DAG phases that have run, ahead of their pass.
func (d *decoder) placePhases(f *function) {
	for i, phase := range f.phases {
		switch {
		case phase == nil:
		case phase.Packed != nil:
			d.addPacking(stagedPacking{f, phase.Packed, len(f.Stages)})
			f.Stages = append(f.Stages, emptyPhases[i])
		case len(phase.DAGs) > 0:
			f.Stages = append(f.Stages, phase)
		}
	}
	f.phases = nil
}

func (d *decoder) removed(f *function) {
	f.Removed = &capture.Removal{Pass: d.pass.name}
	for _, said := range slices.Backward(d.capture.Diagnostics) {
		if said.Pass != d.pass.name {
			break
		}
		if said.Function == f.Name {
			f.Removed.Reason = said.Message
			break
		}
	}
}

var metadataAddress = regexp.MustCompile(`<0x[0-9a-f]+>`)

// withoutAddresses hides where LLVM keeps metadata that has no number, since
// that differs from run to run.
func withoutAddresses(text string) string {
	if !strings.Contains(text, "<0x") {
		return text
	}
	return metadataAddress.ReplaceAllString(text, "<unnumbered>")
}
