package symbols

import (
	"regexp"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

// A Function is one of LLVM's or the probe's.
type Function struct {
	Name string // without namespace, template arguments or parameters. A lambda has the name of the function that it is written in
	Role Role
}

// A Role says how much a function tells of why the code changed.
type Role int

// The roles.
const (
	Decides    Role = iota
	Helps           // it builds or edits whatever its caller says, as getNode and BuildMI do
	Dispatches      // it hands each node or instruction to the code that decides, unless that was inlined into it
	RunsPasses      // it and its callers are the same for every pass
	InProbe         // the probe's own
)

func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(strings.Fields(alternatives), "|") + ")$")
}

type roleRule struct {
	Role
	names *regexp.Regexp
}

// roleRules are tried in order.
var roleRules = sync.OnceValue(func() []roleRule {
	return []roleRule{
		{RunsPasses, anyOf(`main probe::compile (FP|MP|LP|CG)PassManager::.* legacy::PassManager.* PassManager::run detail::PassModel::run MachineFunctionPass::runOnFunction`)},
		{InProbe, anyOf(`probe::.* __wrap_.* _Unwind_.*`)},
		{Dispatches, anyOf(`
		SelectionDAG::(Combine|Legalize\w*) DAGCombiner::(Run|combine|visit)
		(SelectionDAGLegalize|VectorLegalizer)::(LegalizeOp|Run|RecursivelyLegalizeResults|LowerOperationWrapper)
		DAGTypeLegalizer::(run|Custom\w+Node) TargetLowering::LowerOperationWrapper
		SelectionDAGISel::(DoInstructionSelection|CodeGenAndEmitDAG)`)},
		{Helps, anyOf(`
		(std|__gnu_cxx|detail|function_ref|unique_function|ilist\w*|iplist\w*|simple_ilist|SmallVector\w*|FoldingSet\w*|ContextualFoldingSet)::.*
		for_each erase_if
		(SelectionDAG|SDNode|SDValue|SDUse|\w*MatchContext|TargetLowering::(DAGCombinerInfo|TargetLoweringOpt))::.*
		DAGCombiner::(CombineTo|CommitTargetLoweringOpt|deleteAndRecombine|recursivelyDeleteUnusedNodes|clearAddedDanglingWorklistEntries|getNextWorklistEntry)
		SelectionDAGLegalize::Replace\w+ VectorLegalizer::TranslateLegalizeResults
		DAGTypeLegalizer::(ReplaceValueWith|Analyze\w+|Remap\w+|(Get|Set)[A-Z]\w+|[SZ]ExtPromotedInteger|SplitInteger|BitConvertToInteger)
		SelectionDAGISel::Replace\w+ \w+DAGToDAGISel::get\w*Imm AMDGPUTargetLowering::CreateLiveInRegister\w*
		(MachineInstr|MachineOperand|MachineInstrBuilder|MIBundleBuilder|MachineBasicBlock|MachineFunction|MachineRegisterInfo)::.*
		RegBankSelect::InsertPoint::.* BuildMI add(Frame|ConstantPool)Reference add(Reg)?Offset addFullAddress
		(MachineIRBuilder|CSEMIRBuilder|SrcOp|DstOp)::.* CombinerHelper::(replaceReg(Op)?With|replaceOpcodeWith|eraseInst)
		LegalizationArtifactCombiner::(replaceRegOrBuildCopy|deleteMarkedDeadInsts) eraseInstrs? saveUsesAndErase constrain(SelectedInstRegOperands|OperandRegClass|RegToClass)
		\w+InstrInfo::(commuteInstruction\w*|swap\w+|(insert|remove)Branch|buildDefaultInstruction|getAddNoCarry|buildExtractSubReg\w*|reMaterialize|duplicate)
		\w+Rewriter::RewriteCurrentSource finalizeBundle ScheduleDAGMI::moveInstruction LegalizerHelper::(widenScalar|narrowScalar|moreElementsVector|bitcast)(Src|Dst)
		report_fatal_error reportFatal\w+Error llvm_unreachable_internal LLVMContext::(diagnose|emitError)`)},
	}
})

// FunctionOf describes the function that a symbol stands for.
func FunctionOf(symbol string) Function {
	f := Function{Name: symbol}
	if tree, err := demangle.ToAST(symbol, demangle.NoParams); err == nil {
		f.Name = nameOf(tree)
		// A callable that is stored, such as what a GlobalISel combine will build, is inlined into the code that calls it.
		if strings.HasPrefix(f.Name, "std::") || strings.HasPrefix(f.Name, "function_ref::") {
			if home := homeOfLambda(tree); home != nil {
				f.Name = nameOf(home)
			}
		}
	}
	for _, r := range roleRules() {
		if r.names.MatchString(f.Name) {
			f.Role = r.Role
			break
		}
	}
	return f
}

func nameOf(tree demangle.AST) string {
	switch t := tree.(type) {
	case *demangle.Typed:
		return nameOf(t.Name)
	case *demangle.Template:
		return nameOf(t.Name)
	case *demangle.TaggedName:
		return nameOf(t.Name)
	case *demangle.MethodWithQualifiers:
		return nameOf(t.Method)
	case *demangle.Clone:
		return nameOf(t.Base)
	case *demangle.Special: // a thunk
		return nameOf(t.Val)
	case *demangle.Qualified:
		scope := nameOf(t.Scope)
		if t.LocalName {
			return scope
		}
		scope = strings.TrimSuffix(scope, "::(anonymous namespace)")
		if scope == "llvm" || scope == "(anonymous namespace)" {
			return nameOf(t.Name)
		}
		return scope + "::" + nameOf(t.Name)
	}
	return demangle.ASTToString(tree, demangle.NoParams, demangle.NoTemplateParams)
}

// homeOfLambda returns the function in which the first lambda that a name mentions is written, or nil.
func homeOfLambda(tree demangle.AST) (home demangle.AST) {
	tree.Traverse(func(part demangle.AST) bool {
		if q, ok := part.(*demangle.Qualified); ok && q.LocalName && home == nil {
			home = q.Scope
		}
		return home == nil
	})
	return home
}
