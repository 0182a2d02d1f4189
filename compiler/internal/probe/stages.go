package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A decoder turns a compile's report into a Capture.
type decoder struct {
	report
	out     *outcome
	capture *capture.Capture

	functions []*function
	passes    []*pass
	instances map[string]int // how many passes have each name

	// What is running now.
	pass     *pass
	function *function
	phase    string
	block    *block

	anyPassRan bool
	finished   bool
	refusal    Refusal
	firstError *capture.Failure
	fatal      *capture.Failure
	addresses  map[int]int // of nodes, to their ids
}

type pass struct {
	name, title string
	scheduled   bool // by the target, and not just required by another pass
}

type function struct {
	*capture.Function
	text   string                   // the latest
	irIDs  []int                    // of the lines of the latest IR
	stages map[*pass]*capture.Stage // a loop pass runs many times, and is one stage
	phases []*capture.Stage         // of the pass that is running

	machine *machine // only in a detailed compile
}

func newDecoder(out *outcome, limits Limits) *decoder {
	return &decoder{
		report:    report{out.report, 2*limits.Output - int64(len(out.stdout)+len(out.stderr))},
		out:       out,
		capture:   &capture.Capture{Version: capture.Version, Functions: []*capture.Function{}},
		instances: map[string]int{},
		addresses: map[int]int{},
	}
}

func decodeCapture(out *outcome, limits Limits) (*capture.Capture, error) {
	d := newDecoder(out, limits)
	// The last words of a child that died may be nonsense, and the rest is still good.
	if err := d.each(d.event); err != nil && out.signal == 0 {
		return nil, err
	}
	if d.refusal != "" {
		return nil, d.refusal
	}
	d.conclude(limits)
	d.keepInterruptedPhase()
	d.keepInterruptedSteps()
	for _, f := range d.functions {
		f.placePhases()
	}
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
	case tagAddress:
		address, id := d.number(), d.number()
		d.addresses[address] = id
	case tagVerdict:
		d.out.verdicts = append(d.out.verdicts, Verdict{d.text(), d.text()})
	case tagRefused:
		d.refusal = Refusal(d.text())
	case tagFinished:
		d.finished = true
	case tagFunction:
		f := &capture.Function{Name: d.text(), TargetCPU: d.text(), TargetFeatures: d.text(), Stages: []*capture.Stage{}}
		d.capture.Functions = append(d.capture.Functions, f)
		d.functions = append(d.functions, &function{Function: f, stages: map[*pass]*capture.Stage{}})
	case tagPass:
		d.readPass()
	case tagPrinter:
		d.passes[d.number()].name = capture.Asm
	case tagEnter:
		pass, numberPlusOne := d.passes[d.number()], d.number()
		d.pass, d.anyPassRan = pass, true
		if numberPlusOne > 0 {
			d.function = d.functions[numberPlusOne-1]
		}
	case tagLeave:
		d.pass, d.function, d.phase, d.block = nil, nil, "", nil
	case tagText:
		d.readText()
	case tagAssembly:
		f, begin, end := d.functions[d.number()], d.number(), d.number()
		f.Stages = append(f.Stages, &capture.Stage{Name: capture.Asm, Title: "Assembly", Kind: capture.KindAsm, Text: d.out.stdout[begin:end]})
		f.numberAssembly(begin)
	case tagInstruction:
		d.readInstruction()
	case tagInstructionLines:
		d.readInstructionLines()
	case tagMachineIDs, tagOrigin, tagRegisterRead, tagMachineStep, tagEmitted:
		d.machineEvent(tag)
	case tagRemoved:
		d.removed(d.functions[d.number()])
	default:
		d.dagEvent(tag)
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
	d.passes = append(d.passes, &pass{name, title, scheduled})
}

func (d *decoder) readText() {
	f, isMachine, text := d.functions[d.number()], d.flag(), d.text()
	kind, changed := capture.KindIR, text != ""
	if isMachine {
		kind = capture.KindMIR
	}
	if changed {
		f.text = withoutAddresses(strings.TrimLeft(text, "\n"))
	}
	if d.pass == nil {
		f.Stages = append(f.Stages, &capture.Stage{Name: capture.Input, Title: "Input", Kind: kind, Text: f.text, IDs: f.idsOf(kind)})
		return
	}
	f.Removed = nil
	f.placePhases()
	stage := f.stages[d.pass]
	if stage == nil {
		if !changed && !d.pass.scheduled {
			return
		}
		stage = &capture.Stage{Name: d.pass.name, Title: d.pass.title, Kind: kind, Unchanged: true}
		f.stages[d.pass] = stage
		f.Stages = append(f.Stages, stage)
	}
	// Loop passes take turns, so one that has changed anything must end up current.
	if changed || !stage.Unchanged {
		stage.Unchanged, stage.Text, stage.IDs = false, f.text, f.idsOf(kind)
	}
}

// placePhases lists the DAG phases that have run, ahead of their pass.
func (f *function) placePhases() {
	for _, phase := range f.phases {
		if len(phase.DAGs) > 0 {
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
