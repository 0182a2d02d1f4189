package scene

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Knowledge is what LLVM knows about a node.
type Knowledge struct {
	capture.NodeFacts
	Stage   string // whose DAG it was asked of
	When    string // says so in a phrase, unless that is the DAG in view
	Sources []DivergenceSource
}

// A DivergenceSource is a node that is divergent whatever its operands are.
type DivergenceSource struct {
	*capture.Node
	Cause string // a phrase that follows its name
}

// knowledgeOf looks in the stage in view, or for a node that it has selected or removed, in the DAG before.
func (s *Scene) knowledgeOf(n *capture.Node) *Knowledge {
	stages := s.Now.Function.Stages
	looked := 0
	for _, stage := range slices.Backward(stages[:slices.Index(stages, s.Now.Stage)+1]) {
		dag := stage.DAG(s.Now.Block)
		if dag == nil {
			continue
		}
		if facts := dag.FactsOf(n.ID); facts != nil {
			k := &Knowledge{NodeFacts: *facts, Stage: stage.Name, Sources: divergenceSources(dag, n.ID)}
			if stage.Kind == capture.KindTrace {
				k.When = " of the " + dag.Index()[n.ID].Opcode + ", before selection"
			} else if stage != s.Now.Stage || s.Replay != nil {
				k.When = ", at the end of " + stage.Name
			}
			return k
		}
		if looked++; looked == 2 || dag.Index()[n.ID] != nil && !n.Machine {
			break
		}
	}
	return nil
}

func divergenceSources(dag *capture.DAG, id int) (sources []DivergenceSource) {
	index := dag.Index()
	for _, facts := range dag.SourcesOfDivergence(id) {
		source := DivergenceSource{Node: index[facts.Node]}
		switch {
		case facts.DivergentFrom != "":
			source.Cause = ", which has it from " + facts.DivergentFrom
		case source.Opcode == "CopyFromReg" && len(source.Operands) > 1 && index[source.Operands[1].Node] != nil:
			source.Cause = " of " + strings.TrimSpace(index[source.Operands[1].Node].Detail)
		}
		sources = append(sources, source)
	}
	return sources
}
