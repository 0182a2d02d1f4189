// Reports what a function's figures are counted from: the instructions that
// reach the assembly streamer, and the values of LLVM's expressions.
#ifndef PROBE_FIGURES_H
#define PROBE_FIGURES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/CodeGen/AsmPrinter.h"

namespace probe {

/// Runs Emit, which prints the body of the printer's function.
void countBody(llvm::AsmPrinter &Printer, llvm::function_ref<void()> Emit);

/// Runs Emit, which prints an inline asm. Some targets copy it without parsing.
void countInlineAsm(llvm::function_ref<void()> Emit);

/// Reports the function whose body was counted last.
void reportFigures(unsigned Function);

} // namespace probe

#endif
