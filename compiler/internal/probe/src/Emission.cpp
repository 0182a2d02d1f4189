// Reports which bytes of the assembly each machine instruction became.
#include "Figures.h"
#include "Hooks.h"
#include "MachineInstrs.h"
#include "Report.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineInstr.h"

using namespace llvm;

namespace probe {
namespace {

/// A bundle's members are listed, since printers emit them unseen.
void reportEmitted(AsmPrinter &Printer, const MachineInstr &MI,
                   uint64_t Begin) {
  if (!trackerOf(*Printer.MF))
    return;
  SmallVector<unsigned> Members;
  for (const MachineInstr *Member = &MI; Member;
       Member = Member->getNextNode()) {
    if (!Member->isBundle() && !Member->isMetaInstruction())
      Members.push_back(machineID(Member));
    if (MI.isInsideBundle() || !Member->isBundledWithSucc())
      break;
  }
  Event E(Tag::Emitted);
  E << machineID(&MI) << Begin << outs().tell() << Members.size();
  for (unsigned ID : Members)
    E << ID;
}

template <class Emit> void emit(AsmPrinter *Printer, const MachineInstr *MI) {
  uint64_t Begin = outs().tell();
  Emit::callOriginal(Printer, MI);
  reportEmitted(*Printer, *MI, Begin);
}

PROBE_VIRTUAL(Lineage, AsmPrinter, emitInstruction, void, EmitInstruction,
              AsmPrinter *Printer, const MachineInstr *MI) {
  emit<EmitInstruction>(Printer, MI);
}

PROBE_VIRTUAL(Lineage, AsmPrinter, emitImplicitDef, void, EmitImplicitDef,
              AsmPrinter *Printer, const MachineInstr *MI) {
  emit<EmitImplicitDef>(Printer, MI);
}

} // namespace

PROBE_WRAP(Figures, "_ZN4llvm10AsmPrinter16emitFunctionBodyEv", void, EmitBody,
           AsmPrinter *Printer) {
  if (trackerOf(*Printer->MF)) {
    EmitInstruction::hook(Printer);
    EmitImplicitDef::hook(Printer);
  }
  countBody(*Printer, [&] { realEmitBody(Printer); });
}

#if LLVM_VERSION_MAJOR >= 22
#define PROBE_PRINTER "_ZN4llvm10AsmPrinter"
#else
#define PROBE_PRINTER "_ZNK4llvm10AsmPrinter"
#endif

PROBE_WRAP(Figures, PROBE_PRINTER "13emitInlineAsmEPKNS_12MachineInstrE", void,
           EmitInlineAsm, AsmPrinter *Printer, const MachineInstr *MI) {
  uint64_t Begin = outs().tell();
  countInlineAsm([&] { realEmitInlineAsm(Printer, MI); });
  reportEmitted(*Printer, *MI, Begin);
}

} // namespace probe
