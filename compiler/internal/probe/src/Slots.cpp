#include "Slots.h"
#include "MachineText.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace probe {
namespace {

std::unique_ptr<ModuleSlotTracker> Slots;
bool AreSlotsOutdated;

/// A tracker numbers a function's attribute groups when it first sees that
/// function. Seeing all in order gives numbers that do not depend on which
/// functions are printed.
void numberEveryFunction(const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclaration()) {
      Slots->incorporateFunction(F);
      Slots->getLocalSlot(&F.front());
    }
}

/// A tracker drops a function's own numbers only when it turns to another.
void dropLocalSlots(LLVMContext &Context) {
  static const Function *Empty =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                       Function::ExternalLinkage, /*AddrSpace=*/0);
  Slots->incorporateFunction(*Empty);
}

std::string printWithSlots(const Function &F) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS.SetBufferSize(4096); // Appending each token costs more than copying.
  if (isNumberedOnce(*F.getParent()))
    F.Value::print(OS, slotsOf(F));
  else
    F.print(OS);
  OS.flush();
  outdateSlots(); // The printer has dropped the function's own.
  return Text;
}

} // namespace

bool isNumberedOnce(const Module &M) {
  return M.getNamedMetadata("llvm.dbg.cu");
}

ModuleSlotTracker &slotsOf(const Function &F) {
  if (Slots && !AreSlotsOutdated && Slots->getCurrentFunction() == &F)
    return *Slots;
  const Module &M = *F.getParent();
  if (!Slots || (AreSlotsOutdated && !isNumberedOnce(M))) {
    Slots = std::make_unique<ModuleSlotTracker>(&M);
    if (isNumberedOnce(M))
      numberEveryFunction(M);
  }
  AreSlotsOutdated = false;
  forgetMachineText();
  dropLocalSlots(F.getContext());
  Slots->incorporateFunction(F);
  return *Slots;
}

void outdateSlots() { AreSlotsOutdated = true; }

std::string printFunction(const Function &F) {
  std::string Text = printWithSlots(F);
  // That stands for an unnamed global that a pass has added.
  if (!isNumberedOnce(*F.getParent()) || !StringRef(Text).contains("<badref>"))
    return Text;
  Slots.reset();
  return printWithSlots(F);
}

} // namespace probe
