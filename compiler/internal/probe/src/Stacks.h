// Reports which of LLVM's functions are running. They are sent as addresses,
// which the package symbols names.
#ifndef PROBE_STACKS_H
#define PROBE_STACKS_H

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace probe {

enum class ActionKind { Made, Found, Changed, Answered, Moved, Erased };

/// What LLVM has done to nodes or instructions since the last report, and from
/// where. Call none of this while an Event is being written.
class ActionLog {
public:
  /// The stack is the current one, unless its number is given.
  void note(ActionKind Kind, unsigned ID);
  void note(ActionKind Kind, unsigned ID, unsigned Stack);

  bool endsWith(ActionKind Kind) const {
    return !Actions.empty() && Actions.back().Kind == Kind;
  }

  /// Takes back the latest action if it is this one.
  void retract(ActionKind Kind, unsigned ID);

  void clear() { Actions.clear(); }

  /// Reports the actions, and forgets them.
  void report();

private:
  struct Action {
    ActionKind Kind;
    unsigned ID, Stack;
  };
  std::vector<Action> Actions;
};

/// Returns the number of the current stack, and reports it if it is new. A
/// Callee that has already returned is added at the inner end.
unsigned currentStack(const void *Callee = nullptr);

struct StepUnderWay {
  unsigned Visited; // a node's or an instruction's id
  llvm::StringRef Action;
};

/// Reports the stack and the step under way, at an error or a crash.
void reportStop();

/// Has the signals of a crash call reportStop. SIGSEGV's handler is the
/// caller's.
void reportCrashes();

} // namespace probe

#endif
