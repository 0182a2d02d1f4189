#include "Figures.h"
#include "Hooks.h"
#include "Report.h"
#include "Versions.h"

#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {
namespace {

struct Streamed {
  uint64_t Begin, End; // in stdout
  StringRef Name;      // empty for inline asm that LLVM did not parse
};

/// A comment such as "NumVgprs: f.num_vgpr", whose symbols may be defined as
/// late as the end of the module.
struct Expression {
  unsigned Function;
  std::string Name, Text;
};

AsmPrinter *Counting; // null outside a function's assembly
bool IsAfterBody;
std::vector<Streamed> StreamedInstructions;
std::vector<std::string> LastComments;
std::vector<Expression> Expressions;
StringMap<unsigned> FunctionOfSymbol;

/// Hexagon streams a packet as one instruction, whose operands are its members.
void noteStreamed(const MCInst &Inst, uint64_t Begin) {
  bool IsPacket = false;
  for (const MCOperand &Operand : Inst)
    if (Operand.isInst()) {
      IsPacket = true;
      noteStreamed(*Operand.getInst(), Begin);
    }
  if (!IsPacket)
    StreamedInstructions.push_back(
        {Begin, outs().tell(),
         Counting->TM.getMCInstrInfo()->getName(Inst.getOpcode())});
}

PROBE_VIRTUAL(Figures, MCStreamer, emitInstruction, void, StreamInstruction,
              MCStreamer *Streamer, const MCInst &Inst,
              const MCSubtargetInfo &Subtarget) {
  uint64_t Begin = outs().tell();
  StreamInstruction::callOriginal(Streamer, Inst, Subtarget);
  if (Counting)
    noteStreamed(Inst, Begin);
}

PROBE_VIRTUAL(Figures, MCStreamer, emitRawComment, void, StreamComment,
              MCStreamer *Streamer, const Twine &Text, bool Indent) {
  if (Counting && IsAfterBody)
    LastComments.push_back(Text.str());
  StreamComment::callOriginal(Streamer, Text, Indent);
}

/// Uses the target's assembler, which knows functions such as occupancy().
std::optional<int64_t> evaluateText(AsmPrinter &Printer, StringRef Text) {
  const TargetMachine &Machine = Printer.TM;
  SourceMgr Sources;
  Sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(Text), SMLoc());
  std::unique_ptr<MCStreamer> Silent(createNullStreamer(Printer.OutContext));
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(
      Sources, Printer.OutContext, *Silent, referent(Printer.MAI)));
  const MCSubtargetInfo &Subtarget = referent(Machine.getMCSubtargetInfo());
  const MCInstrInfo &Instructions = *Machine.getMCInstrInfo();
  std::unique_ptr<MCTargetAsmParser> TargetParser(firstThatCompiles(
      Machine.getTarget(),
      PROBE_CHOICE(It.createMCAsmParser(Subtarget, *Parser, Instructions,
                                        Machine.Options.MCOptions)),
      PROBE_CHOICE(It.createMCAsmParser(Subtarget, *Parser, Instructions))));
  if (!TargetParser)
    return std::nullopt;
  Parser->setTargetParser(*TargetParser);
  Parser->Lex();
  const MCExpr *Parsed;
  int64_t Value;
  if (Parser->parseExpression(Parsed) || !Parsed->evaluateAsAbsolute(Value))
    return std::nullopt;
  return Value;
}

/// Reports symbols such as f.has_recursion that are set to an expression.
void reportSymbolValues(MCContext &Context) {
  for (const auto &Entry : Context.getSymbols()) {
    const MCSymbol *Symbol = Entry.second.Symbol;
    if (!Symbol || !Symbol->isVariable())
      continue;
    auto [Owner, Name] = Entry.first().rsplit('.');
    auto Function = FunctionOfSymbol.find(Owner);
    if (Function == FunctionOfSymbol.end() && Owner.consume_front(".L"))
      Function = FunctionOfSymbol.find(Owner);
    const MCExpr *Definition = Symbol->getVariableValue();
    int64_t Value;
    if (Function != FunctionOfSymbol.end() &&
        !isa<MCConstantExpr>(Definition) &&
        Definition->evaluateAsAbsolute(Value))
      Event(Tag::Value) << Function->second << Name << Value;
  }
}

} // namespace

void countBody(AsmPrinter &Printer, function_ref<void()> Emit) {
  StreamInstruction::hook(Printer.OutStreamer.get());
  StreamComment::hook(Printer.OutStreamer.get());
  StreamedInstructions.clear();
  LastComments.clear();
  Counting = &Printer;
  IsAfterBody = false;
  Emit();
  IsAfterBody = true;
}

void countInlineAsm(function_ref<void()> Emit) {
  const uint64_t Begin = outs().tell(), Before = StreamedInstructions.size();
  Emit();
  if (StreamedInstructions.size() == Before)
    StreamedInstructions.push_back({Begin, outs().tell(), ""});
}

void reportFigures(unsigned Function) {
  AsmPrinter *Printer = std::exchange(Counting, nullptr);
  if (!Printer)
    return;
  FunctionOfSymbol[Printer->CurrentFnSym->getName()] = Function;
  for (StringRef Comment : LastComments)
    if (auto [Name, Text] = Comment.trim().split(": "); Text.contains('.'))
      Expressions.push_back({Function, Name.str(), Text.str()});
  Event E(Tag::Streamed);
  E << StreamedInstructions.size();
  for (const Streamed &S : StreamedInstructions)
    E << S.Begin << S.End << S.Name;
}

PROBE_WRAP(Figures, "_ZN4llvm10AsmPrinter14doFinalizationERNS_6ModuleE", bool,
           FinishPrinter, AsmPrinter *Printer, Module &M) {
  Counting = nullptr;
  bool Changed = realFinishPrinter(Printer, M);
  for (const Expression &E : std::exchange(Expressions, {}))
    if (std::optional<int64_t> Value = evaluateText(*Printer, E.Text))
      Event(Tag::Value) << E.Function << E.Name << *Value;
  reportSymbolValues(Printer->OutContext);
  FunctionOfSymbol.clear();
  return Changed;
}

} // namespace probe
