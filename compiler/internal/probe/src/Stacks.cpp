#include "Stacks.h"
#include "Attempt.h"
#include "GlobalISel.h"
#include "Job.h"
#include "Report.h"
#include "Rewrites.h"

#include "llvm/ADT/DenseMap.h"
#include <csignal>
#include <unwind.h>

using namespace llvm;

namespace probe {
namespace {

/// The innermost calls of a stack, each as an address within the call.
struct Calls {
  uintptr_t Addresses[128];
  unsigned Count = 0;

  /// Returns false once it is full.
  bool add(uintptr_t Address) {
    if (Count < std::size(Addresses))
      Addresses[Count++] = Address;
    return Count < std::size(Addresses);
  }

  void write(Event &E) const {
    E << Count;
    for (uintptr_t Address : ArrayRef(Addresses, Count))
      E << Address;
  }
};

/// The unwinder takes as long for one stack as LLVM does for a step. But a
/// frame's size rarely varies, so this keeps what the unwinder found for each
/// return address. The outermost frame has size 0, and starts at StackBase.
DenseMap<uintptr_t, uintptr_t> FrameSizes;
uintptr_t StackBase;

/// Follows the known sizes from a frame that starts at Pointer. Returns false
/// unless they lead exactly to the base, which a wrong size would miss.
bool followFrameSizes(uintptr_t Pointer, Calls &Found) {
#ifdef __x86_64__ // where a return address lies just below its caller's frame
  while (Pointer <= StackBase) {
    uintptr_t Return = reinterpret_cast<const uintptr_t *>(Pointer)[-1];
    if (intptr_t(Return) <= 0)
      return false;
    auto Size = FrameSizes.find(Return);
    if (Size == FrameSizes.end())
      return false;
    Found.add(Return - 1);
    if (Size->second == 0)
      return Pointer == StackBase;
    Pointer += Size->second;
  }
#endif
  return false;
}

/// Unwinds from a frame that starts at Pointer, and learns the sizes.
void unwindFrom(uintptr_t Pointer, Calls &Found) {
  struct Walk {
    Calls &Found;
    uintptr_t Start, Return;
  } Last = {Found, Pointer, 0};
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Argument) {
        Walk &Last = *static_cast<Walk *>(Argument);
        uintptr_t Start = _Unwind_GetCFA(Frame), Return = _Unwind_GetIP(Frame);
        if (Start < Last.Start || !Return)
          return _URC_NO_REASON;
        if (Last.Return)
          FrameSizes[Last.Return] = Start - Last.Start;
        Last.Found.add(Return - 1);
        Last.Start = Start;
        Last.Return = Return;
        return _URC_NO_REASON;
      },
      &Last);
  if (Last.Return)
    FrameSizes[Last.Return] = 0;
  StackBase = Last.Start;
}

DenseMap<uint64_t, unsigned> StackNumbers; // by hash

} // namespace

[[gnu::noinline]] unsigned currentStack(const void *Callee) {
  if (job().WithoutReasons)
    return 0;
  auto Caller = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  Calls Found;
  if (Callee)
    Found.add(reinterpret_cast<uintptr_t>(Callee));
  if (unsigned Given = Found.Count; !followFrameSizes(Caller, Found)) {
    Found.Count = Given;
    unwindFrom(Caller, Found);
  }
  // The map keeps the largest keys for itself.
  uint64_t Hash =
      size_t(hash_value(ArrayRef(Found.Addresses, Found.Count))) >> 1;
  auto [Known, IsNew] = StackNumbers.try_emplace(Hash, StackNumbers.size() + 1);
  if (IsNew) {
    Event E(Tag::Stack);
    Found.write(E);
  }
  return Known->second;
}

void ActionLog::note(ActionKind Kind, unsigned ID) {
  note(Kind, ID, currentStack());
}

void ActionLog::note(ActionKind Kind, unsigned ID, unsigned Stack) {
  if (Stack)
    Actions.push_back({Kind, ID, Stack});
}

void ActionLog::retract(ActionKind Kind, unsigned ID) {
  if (endsWith(Kind) && Actions.back().ID == ID)
    Actions.pop_back();
}

void ActionLog::report() {
  Event E(Tag::Actions);
  E << Actions.size();
  for (Action A : Actions)
    E << unsigned(A.Kind) << A.ID << A.Stack;
  clear();
}

// This runs in a signal's handler too, so it allocates nothing.
void reportStop() {
  if (Event::isBeingWritten())
    return;
  Calls Found;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Found) {
        int IsInterrupted = 0;
        uintptr_t Address = _Unwind_GetIPInfo(Frame, &IsInterrupted);
        return static_cast<Calls *>(Found)->add(Address - !IsInterrupted)
                   ? _URC_NO_REASON
                   : _URC_END_OF_STACK;
      },
      &Found);
  std::optional<StepUnderWay> Step = dagStepUnderWay();
  if (!Step)
    Step = machineStepUnderWay();
  Event E(Tag::Stopped);
  Found.write(E);
  E << (Step ? Step->Visited + 1 : 0) << (Step ? Step->Action : "");
}

void reportCrashes() {
  struct sigaction Action = {};
  Action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  Action.sa_handler = [](int Signal) {
    abandonAttempt(Signal);
    reportStop();
    raise(Signal);
  };
  for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(Signal, &Action, nullptr);
}

} // namespace probe
