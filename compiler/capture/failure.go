package capture

// A Failure says where and why a compile stopped.
type Failure struct {
	Message  string `json:"message"` // LLVM's words, without the "LLVM ERROR:" or "llc: error:" prefix
	Function string `json:"function,omitempty"`
	Pass     string `json:"pass,omitempty"`  // the pass that was running, named as a Stage is
	Phase    string `json:"phase,omitempty"` // the DAG stage that was being made, inside that pass
	Node     *Place `json:"node,omitempty"`  // the node that was being selected
	Line     int    `json:"line,omitempty"`  // in the source, from 1
	Column   int    `json:"column,omitempty"`
}

// A Place names a node of a function.
type Place struct {
	Block int `json:"block"` // index into Function.Blocks
	ID    int `json:"id"`
}

// A Diagnostic is an error, warning or optimization remark of LLVM's.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Function string   `json:"function,omitempty"`
	Pass     string   `json:"pass,omitempty"` // the pass that was running, named as a Stage is
	Kind     string   `json:"kind,omitempty"` // of a remark: "passed", "missed" or "analysis"; of a note, perhaps DidNotFit
}

// DidNotFit is the Kind of the note that names the wanted functions which have only their assembly.
const DidNotFit = "did-not-fit"

// Severity ranks a Diagnostic.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
	Note    Severity = "note"
)
