#include "Diagnostics.h"
#include "Batch.h"
#include "Culprit.h"
#include "Job.h"
#include "Report.h"
#include "Selection.h"
#include "Stacks.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace probe {
namespace {

struct Diagnostic {
  StringRef Severity, Kind, Function;
  std::string Message;
  unsigned Line = 0, Column = 0;
  bool IsFallback = false;
  Culprit Blamed;
  DiagnosticLocation Place; // of a remark, from debug info

  void report() const {
    Event(Tag::Diagnostic)
        << Severity << Kind << Function << Message
        << (Line ? Line : Blamed.Line) << Column << IsFallback << Blamed.Kind
        << Blamed.ID << Blamed.Ordinal << Blamed.Function << Blamed.IsInlineAsm
        << (Place.isValid() ? sys::path::filename(Place.getRelativePath()) : "")
        << Place.getLine();
  }
};

Diagnostic inSource(StringRef Severity, const SMDiagnostic &Source) {
  Diagnostic D;
  D.Severity = Severity;
  D.Message = Source.getMessage().str();
  if (Source.getLineNo() > 0) {
    D.Line = Source.getLineNo();
    D.Column = Source.getColumnNo() + 1;
  }
  return D;
}

struct Handler : DiagnosticHandler {
  bool HasStopped = false; // only the first error is the failure

  /// The first two count instructions after every pass and in every block. The
  /// last crashes when the pipeline stops before selection.
  static bool isNoise(StringRef Pass) {
    return Pass == "size-info" || Pass == "asm-printer" ||
           Pass == "stack-frame-layout";
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return !isNoise(Pass) || DiagnosticHandler::isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return !isNoise(Pass) || DiagnosticHandler::isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return !isNoise(Pass) || DiagnosticHandler::isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return true; }

  /// Prints a remark as llc does, if a flag such as -pass-remarks asks for it.
  void printIfAsked(const DiagnosticInfoOptimizationBase &Remark) const {
    StringRef Pass = Remark.getPassName();
    if (!(Remark.isPassed() ? DiagnosticHandler::isPassedOptRemarkEnabled(Pass)
          : Remark.isMissed()
              ? DiagnosticHandler::isMissedOptRemarkEnabled(Pass)
              : DiagnosticHandler::isAnalysisRemarkEnabled(Pass)))
      return;
    DiagnosticPrinterRawOStream Printer(errs() << "remark: ");
    Remark.print(Printer);
    errs() << '\n';
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    Diagnostic D;
    D.Severity = LLVMContext::getDiagnosticMessagePrefix(Info.getSeverity());
    raw_string_ostream Message(D.Message);
    if (auto *Remark = asRemark(Info)) {
      if (!Remark->isEnabled())
        return true;
      D.Kind = Remark->isPassed()   ? "passed"
               : Remark->isMissed() ? "missed"
                                    : "analysis";
      D.Function = Remark->getFunction().getName();
      D.Place = Remark->getLocation();
      D.IsFallback = Remark->getRemarkName().starts_with("GISelFailure");
      Message << Remark->getMsg();
      printIfAsked(*Remark);
    } else if (auto *MIR = dyn_cast<DiagnosticInfoMIRParser>(&Info)) {
      D = inSource(D.Severity, MIR->getDiagnostic());
    } else if (auto *Asm = dyn_cast<DiagnosticInfoSrcMgr>(&Info)) {
      // Its place is in a snippet of assembly, not in the source.
      const SMDiagnostic &Error = Asm->getSMDiag();
      Message << Error.getMessage() << '\n' << Error.getLineContents();
    } else {
      DiagnosticPrinterRawOStream Printer(Message);
      Info.print(Printer);
    }
    if (D.IsFallback || Info.getSeverity() == DS_Error)
      D.Blamed = culpritOf(&Info, D.Message);
    if (isa<DiagnosticInfoSrcMgr, DiagnosticInfoInlineAsm>(Info))
      D.Blamed.IsInlineAsm = true;
    forgetCulprit();
    if (Info.getSeverity() == DS_Error && !std::exchange(HasStopped, true) &&
        job().Batch.empty())
      reportStop();
    D.report();
    return true;
  }

  static const DiagnosticInfoOptimizationBase *
  asRemark(const DiagnosticInfo &Info) {
    if (Info.getSeverity() != DS_Remark)
      return nullptr;
    return dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
  }
};

} // namespace

void reportFatalErrors() {
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { fail(Reason); });
}

void reportDiagnostics(LLVMContext &Context) {
  Context.setDiagnosticHandler(std::make_unique<Handler>());
}

void reportSourceError(const SMDiagnostic &Error) {
  inSource("error", Error).report();
}

void fail(const Twine &Message) {
  if (job().Batch.empty())
    reportStop();
  Event(Tag::Fatal) << Message.str();
  resumeBatchAfter(Message.str());
  Diagnostic Place;
  Place.Blamed = culpritOf(nullptr, Message.str());
  Place.report();
  reportInterruptedSelection();
  leave(1);
}

} // namespace probe
